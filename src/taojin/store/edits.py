"""Edits as they are stored, and as they are applied.

An edit has a row per document, which is null where the document was left alone. A field's edit is its new value. The
text's is `patches`, one for each segment, or whole new `segments`.
"""

import numpy as np
import pyarrow as pa

from taojin.store import patches
from taojin.store.documents import Array, is_content
from taojin.store.parquet import column


def is_valid(values: pa.Array | pa.ChunkedArray) -> Array:
    return values.is_valid().to_numpy(zero_copy_only=False)


def was_edited(edits: pa.Table) -> Array:
    changed = [is_valid(edits[name]) for name in edits.column_names if is_content(name)]
    return np.logical_or.reduce([np.zeros(len(edits), bool), *changed])


def as_patches(documents: pa.Table, segments: pa.Array) -> pa.Array:
    """The edit that says the same as the new `segments`, in fewer bytes."""
    old, changed = column(documents, "segments"), is_valid(segments)
    (picks, sizes), (new_picks, new_sizes) = (_items(lists, np.flatnonzero(changed)) for lists in (old, segments))
    assert np.array_equal(sizes, new_sizes), "An edit must keep a document's segments."
    counts = np.zeros(len(changed), np.int32)
    counts[changed] = sizes
    return _lists(counts, patches.diff(old.values, picks, segments.values, new_picks), pa.array(~changed))


def apply_edits(documents: pa.Table, rows: Array, edits: pa.Table, keep: Array) -> pa.Table:
    """Overlay `edits` on `documents[rows]`, row for row, and leave only those that `keep` marks."""
    columns, kept = {}, rows[keep]
    for name in documents.column_names:
        values = column(documents, name)
        if name == "segments" and "patches" in edits.column_names and edits["patches"].null_count < len(edits):
            values = _patched(values, kept, column(edits, "patches"), np.flatnonzero(keep))
        elif is_content(name) and name in edits.column_names and edits[name].null_count < len(edits):
            edit = column(edits, name)
            picks = np.where(is_valid(edit), len(values) + np.arange(len(edit)), rows)[keep]
            values = pa.concat_arrays([values, edit.cast(values.type)]).take(picks)
        elif len(kept) < len(values):
            values = values.take(kept)
        columns[name] = values
    return pa.table(columns)


def _patched(segments: pa.Array, rows: Array, edit: pa.Array, edit_rows: Array) -> pa.Array:
    (picks, sizes), changed = _items(segments, rows), is_valid(edit)[edit_rows]
    owners = np.full(len(picks), -1)
    owners[np.repeat(changed, sizes)] = _items(edit, edit_rows[changed])[0]
    return _lists(sizes, patches.patch(segments.values, picks, edit.values, owners))


def _items(lists: pa.Array, rows: Array) -> tuple[Array, Array]:
    """Where the items of those lists lie in `lists.values`, and how many each has."""
    offsets = lists.offsets.to_numpy()
    sizes = offsets[rows + 1] - offsets[rows]
    return np.repeat(offsets[rows] - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum()), sizes


def _lists(sizes: Array, values: pa.Array, nulls: pa.Array | None = None) -> pa.Array:
    return pa.ListArray.from_arrays(np.append(0, np.cumsum(sizes)).astype(np.int32), values, mask=nulls)
