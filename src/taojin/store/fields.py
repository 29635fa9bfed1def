"""A record's other fields as Arrow columns, without changing a value.

A field gets an Arrow type when all its values share one. Otherwise it is JSON text, which loses nothing.
"""

import base64
import datetime
import json
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa

JSON = pa.json_()
_MAX_TYPED_DEPTH = 12  # Arrow and Parquet refuse very deep types


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


def to_column(values: Sequence[Any], arrow_type: pa.DataType | None = None) -> pa.Array:
    """
    >>> to_column(["007", None]).type, to_column(["007", 7]).to_pylist()
    (DataType(string), ['"007"', '7'])
    """
    if arrow_type != JSON and (arrow_type or _share_a_type(values)):
        try:
            return pa.array(values, arrow_type)
        except pa.ArrowException, OverflowError, TypeError:  # such as an integer of more than 64 bits
            pass
    return pa.array([None if value is None else to_json(value) for value in values], pa.string()).cast(JSON)


def to_values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    """The inverse of `to_column`."""
    values = column.to_pylist()
    return [value and json.loads(value) for value in values] if column.type == JSON else values


def _share_a_type(values: Iterable[Any], depth: int = 0) -> bool:
    """Stricter than Arrow's inference, which pads objects with null keys and turns `true` into 1.0."""
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if depth > _MAX_TYPED_DEPTH:
        return False
    if kinds == {list}:
        return _share_a_type((item for value in present for item in value), depth + 1)
    if kinds == {dict}:
        keys = present[0].keys()
        same_keys = bool(keys) and all(value.keys() == keys for value in present)
        return same_keys and all(_share_a_type((value[key] for value in present), depth + 1) for key in keys)
    return len(kinds) <= 1 or kinds == {int, float}


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string())


def common_type(kinds: Iterable[pa.DataType]) -> pa.DataType:
    """The type that holds a field whose shards have these types."""
    return reduce(_merge, kinds, pa.null())


def _merge(a: pa.DataType, b: pa.DataType) -> pa.DataType:
    if a == b or pa.null() in (a, b):
        return b if a == pa.null() else a
    if is_list(a) and is_list(b):
        item = _merge(a.value_type, b.value_type)
        return JSON if item == JSON else pa.list_(item)
    if pa.types.is_struct(a) and pa.types.is_struct(b) and set(a.names) == set(b.names):
        members = {name: _merge(a[name].type, b[name].type) for name in a.names}
        return JSON if JSON in members.values() else pa.struct(members)
    if is_text(a) and is_text(b):
        return pa.large_string()
    if all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in (a, b)):
        return pa.int64() if pa.types.is_integer(a) and pa.types.is_integer(b) else pa.float64()
    return JSON


def convert(column: pa.Array, arrow_type: pa.DataType) -> pa.Array:
    """`column` as `arrow_type`, or as JSON text if a value would not survive that."""
    return column if column.type == arrow_type else to_column(to_values(column), arrow_type)
