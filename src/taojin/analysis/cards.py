"""Examples and reasons, arranged for templates/parts.html."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from taojin.analysis.examples import Example, Grouping, by_reason, draw, texts_by_id, where
from taojin.errors import TaojinError
from taojin.stages.dedup.earlier import earlier_folder
from taojin.stages.pipeline import rebuild
from taojin.store.manifest import Step
from taojin.store.run import Version

_LEAD_IN = 40  # characters shown before the place of interest
_PLACEHOLDER = re.compile("<[A-Z_]+>")


class Reason(NamedTuple):
    stage: str
    name: str
    meaning: str
    count: int  # type: ignore[assignment]


class Card(NamedTuple):
    id: str
    source: str
    line: int
    note: str
    texts: list[tuple[str, int]]
    """Shown side by side, each from the given position."""


def reasons(steps: Iterable[Step]) -> list[Reason]:
    rows = []
    for step in steps:
        stage = rebuild(step)
        meanings = {
            limit.rule: f"{limit.description} {'Below' if limit.is_minimum else 'Above'} {limit.bound:g}."
            for limit in stage.limits()
        } | stage.reasons
        counts = step.counts.dropped + step.counts.unreadable
        rows += [Reason(step.stage, name, meanings[name], count) for name, count in counts.most_common()]
    return rows


def dropped(version: Version, count: int, seed: int = 0) -> dict[str, list[Card]]:
    """By reason, the commonest first."""
    if version.counts.kept == version.counts.documents_in or not count:
        return {}
    drawn = draw(version, by_reason, count, seed)
    ranked = (version.counts.dropped + version.counts.unreadable).most_common()
    return {reason: [_dropped_card(version, example) for example in drawn[reason]] for reason, _ in ranked}


def _dropped_card(version: Version, example: Example) -> Card:
    signals = example.signals
    if twin := signals.get("duplicate_of"):
        run = f" of {signals['duplicate_run']}" if signals.get("duplicate_run") else ""
        texts = [(text, 0) for text in (example.before, twin_text(version, example)) if text is not None]
        return _card(example, f"similarity {signals['value']:.3g} with {twin}{run}", *texts)
    note = "" if signals["value"] is None else f"value {signals['value']:.4g}, limit {signals['limit']:g}"
    return _card(
        example, f"{note}, language {signals['language']}" if "language" in signals else note, (example.before, 0)
    )


def kept(version: Version, count: int, seed: int = 0) -> list[Card]:
    drawn = draw(version, where(lambda signals: signals["reason"].is_null()), count, seed)
    return [_card(example, "", (example.after, 0)) for example in drawn.get("", [])]


def edits(version: Version, grouping: Grouping, count: int) -> list[Card]:
    """Before and after, from just ahead of the first change."""
    cards = []
    for example in draw(version, grouping, count).get("", []):
        start = max(_first_change(example) - _LEAD_IN, 0)
        cards.append(_card(example, "", (example.before, start), (example.after, start)))
    return cards


def masked(version: Version, count: int) -> list[Card]:
    """After only, around the first placeholder."""
    cards = []
    for example in draw(version, where(lambda signals: signals["_edited"]), count).get("", []):
        place = _PLACEHOLDER.search(example.after, max(_first_change(example) - 1, 0))
        start = max(place.start() - _LEAD_IN, 0) if place else 0
        cards.append(_card(example, "" if place else "masked in another field", (example.after, start)))
    return cards


def _first_change(example: Example) -> int:
    pairs = zip(example.before, example.after, strict=False)
    return next((at for at, (old, new) in enumerate(pairs) if old != new), len(example.after))


def twin_text(version: Version, example: Example) -> str | None:
    """The text of the document that dedup found nearest, or None if that is in an earlier run which has moved."""
    twin, run = example.signals["_nearest"], example.signals.get("_nearest_run")
    try:
        return texts_by_id(Version(earlier_folder(run), "dedup") if run else version, [twin]).get(twin)
    except TaojinError:
        return None


def _card(example: Example, note: str, *texts: tuple[str, int]) -> Card:
    return Card(example.id, example.source, example.line, note, list(texts))
