"""The signals that record what was removed."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.stages.lines.layout import Layout
from taojin.stages.lines.patterns import KINDS, NONE
from taojin.store.documents import lengths, per_document, segment_offsets
from taojin.text.compiled import Array


def removal_signals(documents: pa.Table, layout: Layout, kinds: Array) -> dict[str, Array]:
    rows, count = np.flatnonzero(kinds != NONE), len(documents)
    owners = np.searchsorted(segment_offsets(documents), layout.lines["segment"][rows], side="right") - 1
    texts = layout.texts(rows)
    chars, signals = pc.utf8_length(texts).to_numpy(), {}
    for index, kind in enumerate(KINDS):
        chosen = kinds[rows] == index
        signals[f"removed_lines_{kind}"] = np.bincount(owners[chosen], minlength=count).astype(np.int32)
        signals[f"removed_chars_{kind}"] = np.bincount(owners[chosen], chars[chosen], count).astype(np.int32)
    # Only the documents that lost a line need their characters counted. Line breaks are left out.
    touched, sizes = np.unique(owners), np.ones(count)
    if len(touched):
        breaks = per_document(documents, np.diff(layout.offsets) - 1)[touched]
        sizes[touched] = lengths(documents.select(["segments"]).take(touched)) - breaks
    signals["boilerplate_share"] = (np.bincount(owners, chars, count) / sizes).astype(np.float32)
    signals["_removed"] = pa.ListArray.from_arrays(np.searchsorted(owners, np.arange(count + 1)), texts)
    return signals
