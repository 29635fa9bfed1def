"""Turn files, folders and globs into a sorted list of named files."""

import glob
import os
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from taojin.errors import TaojinError
from taojin.paths import locate
from taojin.store.folder import OUTPUTS, RunFolder


def discover(patterns: list[str]) -> dict[str, Path]:
    """Each file under its `source` name: its path below the folder that all the inputs share.

    So ids and the ledger are the same wherever the data lies, and hold no path of the machine.
    """
    bases: list[Path] = []
    files: dict[Path, Path] = {}
    for pattern in patterns:
        path = Path(os.path.abspath(locate(pattern)))  # noqa: PTH100 (links keep their own names)
        matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not matches:
            raise TaojinError(f"The input {pattern} does not exist.")
        literal = path.exists()
        found = [file for match in matches if literal or not _is_output(match) for file in _walk(match, set())]
        if not found:
            raise TaojinError(f"The input {pattern} holds no files.")
        base = path if literal else Path(*takewhile(lambda part: glob.escape(part) == part, path.parts))
        bases.append(base if base.is_dir() else base.parent)
        for file in found:
            files.setdefault(file.resolve(), file)  # a file that is named twice is read once
    root = Path(os.path.commonpath(bases))
    return {_printable(file.relative_to(root).as_posix()): file for file in files.values()}


def _walk(path: Path, ancestors: set[Path]) -> Iterator[Path]:
    """Every file but hidden ones and taojin's own output. Links are followed, though not in circles."""
    if not path.is_dir():
        yield path
    elif (real := path.resolve()) not in ancestors:
        ours = OUTPUTS if RunFolder(path).is_run() else ()
        for child in sorted(path.iterdir()):
            if not child.name.startswith(".") and child.name not in ours:
                yield from _walk(child, ancestors | {real})


def _is_output(path: Path) -> bool:
    """A wide glob, such as **/*.parquet, would otherwise read what an earlier run wrote."""
    return any(part.name in OUTPUTS and RunFolder(part.parent).is_run() for part in (path, *path.parents))


def _printable(name: str) -> str:
    """A name that is not UTF-8, as archives from Windows leave them, gets its odd bytes escaped."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")
