"""What the decontaminate stage looked for and found, arranged for templates/leaks.html."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow.compute as pc

from taojin.analysis.cards import Card
from taojin.analysis.examples import Example, draw
from taojin.analysis.shards import counted, sampled, verdict_columns, with_drops
from taojin.analysis.wording import Phrase
from taojin.store.run import Run, Version
from taojin.store.shard import kept

_STAGE = "decontaminate"


class Checked(NamedTuple):
    """One test set."""

    name: str
    items: int
    generic: int
    unreadable: int
    leaked: int
    documents: int


class Leaks(NamedTuple):
    test_sets: list[Checked]
    examples: list[Card]


def leaks(run: Run, count: int, seed: int = 0) -> Leaks:
    if _STAGE not in run.stages:
        return Leaks([], [])
    version = run.version(_STAGE)
    return Leaks(checked(version), dropped(version, count, seed))


def warnings(run: Run) -> Iterator[Phrase]:
    contents = _contents(run.version(_STAGE)).values() if _STAGE in run.stages else []
    total = sum(contents, Counter[str]())
    if total["unreadable"] or total["generic"]:
        counts = {name: total[name] for name in ("unreadable", "generic")}
        yield Phrase("Test items not looked for: {unreadable:,} unreadable, and {generic:,} too short.", **counts)


def checked(version: Version) -> list[Checked]:
    """The test sets, those with most leaks first."""
    contents = _contents(version)
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for shard in counted(version) if version.counts.dropped else ():
        gone = ~kept(verdict_columns(shard, _STAGE, ["reason"]))
        for row in shard.measured(_STAGE, "test_set", "test_item").filter(gone).to_pylist():
            found[row["test_set"]][row["test_item"]] += 1
    rows = [
        Checked(name, counts["items"], counts["generic"], counts["unreadable"], len(found[name]), found[name].total())
        for name, counts in contents.items()
    ]
    return sorted(rows, key=lambda row: (-row.documents, -row.unreadable))


def dropped(version: Version, count: int, seed: int = 0) -> list[Card]:
    drawn = draw(with_drops(version, count), lambda signals: signals["reason"].is_valid(), count, seed=seed)
    return list(map(_card, drawn))


def near_misses(version: Version, count: int) -> list[Card]:
    drawn = draw(sampled(version), lambda signals: pc.and_(kept(signals), signals["test_set"].is_valid()), count)
    return list(map(_card, drawn))


def _card(example: Example) -> Card:
    signals = example.signals
    note = f"overlap {signals['test_overlap']:.2f} with item {signals['test_item']} of {signals['test_set']}"
    start = len(example.before.encode()[: signals["_test_byte"]].decode())
    texts = [(example.before, start), (signals["_test_question"], 0)]
    return Card(example.id, example.source, example.line, note, texts)


def _contents(version: Version) -> dict[str, Counter[str]]:
    """A shard's first document carries what the test sets hold."""
    firsts = (shard.measured(_STAGE, "_test_sets")[0][:1].to_pylist() for shard in counted(version))
    stored = next((first[0] for first in firsts if first), None)
    return {name: Counter(counts) for name, counts in json.loads(stored or "{}").items()}
