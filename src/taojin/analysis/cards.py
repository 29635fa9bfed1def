"""Examples and reasons, arranged for templates/parts.html."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from taojin.analysis.examples import Example, Grouping, by_reason, draw, texts_by_id, where
from taojin.analysis.wording import Phrase
from taojin.errors import TaojinError
from taojin.stages.dedup.earlier import earlier_folder
from taojin.stages.pipeline import rebuild
from taojin.stages.section import Limit
from taojin.store.manifest import Step
from taojin.store.run import Version

_LEAD_IN = 40  # characters shown before the place of interest
_PLACEHOLDER = re.compile("<[A-Z_]+>")


class Reason(NamedTuple):
    stage: str
    name: str
    meaning: list[Phrase]
    count: int  # type: ignore[assignment]


class Card(NamedTuple):
    id: str
    source: str
    line: int
    note: str | Phrase
    texts: list[tuple[str, int]]
    """Shown side by side, each from the given position."""


def reasons(steps: Iterable[Step]) -> list[Reason]:
    rows = []
    for step in steps:
        stage = rebuild(step)
        # The general limits come last, so that theirs is the bound shown unless only a named source has the rule.
        limits = {
            limit.rule: limit for source in (*stage.by_source, None) for limit in stage.for_source(source).limits()
        }
        for name, count in (step.counts.dropped + step.counts.unreadable).most_common():
            meaning = [Phrase(stage.reasons[name])] if name in stage.reasons else _meaning(limits[name])
            rows.append(Reason(step.stage, name, meaning, count))
    return rows


def _meaning(limit: Limit) -> list[Phrase]:
    below, above = Phrase("Below {bound:g}.", bound=limit.bound), Phrase("Above {bound:g}.", bound=limit.bound)
    return [Phrase(limit.description), below if limit.is_minimum else above]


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
        twin = " / ".join(filter(None, (signals.get("duplicate_run"), twin)))
        texts = [(text, 0) for text in (example.before, twin_text(version, example)) if text is not None]
        return _card(example, Phrase("similarity {value:.3g} with {twin}", value=signals["value"], twin=twin), *texts)
    note: str | Phrase = ""
    if signals["value"] is not None:
        kind = signals.get("language") or signals.get("harm_category") or ""
        note = Phrase(
            "value {value:.4g}, limit {limit:g} {kind}", value=signals["value"], limit=signals["limit"], kind=kind
        )
    return _card(example, note, (example.before, 0))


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


def _card(example: Example, note: str | Phrase, *texts: tuple[str, int]) -> Card:
    return Card(example.id, example.source, example.line, note, list(texts))
