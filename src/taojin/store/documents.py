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

type Array = np.ndarray[Any, Any]

FIELD = "field:"
SEGMENTS = pa.list_(pa.large_string())
_LINE_BREAK = pa.scalar("\n", pa.large_string())


def is_content(name: str) -> bool:
    """Whether a stage may edit this column."""
    return name in ("segments", "patches") or name.startswith(FIELD)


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
    """Characters per document. Of an edit, those of the documents that it changes are right."""
    lists = column(documents, "segments")
    ends = np.append(0, np.cumsum(pc.utf8_length(lists.values).to_numpy()))
    return np.diff(ends[lists.offsets.to_numpy()])


def where_changed(values: pa.Array, changed: Array) -> pa.Array:
    """An edit as it is stored: the new value where there is one, and null for a document left alone."""
    return values.take(pa.array(np.arange(len(values)), mask=~changed))


def edited_segments(documents: pa.Table, edited: pa.Array) -> pa.Array:
    """The edit that turns `segments(documents)` into `edited`."""
    differs = pc.not_equal(segments(documents), edited).to_numpy(zero_copy_only=False)
    unchanged = ~per_document(documents, differs, np.logical_or)
    return pa.ListArray.from_arrays(segment_offsets(documents), edited, mask=pa.array(unchanged))
