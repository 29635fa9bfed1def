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

_NUMBER = r"#[0-9]+$"
_ROW_BYTES = 100  # a key, a position and an id as long as a URL


def count_uses(job: Job, shards: list[Shard], sizes: list[int]) -> Iterator[Array]:
    """For each shard, the number that each record's id needs after it, or 0."""
    starts = [0, *accumulate(sizes)]
    uses = job.filled(starts[-1], np.int32)
    sources = zip(zip(shards, starts, strict=False), (size * _ROW_BYTES for size in sizes), strict=True)
    for positions, numbers in shuffle(job, "ingest: ids", sources, starts[-1] * _ROW_BYTES, _keyed, _number_repeats):
        uses[positions] = numbers
    return (uses[start:stop] for start, stop in pairwise(starts))


def unique_ids(shard: Shard, uses: Array) -> pa.Array:
    numbers = pa.array(uses, mask=uses == 0).cast(pa.string())
    return pc.binary_join_element_wise(_given(shard), numbers, "#", null_handling="skip")


def _given(shard: Shard) -> pa.Array:
    table = shard.measured("ingest", "id", "source", "line")
    made = pc.binary_join_element_wise(column(table, "source"), column(table, "line").cast(pa.string()), ":")
    return pc.coalesce(column(table, "id"), made)


def _keyed(source: tuple[Shard, int]) -> pa.Table:
    """`a#2` is also listed with `a`, at position -1, because a second `a` must not become an id that is in use."""
    ids = _given(source[0]).cast(pa.large_string())
    numbered = ids.filter(pc.match_substring(ids, "#"))
    numbered = numbered.filter(pc.match_substring_regex(numbered, _NUMBER))
    keys = np.append(hash_strings(ids), hash_strings(pc.replace_substring_regex(numbered, _NUMBER, "")))
    positions = np.append(source[1] + np.arange(len(ids)), np.full(len(numbered), -1))
    return pa.table({"key": keys, "position": positions, "id": pa.concat_arrays([ids, numbered])})


def _number_repeats(table: pa.Table) -> tuple[Array, Array]:
    keys, is_record = table["key"].to_numpy(), table["position"].to_numpy() >= 0
    rows = np.flatnonzero(is_record)[repeated(keys[is_record])[0]]
    in_use = np.flatnonzero(~is_record)
    taken = set(table["id"].take(in_use[np.isin(keys[in_use], keys[rows])]).to_pylist())
    names, uses, numbers = table["id"].take(rows).to_pylist(), Counter[str](), []
    for name in names:
        uses[name] += 1
        while uses[name] > 1 and f"{name}#{uses[name]}" in taken:
            uses[name] += 1
        numbers.append(uses[name])
    found = np.array(numbers, np.int32)
    return table["position"].to_numpy()[rows[found > 1]], found[found > 1]
