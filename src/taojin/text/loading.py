"""Load a model once per process, and again if its file changes, as it may between a notebook's cells."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any


def loaded[Model](load: Callable[[Path], Model], path: Path) -> Model:
    return _cached(load, path, file_version(path))


def file_version(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=8)
def _cached(load: Callable[[Path], Any], path: Path, _version: object) -> Any:
    return load(path)
