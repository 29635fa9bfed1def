"""Tell which named source each record belongs to. The first that matches has it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.stages.reading.dialogues import canonical
from taojin.stages.section import flatten
from taojin.stages.sources import NamedSource, Sources, is_named
from taojin.store.documents import FIELD
from taojin.store.fields import to_values
from taojin.store.shard import Shard
from taojin.text.compiled import Array


def name_records(shard: Shard, sources: Sources) -> dict[str, pa.Array]:
    """Each record's `source_name` and the `_fixed_type` that comes with it."""
    wanted = {
        canonical(FIELD + key)
        for source in sources.values()
        for path, _ in flatten(source.where or {})
        for key in _heads(path)
    }
    table = shard.columns("ingest", lambda name: name == "source" or canonical(name) in wanted)
    chosen = np.full(len(table), -1)
    for number, source in enumerate(sources.values()):
        chosen[(chosen < 0) & _matches(table, source)] = number
    picks = pa.array(chosen, mask=chosen < 0)
    return {
        "source_name": pa.array(sources, pa.string()).take(picks),
        "_fixed_type": pa.array([source.content_type for source in sources.values()], pa.string()).take(picks),
    }


def _heads(path: str) -> tuple[str, str]:
    """`meta.genre` is a field's own name, or a key inside the field `meta`."""
    return path, path.partition(".")[0]


def _matches(table: pa.Table, source: NamedSource) -> Array:
    found = np.ones(len(table), bool)
    if source.files:
        names = [name for name in table["source"].unique().to_pylist() if is_named(name, source.files)]
        found &= pc.is_in(table["source"], pa.array(names, pa.string())).to_numpy()
    for path, allowed in flatten(source.where or {}):
        spellings = set(map(_spelling, allowed if isinstance(allowed, list) else [allowed]))
        found &= np.array([_spelling(value) in spellings for value in _values(table, path)], bool)
    return found


def _values(table: pa.Table, path: str) -> list[object]:
    columns = {canonical(name): name for name in table.column_names}
    for head in _heads(path):
        if name := columns.get(canonical(FIELD + head)):
            values = to_values(table[name])
            for key in filter(None, path[len(head) :].split(".")):
                values = [value.get(key) if isinstance(value, dict) else None for value in values]
            return values
    return [None] * len(table)


def _spelling(value: object) -> str:
    """A CSV file's "2020" and YAML's 2020 and pandas' 2020.0 are one value."""
    return str(value).strip().casefold().removesuffix(".0")
