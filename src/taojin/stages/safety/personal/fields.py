"""Mask personal data in a record's other fields, at any depth."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa

from taojin.store import fields
from taojin.store.documents import where_changed
from taojin.text import pii
from taojin.text.compiled import Array


def mask_field(column: pa.Array, kinds: Collection[str]) -> tuple[pa.Array | None, Array]:
    """The edit to `column`, or None if it needs none, and the count of each kind per row."""
    counts = np.zeros((len(column), len(pii.KINDS)), np.int32)
    if fields.is_text(column.type):
        masked, counts = pii.mask_all(column, kinds)
    elif _may_hold_text(column.type):
        values = fields.to_values(column)
        found = [(row, place) for row in range(len(values)) for place in _strings(values, row)]
        strings = pa.array([holder[key] for _, (holder, key) in found], pa.large_string())
        replaced, per_string = pii.mask_all(strings, kinds)
        for at in np.flatnonzero(per_string.any(axis=1)):
            row, (holder, key) = found[at]
            holder[key] = replaced[at].as_py()
            counts[row] += per_string[at]
        masked = fields.to_column(values, column.type) if counts.any() else column
    return (where_changed(masked, counts.sum(axis=1) > 0) if counts.any() else None), counts


def _may_hold_text(kind: pa.DataType) -> bool:
    if pa.types.is_dictionary(kind):
        return _may_hold_text(kind.value_type)
    inner = (kind.field(i).type for i in range(kind.num_fields))
    return kind == fields.JSON or fields.is_text(kind) or any(map(_may_hold_text, inner))


def _strings(holder: Any, key: Any) -> list[tuple[Any, Any]]:
    """The places at or below `holder[key]` that hold a string."""
    value = holder[key]
    if isinstance(value, str):
        return [(holder, key)]
    if isinstance(value, tuple):  # an entry of an Arrow map
        holder[key] = entry = {"key": value[0], "value": value[1]}
        return _strings(entry, "value")
    inner = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in inner for place in _strings(value, key)]
