"""The pairs nearest dedup's threshold and the passages that it cut, arranged for templates/duplicates.html."""

import json
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.cards import Card, twin_text
from taojin.analysis.examples import Example, draw, where
from taojin.analysis.signals import signal_tables
from taojin.store.run import Version
from taojin.text.compiled import Array
from taojin.text.excerpt import excerpt

_COMPARED_CHARS = 3000
_CONTEXT = 30

Marked = list[tuple[str, bool]]
"""Stretches of a masked text, each with whether the other text lacks it."""


class Pair(NamedTuple):
    example: Example
    sides: tuple[Marked, Marked]


def nearest_threshold(version: Version, dropped: bool, count: int) -> list[Pair]:
    """The least similar near copies that went, or the most similar documents that both stayed."""

    def distances(signals: pa.Table) -> Array:
        reason = signals["reason"]
        chosen = pc.equal(reason, "near_duplicate").fill_null(False) if dropped else reason.is_null()
        return np.where(chosen.to_numpy(), signals["similarity"].to_numpy() * (1 if dropped else -1), np.nan)

    closest = np.sort(np.concatenate([np.sort(distances(table))[:count] for table in signal_tables(version)]))[:count]
    limit = np.nanmax(closest, initial=-np.inf)
    drawn = draw(version, where(lambda signals: pa.chunked_array([distances(signals) <= limit])), count).get("", [])
    return [Pair(example, differences(example.before, twin_text(version, example) or "")) for example in drawn]


def differences(left: str, right: str) -> tuple[Marked, Marked]:
    """Both texts are masked first, because a mark inside a phone number would hide it from the mask.

    >>> differences("山不在高", "山不很高")[1]
    [('山不', False), ('很', True), ('高', False)]
    """
    left, right = excerpt(left, _COMPARED_CHARS), excerpt(right, _COMPARED_CHARS)
    sides: tuple[Marked, Marked] = [], []
    for kind, i, j, k, m in SequenceMatcher(None, left, right).get_opcodes():
        for side, text in zip(sides, (left[i:j], right[k:m]), strict=True):
            is_long = kind == "equal" and len(text) > 3 * _CONTEXT
            side.append((f"{text[:_CONTEXT]} … {text[-_CONTEXT:]}" if is_long else text, kind != "equal"))
    return sides


def cuts(version: Version, count: int) -> list[Card]:
    """The first passage cut from each of a few documents."""
    cut = where(lambda signals: signals["cut_passages"].is_valid())
    return [
        Card(example.id, example.source, example.line, note, [(example.before, first["start"])])
        for example in (draw(version, cut, count).get("", []) if version.counts.edited else [])
        for first in json.loads(example.signals["cut_passages"])[:1]
        for note in [f"{first['chars']:,} characters, kept in {first['kept_in']}"]
    ]
