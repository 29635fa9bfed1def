"""The run folder of a DVC experiment or a git revision, without checking it out."""

import os
from pathlib import Path

from taojin.errors import TaojinError
from taojin.store.folder import OUTPUTS, WORKBENCH_RUN, RunFolder

_GONE = "The data of {} is in neither DVC's cache nor its remote."


def revision_folder(revision: str) -> RunFolder:
    """A temporary folder of links into DVC's cache. What the cache lacks is fetched from the DVC remote."""
    os.environ.setdefault("DVC_NO_ANALYTICS", "1")
    from dvc.api import DVCFileSystem
    from dvc.exceptions import DvcException
    from dvc_data.index import DataIndexDirError

    root = next((folder for folder in (Path.cwd(), *Path.cwd().parents) if (folder / ".dvc").is_dir()), None)
    if root is None:
        raise TaojinError(
            f"{revision} is not a run folder, and there is no workbench here whose experiment it could be."
        )
    try:
        files = DVCFileSystem(str(root), rev=revision)
        found = files.find(f"/{WORKBENCH_RUN}", detail=True, dvc_only=True)
    except DataIndexDirError:
        raise TaojinError(_GONE.format(revision)) from None
    except DvcException:
        raise TaojinError(f"{revision} is not a run folder, a DVC experiment or a git revision.") from None
    if "md5" not in found.get(f"/{WORKBENCH_RUN}/manifest.json", {}):
        raise TaojinError(f"{revision} holds no finished run. After `dvc repro`, commit dvc.lock.")
    folder = RunFolder.temporary(shared=root / WORKBENCH_RUN)
    for name, info in found.items():
        relative = Path(name).relative_to(f"/{WORKBENCH_RUN}")
        if relative.parts[0] in OUTPUTS:
            target, cached = folder.root / relative, Path(files.repo.cache.local.oid_to_path(info["md5"]))
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                target.symlink_to(cached) if cached.exists() else files.get_file(name, str(target))
            except DvcException, OSError:
                raise TaojinError(_GONE.format(revision)) from None
    return folder
