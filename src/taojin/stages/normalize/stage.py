from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.stages.base import ShardStage
from taojin.stages.normalize import suspects
from taojin.stages.normalize.editor import Editor
from taojin.stages.normalize.garbled import count_garbled
from taojin.stages.normalize.markup import asks_for_markup
from taojin.stages.normalize.params import NormalizeParams
from taojin.stages.verdicts import Verdicts
from taojin.store.documents import edited_segments, joined, per_document, segment_offsets, segments
from taojin.store.parquet import column
from taojin.text.compiled import Array


class Normalize(ShardStage[NormalizeParams]):
    name = "normalize"
    libraries = ("anyascii", "ftfy", "opencc", "regex")
    detectors = ("pii",)
    models = ("mojibake.npz",)
    reasons: ClassVar = {"empty": "No text is left."}

    def measure(self, documents: pa.Table) -> pa.Table:
        editor = Editor(segments(documents))
        editor.normalize(self.params, _is_source_code(documents), _in_dialogue_on_markup(documents, editor.flags))
        texts, changes = editor.texts, editor.changes
        signals = {f"fixed_{kind}": per_document(documents, where, np.logical_or) for kind, where in changes.items()}
        signals["garbled_share"] = _garbled_share(documents, editor)
        size = per_document(documents, pc.binary_length(texts).to_numpy())
        return pa.table({"segments": edited_segments(documents, texts), "_empty": size == 0, **signals})

    def decide(self, signals: pa.Table) -> pa.Table:
        return (
            Verdicts(len(signals)).drop(signals["_empty"].to_numpy(), "empty").enforce(self.limits(), signals).table()
        )


def _is_source_code(documents: pa.Table) -> Array:
    """Per segment, whether the input or the user says that it is code. Elsewhere code is known by its look."""
    fixed = pc.equal(column(documents, "fixed_type"), "code").fill_null(False).to_numpy(zero_copy_only=False)
    named = pc.equal(column(documents, "names").flatten(), "code").to_numpy(zero_copy_only=False)
    return named | np.repeat(fixed, np.diff(segment_offsets(documents)))


def _in_dialogue_on_markup(documents: pa.Table, flags: Array) -> Array:
    """Per segment. One turn can ask for the HTML that another holds."""
    sizes = np.diff(segment_offsets(documents))
    has_tags = per_document(documents, flags & (suspects.MARKUP | suspects.ESCAPE) > 0, np.logical_or)
    rows, found = np.flatnonzero((sizes > 1) & has_tags), np.zeros(len(sizes), bool)
    found[rows] = [asks_for_markup(text) for text in joined(documents.take(rows)).to_pylist()]
    return np.repeat(found, sizes)


def _garbled_share(documents: pa.Table, editor: Editor) -> Array:
    """The share of each document's characters that are still garbled."""
    garbled = np.zeros(len(editor.texts), np.int64)
    rows = np.flatnonzero(editor.flags & suspects.MOJIBAKE)
    garbled[rows] = [count_garbled(text) for text in editor.texts.take(rows).to_pylist()]
    counts = per_document(documents, garbled)
    # Counting characters takes a pass over the text, which only damaged documents need.
    rows = np.flatnonzero(np.repeat(counts > 0, np.diff(segment_offsets(documents))))
    lengths = np.zeros_like(garbled)
    lengths[rows] = pc.utf8_length(editor.texts.take(rows)).to_numpy()
    return (counts / np.maximum(per_document(documents, lengths), 1)).astype(np.float32)
