"""The pairs nearest dedup's threshold and the passages that it cut, arranged for templates/duplicates.html."""

import json
from typing import NamedTuple

import pyarrow.compute as pc

from taojin.analysis.cards import twin_texts
from taojin.analysis.differences import edit_spans, words
from taojin.analysis.examples import Example, draw
from taojin.analysis.shards import sampled, with_drops
from taojin.store.run import Version
from taojin.text.excerpt import excerpt

_COMPARED_CHARS = 2900
_CONTEXT = 30

type Marked = list[tuple[str, bool]]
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


def narrowly_dropped(version: Version, count: int) -> list[Pair]:
    """The least similar near copies that went."""
    drawn = draw(
        with_drops(version, count),
        lambda signals: pc.equal(signals["reason"], "near_duplicate"),
        count,
        rank=lambda signals: signals["similarity"].to_numpy(),
    )
    return _pairs(version, drawn)


def near_misses(version: Version, count: int) -> list[Pair]:
    """The most similar documents that both stayed."""
    drawn = draw(
        sampled(version),
        lambda signals: pc.and_(signals["reason"].is_null(), signals["similarity"].is_valid()),
        count,
        rank=lambda signals: -signals["similarity"].to_numpy(),
    )
    return _pairs(version, drawn)


def _pairs(version: Version, examples: list[Example]) -> list[Pair]:
    twins = twin_texts(version, examples)
    return [Pair(one, _side_by_side(one.before, twins[one.id])) for one in examples if one.id in twins]


def _side_by_side(left: str, right: str) -> tuple[Marked, Marked]:
    """
    >>> _side_by_side("山不在高", "山不很高")[1]
    [('山不', False), ('很', True), ('高', False)]
    """
    left, right = (excerpt(text, _COMPARED_CHARS) for text in (left, right))
    sides: tuple[Marked, Marked] = [], []
    at = 0
    for start, stop, inserted in [*edit_spans(left, right, words), (len(left), len(left), "")]:
        for side, own in zip(sides, (left[start:stop], inserted), strict=True):
            stretches = (_shortened(left[at:start], _CONTEXT // 2), False), (_shortened(own, _CONTEXT), True)
            side.extend(stretch for stretch in stretches if stretch[0])
        at = stop
    return sides


def _shortened(text: str, ends: int) -> str:
    pieces = words(text)
    return "".join([*pieces[:ends], " … ", *pieces[-ends:]]) if len(pieces) > 3 * ends else text


def cuts(version: Version, count: int) -> list[Cut]:
    """The first passage cut from each of a few documents."""
    shards = sampled(version) if version.counts.edited else []
    return [
        Cut(example, first["chars"], first["kept_in"], _in_place(example.before, first["start"], first["chars"]))
        for example in draw(shards, lambda signals: signals["cut_passages"].is_valid(), count)
        for first in json.loads(example.signals["cut_passages"])[:1]
    ]


def _in_place(text: str, start: int, chars: int) -> Marked:
    """Cuts fall on sentence ends, so none parts something that is to be masked."""
    stop, shown = start + chars, 2 * _CONTEXT
    before = excerpt(text[:start], 2 * shown, max(start - shown, 0))
    passage = _shortened(excerpt(text[:stop], 2 * chars, start).lstrip("…"), _CONTEXT)
    return [(before, False), (passage, True), (excerpt(text, shown, stop).lstrip("…") if text[stop:] else "", False)]
