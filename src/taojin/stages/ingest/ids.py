"""Give every record an id that no other has."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.store.parquet import column
from taojin.store.shard import Shard
from taojin.text.compiled import Array
from taojin.text.hashes import hash_strings


def unique_ids(shards: list[Shard]) -> Iterator[pa.Array]:
    """Each shard's ids. A record with none gets `source:line`, and a repeat gets `#2`, `#3` and so on.

    Memory holds a hash of each id, and in full only the ids that may be repeats.
    """
    taken = np.sort(np.concatenate([hash_strings(_given(shard)) for shard in shards]))
    repeated = np.unique(taken[1:][taken[1:] == taken[:-1]])
    uses: Counter[str] = Counter()
    for ids in map(_given, shards):
        suspects = np.flatnonzero(_is_in(hash_strings(ids), repeated))
        if not len(suspects):
            yield ids
            continue
        names = ids.take(suspects).to_pylist()
        renamed, pending = list(names), list(range(len(names)))
        while pending:  # a new id can be one that the input uses itself, and then the next number is tried
            for at in pending:
                uses[names[at]] += 1
                renamed[at] = f"{names[at]}#{uses[names[at]]}" if uses[names[at]] > 1 else names[at]
            pending = [at for at in pending if renamed[at] != names[at]]
            clashes = _is_in(hash_strings(pa.array([renamed[at] for at in pending], pa.string())), taken)
            pending = [at for at, clash in zip(pending, clashes, strict=True) if clash]
        where = np.zeros(len(ids), bool)
        where[suspects] = True
        yield pc.replace_with_mask(ids, where, pa.array(renamed, pa.string()))


def _given(shard: Shard) -> pa.Array:
    table = shard.measured("ingest", "id", "source", "line")
    made = pc.binary_join_element_wise(column(table, "source"), column(table, "line").cast(pa.string()), ":")
    return pc.coalesce(column(table, "id"), made)


def _is_in(values: Array, ascending: Array) -> Array:
    return np.searchsorted(ascending, values) != np.searchsorted(ascending, values, "right")
