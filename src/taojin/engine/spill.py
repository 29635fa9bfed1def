"""Arrays with an item per document, kept in files so that memory need not hold them.

The files have no names, so they vanish with their arrays, and also after a kill.
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

type Array = np.ndarray[Any, Any]

_BLOCK_ITEMS = 1 << 18


class Growing:
    """An array that is written from its start to its end."""

    def __init__(self, folder: Path, kind: Any) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._file, self._kind = tempfile.TemporaryFile(dir=folder), np.dtype(kind)  # noqa: SIM115 (`finish` closes it)
        self.size = 0

    def append(self, values: Array) -> None:
        self._file.write(np.ascontiguousarray(values, self._kind).data)
        self.size += values.size

    def finish(self) -> Array:
        """The array, mapped for reading and writing."""
        with self._file as file:
            file.flush()
            return np.asarray(np.memmap(file, self._kind, "r+")) if self.size else np.empty(0, self._kind)


def filled(folder: Path, size: int, kind: Any, value: Any = 0) -> Array:
    """Every block is written now. In a sparse file, a full disk would end the process with a bus error later."""
    array, block = Growing(folder, kind), np.full(min(size, _BLOCK_ITEMS), value, kind)
    for rows in blocks(size):
        array.append(block[: rows.stop - rows.start])
    return array.finish()


def blocks(size: int) -> list[slice]:
    """Parts of an array that are small enough to compute with."""
    return [slice(start, min(start + _BLOCK_ITEMS, size)) for start in range(0, size, _BLOCK_ITEMS)]


def to_offsets(sizes: Array) -> Array:
    """Turn `[0, size, size, ...]` into where each item starts, in place."""
    for rows in blocks(len(sizes)):
        sizes[rows] = np.cumsum(sizes[rows]) + (sizes[rows.start - 1] if rows.start else 0)
    return sizes
