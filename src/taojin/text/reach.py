"""The source that a module can reach: what it imports from its package, however indirectly, and their data files."""

import functools
import re
from pathlib import Path

from taojin.hashing import hash_file, hash_values

# `ast` would be exact, but would cost every process a tenth of a second. Finding too much does no harm.
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*|.*)|import ([\w.]+))", re.MULTILINE)


def hash_reachable(module: Path, package: Path, leaf: Path | None = None) -> str:
    """A hash that is the same wherever `package` is installed. The imports of `leaf` are not followed."""
    modules, waiting = set(), {module}
    while waiting:
        modules |= waiting
        waiting = {found for each in waiting - {leaf} for found in _imports(each, package)} - modules
    files = modules.union(*(_data_files(each.parent) for each in modules))
    return hash_values(sorted(_describe(file) for file in files))


@functools.cache
def _imports(module: Path, package: Path) -> list[Path]:
    dotted = []
    for origin, names, whole in _IMPORT.findall(module.read_text(encoding="utf-8")):
        dotted += [whole or origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names))]  # each may be a module
    return [file for name in dotted if (file := _modules(package).get(name))]


@functools.cache
def _modules(package: Path) -> dict[str, Path]:
    names = {".".join(file.with_suffix("").parts[len(package.parts) - 1 :]): file for file in package.rglob("*.py")}
    return {name.removesuffix(".__init__"): file for name, file in names.items()}


@functools.cache
def _data_files(folder: Path) -> list[Path]:
    return [file for file in folder.glob("[!.]*") if file.suffix != ".py" and file.is_file()]


@functools.cache
def _describe(file: Path) -> tuple[str, str, str]:
    return file.parent.name, file.name, hash_file(file)
