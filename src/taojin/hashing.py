"""SHA-256 of values, files and source code: the names under which results are cached and versioned."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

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
    files = {file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file()}
    named = {file.relative_to(PACKAGE).as_posix(): file for file in files}
    # Editors, Python and Jupyter leave files of their own beside the source.
    ours = {name: file for name, file in named.items() if "__pycache__" not in name and "/." not in name}
    return hash_values({name: hash_file(file) for name, file in ours.items()})
