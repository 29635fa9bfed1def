"""Where files are found, and how they are written."""

import glob
import os
import re
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import platformdirs

from taojin.errors import TaojinError, missing_extra

_URL = re.compile(r"[A-Za-z][A-Za-z0-9]+://")


def user_cache() -> Path:
    """For compiled kernels, tables, checksums and indexes. It holds no corpus text and is safe to delete."""
    return Path(os.environ.get("TAOJIN_CACHE") or platformdirs.user_cache_dir("taojin"))


def is_url(name: str | os.PathLike[str]) -> bool:
    return bool(_URL.match(str(name)))


def as_path(name: str | os.PathLike[str]) -> Path:
    """A URL such as s3://bucket/key becomes a `UPath`, which has `Path`'s methods but cannot be given to `os`."""
    if is_remote(name):
        return cast(Path, name)
    if not is_url(name):
        return Path(name).expanduser()
    scheme, _, rest = str(name).partition("://")
    try:
        from upath import UPath

        # Other processes write there too, so no listing may be remembered.
        path = UPath(f"{scheme.lower()}://{rest}", use_listings_cache=False)
        file_system(cast(Path, path))
    except ImportError:
        raise missing_extra(f"an fsspec driver for {scheme}://", "s3") from None
    except ValueError:
        raise TaojinError(f"{scheme}:// is no kind of storage that taojin knows. Did you mean s3://?") from None
    return cast(Path, path)


def is_remote(path: object) -> bool:
    return hasattr(path, "fs")


def file_system(path: Path) -> Any:
    """The fsspec file system of a remote path."""
    return cast(Any, path).fs


def locate(name: str) -> Path:
    """The file, folder or glob that a parameter names.

    A queued DVC experiment runs in a copy of the workbench that lacks git-ignored files, such as raw data.
    Those are taken from the workbench itself.
    """
    path = as_path(name)
    if is_remote(path) or path.exists() or glob.glob(str(path), recursive=True):  # noqa: PTH207 (absolute patterns)
        return path
    return Path(os.environ.get("DVC_ROOT", ""), path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary local name that becomes `path` on success, so that no reader sees half a file."""
    if is_remote(path):
        with tempfile.TemporaryDirectory(prefix="taojin-") as folder:
            yield (partial := Path(folder, "upload"))
            file_system(path).put_file(str(partial), str(path))
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
