"""Where files are found, and how they are written."""

import glob
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def user_cache() -> Path:
    """For compiled kernels, tables and the index of test sets. It holds no corpus text and is safe to delete."""
    return Path(os.environ.get("TAOJIN_CACHE") or platformdirs.user_cache_dir("taojin"))


def locate(name: str) -> Path:
    """The file, folder or glob that a parameter names.

    A queued DVC experiment runs in a copy of the workbench that lacks git-ignored files, such as raw data.
    Those are taken from the workbench itself.
    """
    path = Path(name).expanduser()
    if path.exists() or glob.glob(str(path), recursive=True):  # noqa: PTH207 (Path.glob refuses absolute patterns)
        return path
    return Path(os.environ.get("DVC_ROOT", ""), path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name that becomes `path` on success, so that no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
