"""Bring together the rows that have the same key, from all shards, within the memory budget and on any engine.

Workers scatter their rows over an Arrow file, with a batch for each range of keys. Then each range is gathered from all
those files by one worker. With very many ranges the batches would be tiny, so that is done in several rounds.
"""

import math
import uuid
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from taojin.engine.spill import Array
from taojin.paths import replacing
from taojin.stages.job import Job
from taojin.store import files

_WORKING_COPIES = 4  # of the rows, while they are joined, sorted and picked from
_MOST_BITS_A_ROUND = 8


def shuffle[Source, Result](
    job: Job,
    label: str,
    sources: Iterable[tuple[Source, int]],
    total_bytes: int,
    load: Callable[[Source], pa.Table],
    combine: Callable[[pa.Table], Result],
) -> Iterator[Result]:
    """`combine` each range of keys, in ascending order of range. Within a range, rows keep their sources' order.

    Each source comes with the size of the table that `load` makes of it. That has a column `key` of 64-bit hashes.
    """
    needed_bits = math.ceil(math.log2(max(total_bytes / _room(job), 1)))
    if needed_bits:
        yield from _rounds(job, label, sources, load, combine, 0, needed_bits)
    elif tables := list(job.engine.map(load, (source for source, _ in sources), label)):
        yield combine(_joined(tables))


def _room(job: Job) -> float:
    return job.memory_mb * 1e6 / _WORKING_COPIES


def _rounds(
    job: Job, label: str, sources: Iterable[tuple[Any, int]], load: Any, combine: Any, used_bits: int, needed_bits: int
) -> Iterator[Any]:
    """The first round takes the odd bits, so that the last has ranges enough for every worker."""
    bits, folder = (needed_bits - 1) % _MOST_BITS_A_ROUND + 1, job.folder.work / f"shuffle-{uuid.uuid4().hex}"
    tasks = ((folder / f"{number}.arrow", group) for number, group in enumerate(_groups(sources, _room(job))))
    written = list(job.engine.map(partial(_scatter, load, used_bits, bits), tasks, label))
    ranges = ([((path, part), int(sizes[part])) for path, sizes in written if sizes[part]] for part in range(1 << bits))
    if needed_bits == bits:
        yield from job.engine.map(partial(_gather, combine), filter(None, ranges), label, 1 << bits)
    else:
        for batches in filter(None, ranges):
            yield from _rounds(job, label, batches, _read, combine, used_bits + bits, needed_bits - bits)
    files.remove_folder(folder)


def _groups[Source](sources: Iterable[tuple[Source, int]], room: float) -> Iterator[list[Source]]:
    group: list[Source] = []
    total = 0
    for source, size in sources:
        if group and total + size > room:
            yield group
            group, total = [], 0
        group.append(source)
        total += size
    if group:
        yield group


def _scatter(load: Any, used_bits: int, bits: int, task: tuple[Path, list[Any]]) -> tuple[Path, Array]:
    """Write a batch per range, and return their sizes."""
    path, sources = task
    rows = _joined(list(map(load, sources)))
    parts = (rows["key"].to_numpy() << np.uint64(used_bits) >> np.uint64(64 - bits)).astype(np.uint8)
    counts = np.bincount(parts, minlength=1 << bits)
    order = np.argsort(parts, kind="stable")
    with replacing(path) as partial_path, pa.ipc.new_file(str(partial_path), rows.schema) as file:
        for chosen in np.split(order, np.cumsum(counts)[:-1]):
            file.write_batch(pa.record_batch([column.chunk(0).take(chosen) for column in rows.columns], rows.schema))
    return path, np.ceil(counts * (rows.nbytes / max(len(rows), 1))).astype(np.uint32)


def _read(batch: tuple[Path, int]) -> pa.Table:
    with files.open_parts(batch[0]) as file:
        return pa.table(pa.ipc.open_file(file).get_batch(batch[1]))


def _gather[Result](combine: Callable[[pa.Table], Result], batches: list[tuple[tuple[Path, int], int]]) -> Result:
    return combine(_joined([_read(batch) for batch, _ in batches]))


def _joined(tables: list[pa.Table]) -> pa.Table:
    whole = pa.concat_tables(tables)
    return pa.table([column.combine_chunks() for column in whole.columns], whole.column_names)


def repeated(keys: Array) -> tuple[Array, Array]:
    """The rows whose key is not theirs alone, by key and then by row, and how many have each of those keys.

    >>> [each.tolist() for each in repeated(np.array([9, 5, 9, 7, 5, 9], np.uint64))]
    [[1, 4, 0, 2, 5], [2, 3]]
    """
    # Sorting is many times as fast as finding the order. So the rows ride in the keys' lowest bits for a first sift.
    low_bits = np.uint64((1 << len(keys).bit_length()) - 1)
    packed = keys & ~low_bits
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    rows = (packed[_beside_its_like((packed[1:] ^ packed[:-1]) <= low_bits)[: len(keys)]] & low_bits).astype(np.int64)
    rows = rows[np.argsort(keys[rows], kind="stable")]
    rows = rows[_beside_its_like(np.diff(keys[rows]) == 0)[: len(rows)]]
    starts = np.flatnonzero(np.append(True, np.diff(keys[rows]) != 0)[: len(rows)])
    return rows, np.diff(starts, append=len(rows))


def _beside_its_like(same_as_next: Array) -> Array:
    return np.append(same_as_next, False) | np.append(False, same_as_next)
