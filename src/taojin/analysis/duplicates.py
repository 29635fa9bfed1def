"""The pairs nearest dedup's threshold and the passages that it cut, arranged for templates/duplicates.html."""

import json
import re
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.cards import twin_text
from taojin.analysis.examples import Example, draw, where
from taojin.analysis.signals import signal_tables
from taojin.store.run import Version
from taojin.text.compiled import Array
from taojin.text.excerpt import excerpt

_COMPARED_CHARS = 3000
_CONTEXT = 30
_PIECES = re.compile(r"[A-Za-z0-9]+\s*|\s+|.")  # marks cover whole words and numbers

Marked = list[tuple[str, bool]]
"""Stretches of a masked text, each with whether the other text lacks it."""


class Pair(NamedTuple):
    example: Example
    sides: tuple[Marked, Marked]


class Cut(NamedTuple):
    example: Example
    chars: int
    kept_in: str
    text: Marked
    """The passage, marked, between its neighbours."""


def nearest_threshold(version: Version, dropped: bool, count: int) -> list[Pair]:
    """The least similar near copies that went, or the most similar documents that both stayed."""

    def distances(signals: pa.Table) -> Array:
        reason = signals["reason"]
        chosen = pc.equal(reason, "near_duplicate").fill_null(False) if dropped else reason.is_null()
        return np.where(chosen.to_numpy(), signals["similarity"].to_numpy() * (1 if dropped else -1), np.nan)

    closest = np.sort(np.concatenate([np.sort(distances(table))[:count] for table in signal_tables(version)]))[:count]
    limit = np.nanmax(closest, initial=-np.inf)
    drawn = draw(version, where(lambda signals: pa.chunked_array([distances(signals) <= limit])), count).get("", [])
    drawn = sorted(drawn, key=lambda example: example.signals["similarity"], reverse=not dropped)
    return [Pair(example, differences(example.before, twin_text(version, example) or "")) for example in drawn]


def differences(left: str, right: str) -> tuple[Marked, Marked]:
    """Both texts are masked first, because a mark inside a phone number would hide it from the mask.

    >>> differences("山不在高", "山不很高")[1]
    [('山不', False), ('很', True), ('高', False)]
    >>> differences("rose 15 pct", "rose 18 pct")[1]
    [('rose ', False), ('18 ', True), ('pct', False)]
    """
    a, b = (_PIECES.findall(excerpt(text, _COMPARED_CHARS)) for text in (left, right))
    sides: tuple[Marked, Marked] = [], []
    for kind, i, j, k, m in SequenceMatcher(None, a, b).get_opcodes():
        for side, text in zip(sides, (a[i:j], b[k:m]), strict=True):
            side.append((_shortened(text, _CONTEXT // 2 if kind == "equal" else _CONTEXT), kind != "equal"))
    return sides


def _shortened(pieces: list[str], ends: int) -> str:
    return "".join([*pieces[:ends], " … ", *pieces[-ends:]] if len(pieces) > 3 * ends else pieces)


def cuts(version: Version, count: int) -> list[Cut]:
    """The first passage cut from each of a few documents."""
    cut = where(lambda signals: signals["cut_passages"].is_valid())
    return [
        Cut(example, first["chars"], first["kept_in"], _in_place(example.before, first["start"], first["chars"]))
        for example in (draw(version, cut, count).get("", []) if version.counts.edited else [])
        for first in json.loads(example.signals["cut_passages"])[:1]
    ]


def _in_place(text: str, start: int, chars: int) -> Marked:
    """Cuts fall on sentence ends, so none parts something that is to be masked."""
    stop, shown = start + chars, 2 * _CONTEXT
    before = excerpt(text[:start], 2 * shown, max(start - shown, 0))
    passage = _shortened(_PIECES.findall(excerpt(text[:stop], 2 * chars, start).lstrip("…")), _CONTEXT)
    return [(before, False), (passage, True), (excerpt(text, shown, stop).lstrip("…") if text[stop:] else "", False)]
