"""Documents in memory: an Arrow table with one row per record.

| column     | meaning                                                                  |
|------------|--------------------------------------------------------------------------|
| `row`      | the record's position in its shard; joins every file of that shard       |
| `id`, `source`, `line` | as in the ledger                                             |
| `segments` | the text: one string for a document, one per field or turn of a dialogue |
| `names`    | where in the record each segment came from, such as `messages/0/content` |
| `roles`    | each segment's part: `text`, `system`, `prompt` or `reply`               |
| `layout`   | the names of the record's other fields in their order, as JSON           |
| `fixed_type` | the content type that the user gave its source, or null               |
| `field:*`  | those fields                                                             |
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.store.parquet import column

Array = np.ndarray[Any, Any]

FIELD = "field:"
SEGMENTS = pa.list_(pa.large_string())
_LINE_BREAK = pa.scalar("\n", pa.large_string())


def is_content(name: str) -> bool:
    """Whether a stage may edit this column."""
    return name == "segments" or name.startswith(FIELD)


def is_record(name: str) -> bool:
    """Whether this column is part of the document, as opposed to something measured about it."""
    return is_content(name) or name in ("row", "id", "source", "line", "names", "roles", "layout")


def field_names(schema: pa.Schema) -> list[str]:
    return [name for name in schema.names if name.startswith(FIELD)]


def segments(documents: pa.Table) -> pa.Array:
    """Every segment of every document, in one flat array. Edits apply to these."""
    return column(documents, "segments").flatten()


def segment_offsets(documents: pa.Table) -> Array:
    """Document `i` owns the segments from `offsets[i]` up to `offsets[i + 1]`. Each has at least one."""
    offsets = column(documents, "segments").offsets.to_numpy()
    return offsets - offsets[0]


def joined(documents: pa.Table, roles: tuple[str, ...] | None = None) -> pa.Array:
    """Each document's segments, or those with one of `roles`, as one text. Judging sees these."""
    parts, offsets = segments(documents), segment_offsets(documents)
    if roles is not None:
        chosen = pc.is_in(column(documents, "roles").flatten(), pa.array(roles)).to_numpy(zero_copy_only=False)
        if not chosen.all():
            parts, offsets = parts.filter(chosen), np.append(0, np.cumsum(chosen))[offsets].astype(np.int32)
    if (np.diff(offsets) == 1).all():
        return parts
    return pc.binary_join(pa.ListArray.from_arrays(offsets, parts), _LINE_BREAK)


def per_document(documents: pa.Table, per_segment: Array, reduce: np.ufunc = np.add) -> Array:
    return reduce.reduceat(per_segment, segment_offsets(documents)[:-1], dtype=per_segment.dtype)


def lengths(documents: pa.Table) -> Array:
    """Characters per document."""
    return per_document(documents, pc.utf8_length(segments(documents)).to_numpy())


def where_changed(values: pa.Array, changed: Array) -> pa.Array:
    """An edit as it is stored: the new value where there is one, and null for a document left alone."""
    return values.take(pa.array(np.arange(len(values)), mask=~changed))


def edited_segments(documents: pa.Table, edited: pa.Array) -> pa.Array:
    """The edit that turns `segments(documents)` into `edited`."""
    differs = pc.not_equal(segments(documents), edited).to_numpy(zero_copy_only=False)
    regrouped = pa.ListArray.from_arrays(segment_offsets(documents), edited)
    return where_changed(regrouped, per_document(documents, differs, np.logical_or))


def apply_edits(documents: pa.Table, edits: pa.Table, keep: Array | None = None) -> pa.Table:
    """Overlay the content columns of `edits`, row for row, and leave only the rows that `keep` marks."""
    count = len(documents)
    rows = np.arange(count) if keep is None else np.flatnonzero(keep)
    columns = {}
    for name in documents.column_names:
        values = column(documents, name)
        if is_content(name) and name in edits.column_names and edits[name].null_count < count:
            edit = column(edits, name)
            picks = rows + count * edit.is_valid().to_numpy(zero_copy_only=False)[rows]
            values = pa.concat_arrays([values, edit.cast(values.type)]).take(picks)
        elif len(rows) < count:
            values = values.take(rows)
        columns[name] = values
    return pa.table(columns)
