"""Give every record an id that no other has. One with none gets `source:line`, and a repeat `#2`, `#3` and so on."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.stages.job import Job
from taojin.stages.shuffle import repeated, shuffle
from taojin.store.parquet import column
from taojin.store.shard import Shard
from taojin.text.compiled import Array
from taojin.text.hashes import hash_strings

_ROW_BYTES = 100  # a key, a position and an id as long as a URL


def count_uses(job: Job, shards: list[Shard], sizes: list[int]) -> Iterator[Array]:
    """For each shard, the number that each record's id needs after it, or 0."""
    starts = [0, *accumulate(sizes)]
    uses = job.filled(starts[-1], np.int32)
    sources = zip(zip(shards, starts, strict=False), (size * _ROW_BYTES for size in sizes), strict=True)
    for positions, numbers in shuffle(job, "ingest: ids", sources, starts[-1] * _ROW_BYTES, _by_stem, _number_repeats):
        uses[positions] = numbers
    return (uses[start:stop] for start, stop in pairwise(starts))


def unique_ids(shard: Shard, uses: Array) -> pa.Array:
    numbers = pa.array(uses, mask=uses == 0).cast(pa.string())
    return pc.binary_join_element_wise(_given(shard), numbers, "#", null_handling="skip")


def _given(shard: Shard) -> pa.Array:
    table = shard.measured("ingest", "id", "source", "line")
    made = pc.binary_join_element_wise(column(table, "source"), column(table, "line").cast(pa.string()), ":")
    return pc.coalesce(column(table, "id"), made)


def _by_stem(source: tuple[Shard, int]) -> pa.Table:
    """`a` and `a#2` get one key, because a second `a` must not become an id that the input uses itself."""
    ids = stems = _given(source[0])
    if pc.any(pc.match_substring(ids, "#")).as_py():
        stems = pc.replace_substring_regex(ids, r"(#[0-9]+)+$", "")
    positions = source[1] + np.arange(len(ids))
    return pa.table({"key": hash_strings(stems), "position": positions, "id": ids.cast(pa.large_string())})


def _number_repeats(table: pa.Table) -> tuple[Array, Array]:
    rows, _ = repeated(table["key"].to_numpy())
    names, uses, numbers = table["id"].take(rows).to_pylist(), Counter[str](), []
    taken = set(names)
    for name in names:
        uses[name] += 1
        while uses[name] > 1 and f"{name}#{uses[name]}" in taken:
            uses[name] += 1
        numbers.append(uses[name])
    found = np.array(numbers, np.int32)
    return table["position"].to_numpy()[rows[found > 1]], found[found > 1]
