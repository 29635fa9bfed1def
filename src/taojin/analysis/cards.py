"""Examples and reasons, arranged for templates/parts.html."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.examples import Example, by_value, draw, draw_groups, texts_by_id
from taojin.analysis.shards import counted, sampled, with_drops, with_examples
from taojin.analysis.signals import sums_in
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
        if step.counts.kept == step.counts.documents_in:
            continue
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
    drawn = draw_groups(with_drops(version, count), lambda signals: by_value(signals["reason"]), count, seed)
    twins = twin_texts(version, [one for own in drawn.values() for one in own if one.signals.get("duplicate_of")])
    ranked = (version.counts.dropped + version.counts.unreadable).most_common()
    return {name: [_dropped_card(one, twins.get(one.id)) for one in drawn[name]] for name, _ in ranked if name in drawn}


def _dropped_card(example: Example, twin_text: str | None) -> Card:
    signals = example.signals
    if twin := signals.get("duplicate_of"):
        twin = " / ".join(filter(None, (signals.get("duplicate_run"), twin)))
        texts = [(text, 0) for text in (example.before, twin_text) if text is not None]
        return _card(example, Phrase("similarity {value:.3g} with {twin}", value=signals["value"], twin=twin), *texts)
    note: str | Phrase = ""
    if signals["value"] is not None:
        kind = signals.get("language") or signals.get("harm_category") or ""
        note = Phrase(
            "value {value:.4g}, limit {limit:g} {kind}", value=signals["value"], limit=signals["limit"], kind=kind
        )
    return _card(example, note, (example.before, 0))


def kept(version: Version, count: int, seed: int = 0) -> list[Card]:
    drawn = draw(sampled(version), lambda signals: signals["reason"].is_null(), count, seed=seed)
    return [_card(example, "", (example.after, 0)) for example in drawn]


def edits(version: Version, prefix: str, totals: Counter[str], count: int) -> dict[str, list[Card]]:
    """Kept documents for each kind of edit. `totals` is what `sum_signals` gives for `prefix`."""

    def by_kind(signals: pa.Table) -> dict[str, pa.ChunkedArray]:
        return {kind: pc.and_(signals["reason"].is_null(), signals[prefix + kind].cast(pa.bool_())) for kind in totals}

    drawn = draw_groups(with_examples(version, totals, count, partial(sums_in, prefix=prefix)), by_kind, count)
    return {kind: list(map(_edit_card, drawn[kind])) for kind, _ in totals.most_common() if kind in drawn}


def _edit_card(example: Example) -> Card:
    """Before and after, from just ahead of the first change."""
    start = max(_first_change(example) - _LEAD_IN, 0)
    return _card(example, "", (example.before, start), (example.after, start))


def masked(version: Version, count: int) -> list[Card]:
    """After only, around the first placeholder."""
    cards = []
    for example in draw(sampled(version), lambda signals: signals["_edited"], count):
        place = _PLACEHOLDER.search(example.after, max(_first_change(example) - 1, 0))
        start = max(place.start() - _LEAD_IN, 0) if place else 0
        cards.append(_card(example, "" if place else "masked in another field", (example.after, start)))
    return cards


def _first_change(example: Example) -> int:
    pairs = zip(example.before, example.after, strict=False)
    return next((at for at, (old, new) in enumerate(pairs) if old != new), len(example.after))


def twin_texts(version: Version, examples: list[Example]) -> dict[str, str]:
    """By each example's id, the text that dedup found nearest to it, if that is in the shards counted."""
    texts: dict[str, str] = {}
    for run in {example.signals["_nearest_run"] for example in examples}:
        twins = {one.id: one.signals["_nearest"] for one in examples if one.signals["_nearest_run"] == run}
        with contextlib.suppress(TaojinError):  # an earlier run may have moved
            home = Version(earlier_folder(run), "dedup") if run else version
            found = texts_by_id(home, twins.values(), counted(home))
            texts |= {name: found[twin] for name, twin in twins.items() if twin in found}
    return texts


def _card(example: Example, note: str | Phrase, *texts: tuple[str, int]) -> Card:
    return Card(example.id, example.source, example.line, note, list(texts))
