"""Turn files, folders and globs into a sorted list of named files."""

import glob
import os
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path, PurePosixPath

from taojin.errors import TaojinError
from taojin.paths import as_path, file_system, is_remote, locate
from taojin.store.folder import OUTPUTS, SCRATCH, RunFolder

type Found = dict[str, tuple[str, Path]]
"""Files by what they really are, each with its full name and its path."""


def discover(patterns: list[str]) -> dict[str, Path]:
    """Each file under its `source` name: its path below the folder that all the inputs share.

    So ids and the ledger are the same wherever the data lies, and hold no path of the machine.
    """
    bases: list[str] = []
    files: Found = {}
    for pattern in patterns:
        path = locate(pattern)
        base, found = _in_store(path) if is_remote(path) else _on_disk(Path(os.path.abspath(path)))  # noqa: PTH100
        if not found:
            raise TaojinError(f"The input {pattern} {'does not exist' if base is None else 'holds no files'}.")
        bases.append(base or "/")
        for real, file in found.items():
            files.setdefault(real, file)  # a file that is named twice is read once
    root = os.path.commonpath(bases).rstrip("/") + "/"
    return {_printable(name.removeprefix(root)): path for name, path in files.values()}


def _on_disk(path: Path) -> tuple[str | None, Found]:
    """The folder that a pattern starts from, or None if it matches nothing; and its files. Links keep their names."""
    literal = path.exists()
    matches = [path] if literal else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    found: Found = {}
    for match in matches:
        if literal or not _is_output(match, path):
            for real, file in _walk(match, str(match.resolve()), match.is_dir(), set()):
                found.setdefault(real, (str(file), file))
    base = path if literal else Path(_before_wildcards(path.parts))
    return str(base if base.is_dir() else base.parent) if matches else None, found


def _walk(path: Path, real: str, is_folder: bool, ancestors: set[str]) -> Iterator[tuple[str, Path]]:
    """Every file but hidden ones and taojin's own output. Links are followed, though not in circles."""
    if not is_folder:
        yield real, path
    elif real not in ancestors:
        ours = OUTPUTS if RunFolder(path).is_run() else ()
        for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
            if not entry.name.startswith(".") and entry.name not in ours:
                target = os.path.realpath(entry) if entry.is_symlink() else f"{real}/{entry.name}"
                yield from _walk(path / entry.name, target, entry.is_dir(), ancestors | {real})


def _is_output(path: Path, pattern: Path) -> bool:
    """A wide glob, such as **/*.parquet, does not read what an earlier run wrote. One that spells out `corpus` does."""
    unnamed = set(OUTPUTS).difference(pattern.parts)
    return any(part.name in unnamed and RunFolder(part.parent).is_run() for part in (path, *path.parents))


def _in_store(path: Path) -> tuple[str | None, Found]:
    """The same from one listing, because an object store answers each question with a request."""
    scheme, _, pattern = str(path).partition("://")
    store, wanted, pattern = file_system(path), PurePosixPath(pattern), pattern.rstrip("/")
    matches = {pattern} if path.exists() else set(store.glob(pattern))
    base = PurePosixPath(pattern if matches == {pattern} else _before_wildcards(wanted.parts))
    listed = sorted(PurePosixPath(key) for key in store.find(str(base)) if not key.endswith("/"))
    runs = {PurePosixPath(*key.parts[: key.parts.index(SCRATCH)]) for key in listed if SCRATCH in key.parts}
    unnamed = set(OUTPUTS).difference(wanted.parts[len(base.parts) :])
    found: Found = {}
    for key in listed:
        below = list(takewhile(base.__ne__, (key, *key.parents)))
        is_named = not matches.isdisjoint(map(str, (*below, base)))
        if is_named and not any(at.name.startswith(".") or (at.name in unnamed and at.parent in runs) for at in below):
            found[f"{scheme}://{key}"] = f"/{key}", as_path(f"{scheme}://{key}")
    return f"/{base.parent if listed == [base] else base}" if matches else None, found


def _before_wildcards(parts: tuple[str, ...]) -> str:
    return str(PurePosixPath(*takewhile(lambda part: glob.escape(part) == part, parts)))


def _printable(name: str) -> str:
    """A name that is not UTF-8, as archives from Windows leave them, gets its odd bytes escaped."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")
