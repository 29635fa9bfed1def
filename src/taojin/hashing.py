"""SHA-256 of values, files and source code: the names under which results are cached and versioned."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from taojin.errors import TaojinError

PACKAGE = Path(__file__).parent
_BLOCK_BYTES = 1 << 16


def hash_values(*values: object) -> str:
    """A 128-bit name for JSON-like values and bytes."""
    digest = hashlib.sha256()
    for value in values:
        data = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True).encode()
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.hexdigest()[:32]


def hash_file(path: Path) -> str:
    """The same digest that `sha256sum` prints."""
    digest = hashlib.sha256()
    with path.open("rb") as file:  # hashlib.file_digest takes longer to make its buffer than to hash a small file
        while block := file.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()


def hash_source(paths: Iterable[Path]) -> str:
    """One hash for files and folders of this package, the same wherever it is installed."""
    files = {file.relative_to(PACKAGE).as_posix(): file for path in paths for file in _source_files(path)}
    for name, file in files.items():
        if _AS_LOADED.get(file) != file.stat().st_mtime_ns:  # the old code's results would get the new code's name
            raise TaojinError(f"taojin/{name} changed after taojin was imported. Restart Python or the kernel.")
    return hash_values({name: hash_file(file) for name, file in files.items()})


def _source_files(path: Path) -> Iterator[Path]:
    """Editors, Python and Jupyter leave files of their own beside the source."""
    if path.is_file():
        yield path
    for folder, inner, names in os.walk(path):
        inner[:] = [name for name in inner if name != "__pycache__" and not name.startswith(".")]
        yield from (Path(folder, name) for name in names if not name.startswith((".", "#")) and not name.endswith("~"))


_AS_LOADED = {file: file.stat().st_mtime_ns for file in _source_files(PACKAGE)}
