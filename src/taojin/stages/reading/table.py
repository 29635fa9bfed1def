"""Parse one shard's pieces into the table that ingest stores."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from ftfy.fixes import fix_surrogates

from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import Piece
from taojin.stages.reading.rows import Rows, read_rows
from taojin.store.documents import FIELD, SEGMENTS, lengths
from taojin.store.fields import to_column, to_json

_STRINGS = pa.list_(pa.string())


def build_table(pieces: list[Piece], params: IngestParams) -> pa.Table:
    rows, schema = read_rows(pieces, params), pieces[0].schema if pieces else None
    try:
        return _to_table(rows, schema)
    except UnicodeEncodeError:
        return _to_table(Rows(**without_surrogates(vars(rows))), schema)


def _to_table(rows: Rows, schema: pa.Schema | None) -> pa.Table:
    count, (layouts, places) = len(rows.ids), _distinct(map(tuple, rows.fields))
    names = _repetitive(rows.names, _STRINGS)
    columns = {
        "row": np.arange(count, dtype=np.int32),
        "id": pa.array(rows.ids, pa.string()),
        "source": _repetitive(rows.sources, pa.string()),
        "line": pa.array(rows.lines, pa.int64()),
        "segments": pa.ListArray.from_arrays(names.offsets, pa.array(rows.texts, SEGMENTS.value_type)),
        "names": names,
        "roles": _repetitive(rows.roles, _STRINGS),
        "layout": pa.array(map(to_json, layouts), pa.string()).take(places),
        "_unreadable": pa.array(list(map(rows.unreadable.get, range(count))), pa.string()),
        "_empty": pa.array(list(map(rows.empty.get, range(count))), pa.string()),
        "_edited": np.zeros(count, bool),
    }
    for name in dict.fromkeys(name for layout in layouts for name in layout):
        kind = schema.field(name).type if schema and name in schema.names else None
        columns[FIELD + name] = to_column([record.get(name) for record in rows.fields], kind)
    table = pa.table(columns)
    chars = lengths(table)
    readable = table["_unreadable"].is_null().to_numpy()
    return table.append_column("_chars", [chars]).append_column("input_chars", pa.array(chars, mask=~readable))


def _distinct[Value](values: Iterable[Value]) -> tuple[list[Value], pa.Array]:
    """The distinct values, and each value's place among them."""
    values = list(values)
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    return list(places), pa.array(np.fromiter(map(places.__getitem__, values), np.int32, len(values)))


def _repetitive(values: Iterable[Any], kind: pa.DataType) -> pa.Array:
    """Most records share these values, so each is converted once."""
    distinct, places = _distinct(values)
    return pa.array(distinct, kind).take(places)


def without_surrogates(value: Any) -> Any:
    """JSON and Python can spell half of a surrogate pair, and UTF-8 cannot. It becomes U+FFFD."""
    if isinstance(value, str):
        return fix_surrogates(value)
    if isinstance(value, dict):
        return {without_surrogates(key): without_surrogates(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(without_surrogates, value))
    return value
