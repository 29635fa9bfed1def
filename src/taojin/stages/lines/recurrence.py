"""Count in how many different documents each line occurs.

Documents differ if their signatures do. A signature is a one-value MinHash of the longest line, so reprints share it
whatever their headings and footers, and mostly in spite of small edits.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from taojin.stages.lines.layout import LONG, Layout
from taojin.store.parquet import read_table
from taojin.text.compiled import Array, kernel

WIDESPREAD = np.uint64(1)
"""The lowest bit of a hash is free. In the findings it marks a line that a good part of the corpus has."""
WIDESPREAD_SHARE = 0.02
DIFFERENT_SHARE = 0.15  # of a line's occurrences; among very many near copies, some have a signature of their own
ROWS_IN_MEMORY = 1 << 21

_ENTRY = np.dtype([("line", "u8"), ("document", "u4")])
_SHINGLE = 0x9E3779B97F4A7C15


def line_hashes(layout: Layout, rows: Array) -> Array:
    return _hashes(layout.data, layout.lines, rows)


def occurrences(layout: Layout, rows: Array) -> pa.Table:
    """The hash of each of those lines, once per document, and that document's signature. `first` marks one of each."""
    hashes, segments = line_hashes(layout, rows), layout.lines["segment"][rows]
    _, once = np.unique(hashes + segments.astype(np.uint64) * np.uint64(_SHINGLE), return_index=True)
    signatures = _signatures(layout.data, layout.lines, layout.offsets)
    once.sort()
    first = np.diff(segments[once], prepend=-1) > 0
    return pa.table({"line": hashes[once], "document": signatures[segments[once]], "first": first})


def find_recurring(surveys: list[Path], documents: int, work: Path) -> Iterator[Array]:
    """For each survey, the sorted hashes of its lines that at least so many different documents have."""
    parts = sum(pq.read_metadata(path).num_rows for path in surveys) // ROWS_IN_MEMORY + 1
    files, surveyed = [work / f"lines-{part}" for part in range(parts)], 0
    work.mkdir(parents=True, exist_ok=True)
    for path in surveys:
        table = read_table(path)
        entries = np.rec.fromarrays([table[name].to_numpy() for name in ("line", "document")], dtype=_ENTRY)
        surveyed += int(table["first"].to_numpy().sum())
        part = (entries["line"] >> np.uint64(32)) * np.uint64(parts) >> np.uint64(32)
        order = np.argsort(part, kind="stable")
        pieces = np.split(entries[order], np.searchsorted(part[order], np.arange(1, parts)))
        for file, piece in zip(files, pieces, strict=True):
            with file.open("ab") as out:
                out.write(piece.tobytes())
    widespread = max(2 * documents, WIDESPREAD_SHARE * surveyed)
    recurring = np.concatenate([_recurring(file, documents, widespread) for file in files]) if surveys else np.empty(0)
    for path in surveys:
        hashes = read_table(path, lambda name: name == "line")["line"].to_numpy()
        found = look_up(recurring, hashes)
        yield np.unique(found[found > 0])


def _recurring(file: Path, documents: int, widespread: float) -> Array:
    entries = np.fromfile(file, _ENTRY)
    file.unlink()
    hashes, counts = np.unique(entries["line"], return_counts=True)
    hashes, counts = hashes[counts >= documents], counts[counts >= documents]
    entries = entries[look_up(hashes, entries["line"]) > 0]
    pairs = np.unique(np.searchsorted(hashes, entries["line"]) << 32 | entries["document"])
    different = np.bincount(pairs >> 32, minlength=len(hashes))
    return (hashes | (different >= widespread))[different >= np.maximum(documents, DIFFERENT_SHARE * counts)]


def look_up(findings: Array, hashes: Array) -> Array:
    """The entry of `findings` for each hash, or 0."""
    found = np.append(findings, np.uint64(0))[np.searchsorted(findings, hashes)]
    return np.where(found & ~WIDESPREAD == hashes, found, np.uint64(0))


@kernel
def _hashes(data: Array, lines: Array, rows: Array) -> Array:
    """64-bit FNV-1a, less its highest bit."""
    hashes = np.empty(len(rows), np.uint64)
    for index, row in enumerate(rows):
        value = np.uint64(0xCBF29CE484222325)
        for at in range(np.uint64(lines[row].first), np.uint64(lines[row].stop)):
            value = (value ^ data[at]) * np.uint64(0x100000001B3)
        hashes[index] = value << np.uint64(1)
    return hashes


@kernel
def _signatures(data: Array, lines: Array, offsets: Array) -> Array:
    signatures = np.empty(len(offsets) - 1, np.uint32)
    for segment in range(len(signatures)):
        first = stop = 0
        for row in range(offsets[segment], offsets[segment + 1]):
            if lines[row].stop - lines[row].first > stop - first:
                first, stop = lines[row].first, lines[row].stop
        window, least = np.uint64(0), ~np.uint64(0)
        for at in range(first, min(stop, first + LONG)):
            window = window << np.uint64(5) ^ data[np.uint64(at)]  # the last 13 bytes
            if at >= min(first + 12, stop - 1):
                least = min(least, window * np.uint64(_SHINGLE))
        signatures[segment] = least >> np.uint64(16)
    return signatures
