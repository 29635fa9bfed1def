import unicodedata
from collections.abc import Callable
from functools import partial
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from ftfy.fixes import remove_terminal_escapes

from taojin.stages.base import ShardStage
from taojin.stages.normalize import suspects
from taojin.stages.normalize.characters import clean_characters
from taojin.stages.normalize.escapes import decode_escapes
from taojin.stages.normalize.garbled import count_garbled
from taojin.stages.normalize.markup import asks_for_markup, strip_markup
from taojin.stages.normalize.mojibake import fix_mojibake
from taojin.stages.normalize.options import around_personal_data, optional_edits
from taojin.stages.normalize.params import NormalizeParams
from taojin.stages.normalize.protected import outside_code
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
        editor = _edit(segments(documents), self.params, documents)
        texts, changes = editor.texts, editor.changes
        signals = {f"fixed_{kind}": per_document(documents, where, np.logical_or) for kind, where in changes.items()}
        signals["garbled_share"] = _garbled_share(documents, editor)
        size = per_document(documents, pc.binary_length(texts).to_numpy())
        return pa.table({"segments": edited_segments(documents, texts), "_empty": size == 0, **signals})

    def decide(self, signals: pa.Table) -> pa.Table:
        return (
            Verdicts(len(signals)).drop(signals["_empty"].to_numpy(), "empty").enforce(self.limits(), signals).table()
        )


def normalize(texts: pa.Array, params: NormalizeParams) -> tuple[pa.Array, dict[str, Array]]:
    """The normalised texts, and for each kind of repair, which of them it changed."""
    editor = _edit(texts, params)
    return editor.texts, editor.changes


def _is_source_code(documents: pa.Table) -> Array:
    """Per segment, whether the input or the user says that it is code. Elsewhere code is known by its look."""
    fixed = pc.equal(column(documents, "fixed_type"), "code").fill_null(False).to_numpy(zero_copy_only=False)
    named = pc.equal(column(documents, "names").flatten(), "code").to_numpy(zero_copy_only=False)
    return named | np.repeat(fixed, np.diff(segment_offsets(documents)))


def _in_dialogue_on_markup(documents: pa.Table, flags: Array) -> Array:
    """Per segment. One turn can ask for the HTML that another holds."""
    sizes = np.diff(segment_offsets(documents))
    has_tags = per_document(documents, flags & (suspects.TAG | suspects.ENTITY) > 0, np.logical_or)
    rows, found = np.flatnonzero((sizes > 1) & has_tags), np.zeros(len(sizes), bool)
    found[rows] = [asks_for_markup(text) for text in joined(documents.take(rows)).to_pylist()]
    return np.repeat(found, sizes)


def _edit(texts: pa.Array, params: NormalizeParams, documents: pa.Table | None = None) -> "_Editor":
    editor = _Editor(texts)
    is_code = np.zeros(len(texts), bool) if documents is None else _is_source_code(documents)
    editor.flags[is_code] = 0
    if documents is not None:
        editor.flags[_in_dialogue_on_markup(documents, editor.flags)] &= ~np.uint8(suspects.TAG | suspects.ENTITY)
    if params.decode_escapes:
        editor.repair("escapes", suspects.ESCAPE, partial(_if_it_applies, decode_escapes))
    if params.strip_markup:
        editor.repair("markup", suspects.TAG | suspects.ENTITY, partial(_if_it_applies, strip_markup))
    if params.fix_mojibake:  # before the characters are cleaned: control characters and odd spaces are its evidence
        editor.repair("mojibake", suspects.MOJIBAKE, fix_mojibake)
    editor.repair("characters", suspects.TERMINAL, remove_terminal_escapes)
    cleaned = clean_characters(editor.texts, params.max_blank_lines)
    editor.replace("characters", pc.if_else(is_code, editor.texts, cleaned) if is_code.any() else cleaned)
    editor.repair("characters", suspects.COMPOSABLE, _compose)
    if edits := list(optional_edits(params)):
        values = around_personal_data(editor.texts, [*edits, _compose])
        editor.replace("options", clean_characters(pa.array(values, pa.large_string()), params.max_blank_lines))
    return editor


def _garbled_share(documents: pa.Table, editor: "_Editor") -> Array:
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


def _compose(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _if_it_applies(repair: Callable[[str], str], text: str) -> str:
    """Looking for code costs more than the repair, and most suspects turn out to need neither."""
    return text if repair(text) == text else outside_code(repair, text)


class _Editor:
    """An array of texts under repair, which knows what each is suspected of and what was done to it."""

    def __init__(self, texts: pa.Array) -> None:
        self.texts, self.flags = texts, suspects.find_suspects(texts)
        self.changes: dict[str, Array] = {}

    def repair(self, kind: str, flag: int, repair: Callable[[str], str]) -> None:
        changed = self.changes.setdefault(kind, np.zeros(len(self.texts), bool))
        rows = np.flatnonzero(self.flags & flag)
        pairs = zip(rows, self.texts.take(rows).to_pylist(), strict=True)
        if repaired := {row: result for row, text in pairs if (result := repair(text)) != text}:
            rows, results = np.array(list(repaired)), pa.array(repaired.values(), pa.large_string())
            picks = np.arange(len(self.texts))
            picks[rows] = len(self.texts) + np.arange(len(rows))
            self.texts = pa.concat_arrays([self.texts, results]).take(picks)
            self.flags[rows], changed[rows] = suspects.find_suspects(results), True  # one repair can uncover another

    def replace(self, kind: str, texts: pa.Array) -> None:
        differs = pc.not_equal(self.texts, texts).to_numpy(zero_copy_only=False)
        self.texts, self.changes[kind] = texts, self.changes.get(kind, False) | differs
