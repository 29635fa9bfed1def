"""Count in how many different documents each line occurs.

Documents differ if their signatures do. A signature is a one-value MinHash of the longest line, so reprints share it
whatever their headings and footers, and mostly in spite of small edits.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from taojin.stages.job import Job
from taojin.stages.lines.layout import LONG, Layout
from taojin.stages.shuffle import repeated, shuffle
from taojin.store.parquet import read_table
from taojin.text.compiled import Array, kernel

WIDESPREAD = np.uint64(1)
"""The lowest bit of a hash is free. In the findings it marks a line that a good part of the corpus has."""
WIDESPREAD_SHARE = 0.02
DIFFERENT_SHARE = 0.15  # of a line's occurrences; among very many near copies, some have a signature of their own

_ENTRY_BYTES = 12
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


def find_recurring(job: Job, surveys: list[Path], documents: int) -> Iterator[Array]:
    """For each survey, the sorted hashes of its lines that at least so many different documents have."""
    lines, surveyed = np.array(list(job.engine.map(_totals, surveys)), np.int64).reshape(-1, 2).T
    combine = partial(_recurring, documents, max(2 * documents, WIDESPREAD_SHARE * int(surveyed.sum())))
    sizes, found = (lines * _ENTRY_BYTES).tolist(), job.growing(np.uint64)
    for some in shuffle(job, "lines: count", zip(surveys, sizes, strict=True), sum(sizes), _entries, combine):
        found.append(some)
    recurring = found.finish()
    for entries in job.engine.map(_entries, surveys):
        own = look_up(recurring, entries["key"].to_numpy())
        yield np.unique(own[own > 0])


def _totals(survey: Path) -> tuple[int, int]:
    """Lines, and the documents that they are from."""
    first = read_table(survey, "first".__eq__)[0].to_numpy()
    return len(first), int(first.sum())


def _entries(survey: Path) -> pa.Table:
    return read_table(survey, "first".__ne__).rename_columns({"line": "key"})


def _recurring(documents: int, widespread: float, entries: pa.Table) -> Array:
    lines = entries["key"].to_numpy()
    rows, counts = repeated(lines)
    pairs = np.unique(np.repeat(np.arange(len(counts)), counts) << 32 | entries["document"].to_numpy()[rows])
    hashes, different = lines[rows[np.cumsum(counts) - 1]], np.bincount(pairs >> 32, minlength=len(counts))
    return (hashes | (different >= widespread))[different >= np.maximum(documents, DIFFERENT_SHARE * counts)]


def look_up(findings: Array, hashes: Array) -> Array:
    """The entry of `findings` for each hash, or 0."""
    if not len(findings):
        return np.zeros_like(hashes)
    found = findings.take(np.searchsorted(findings, hashes), mode="clip")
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
