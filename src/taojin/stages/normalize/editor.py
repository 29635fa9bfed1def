"""The repairs in their order. Each reads only the texts that are suspected of needing it."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from ftfy.fixes import remove_terminal_escapes

from taojin.stages.normalize import suspects
from taojin.stages.normalize.characters import clean_characters
from taojin.stages.normalize.composing import compose
from taojin.stages.normalize.escapes import decode_escapes
from taojin.stages.normalize.markup import strip_markup
from taojin.stages.normalize.mojibake import fix_mojibake
from taojin.stages.normalize.options import around_personal_data, optional_edits
from taojin.stages.normalize.params import NormalizeParams
from taojin.stages.normalize.protected import outside_code
from taojin.text.compiled import Array


class Editor:
    """An array of texts under repair, which knows what each is suspected of and what was done to it."""

    def __init__(self, texts: pa.Array) -> None:
        self.texts, self.flags = texts, suspects.find_suspects(texts)
        self.changes: dict[str, Array] = {}
        """For each kind of repair, which texts it changed."""

    def normalize(self, params: NormalizeParams, is_code: Array, keeps_markup: Array) -> None:
        self.flags[is_code] = 0
        if params.decode_escapes:
            self._repair("escapes", suspects.ESCAPE, partial(_if_it_applies, decode_escapes))
        if params.strip_markup:
            self.flags[keeps_markup] &= ~np.uint8(suspects.MARKUP)
            self._repair("markup", suspects.MARKUP, partial(_if_it_applies, strip_markup))
        if params.fix_mojibake:  # before the characters are cleaned: control characters and odd spaces are its evidence
            self._repair("mojibake", suspects.MOJIBAKE, fix_mojibake)
        self._repair("characters", suspects.TERMINAL, remove_terminal_escapes)
        cleaned = clean_characters(self.texts, params.max_blank_lines)
        self._replace("characters", pc.if_else(is_code, self.texts, cleaned) if is_code.any() else cleaned)
        self._repair("characters", suspects.COMPOSABLE, compose)
        if edits := list(optional_edits(params)):
            edited = pa.array(around_personal_data(self.texts, [*edits, compose]), pa.large_string())
            self._replace("options", clean_characters(edited, params.max_blank_lines))

    def _repair(self, kind: str, flag: int, repair: Callable[[str], str]) -> None:
        rows, changed = np.flatnonzero(self.flags & flag), np.zeros(len(self.texts), bool)
        pairs = zip(rows, self.texts.take(rows).to_pylist(), strict=True)
        if repaired := {row: result for row, text in pairs if (result := repair(text)) != text}:
            changed[list(repaired)], results = True, pa.array(repaired.values(), self.texts.type)
            self.texts = pc.replace_with_mask(self.texts, changed, results)
            self.flags[changed] = suspects.find_suspects(results)  # one repair can uncover another
        self.changes[kind] = self.changes.get(kind, False) | changed

    def _replace(self, kind: str, texts: pa.Array) -> None:
        changed = pc.not_equal(self.texts, texts).to_numpy(zero_copy_only=False)
        self.texts, self.changes[kind] = texts, self.changes.get(kind, False) | changed


def normalize(texts: pa.Array, params: NormalizeParams) -> tuple[pa.Array, dict[str, Array]]:
    """Loose texts normalised, and for each kind of repair, which of them it changed."""
    editor, none = Editor(texts), np.zeros(len(texts), bool)
    editor.normalize(params, is_code=none, keeps_markup=none)
    return editor.texts, editor.changes


def _if_it_applies(repair: Callable[[str], str], text: str) -> str:
    """Looking for code costs more than the repair, and most suspects turn out to need neither."""
    return text if repair(text) == text else outside_code(repair, text)
