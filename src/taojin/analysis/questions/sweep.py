"""What other values of a threshold would keep, from stored signals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from taojin.analysis.questions.answer import Answer, Block, Heading, Table
from taojin.engine.pool import Pool
from taojin.errors import TaojinError
from taojin.stages.base import CorpusStage
from taojin.stages.job import Job
from taojin.stages.params import load
from taojin.stages.pipeline import build, rebuild, recorded_parameters
from taojin.stages.section import flatten
from taojin.store.documents import joined
from taojin.store.folder import RunFolder
from taojin.store.run import Run
from taojin.store.shard import Shard, kept

_TEXTS_SHOWN = 3


@dataclass
class Outcome:
    value: Any
    passed: int | None
    """Documents that pass the stage, or None if only a rerun can tell."""
    gained: int = 0
    lost: int = 0
    gained_ids: list[str] = field(default_factory=list)
    lost_ids: list[str] = field(default_factory=list)


class Sweep(Answer):
    def __init__(self, run: Run, key: str, values: Sequence[Any], listed: int | None) -> None:
        self.runs, self.key, self._listed = [run], key, listed
        section = key.partition(".")[0]
        name = "ingest" if section in ("input", "sources") else section
        recorded = recorded_parameters(run.manifest.steps)
        varied = [load(recorded, {key: value}) for value in values]
        if not values or name not in run.stages:
            raise TaojinError(f"This run has no {name} stage to sweep." if values else "Give at least one value.")
        self._version = run.version(name)
        step = self._version.manifest.step
        self.current = dict(flatten(step.parameters)).get(key)
        self._shown: dict[str, Shard] = {}
        self.outcomes = [Outcome(value, None) for value in values]
        stages = zip(self.outcomes, (build(name, params) for params in varied), strict=True)
        self._decide([(outcome, stage) for outcome, stage in stages if stage.measures_as(rebuild(step))])

    def _shards(self) -> Iterator[Shard]:
        """As they stand just before the stage."""
        return (Shard(shard.folder, shard.index, shard.stages[:-1]) for shard in self._version.shards())

    def _decide(self, variants: list[tuple[Outcome, Any]]) -> None:
        if not variants:
            return
        if isinstance(variants[0][1], CorpusStage):
            with Pool() as pool:
                for outcome, stage in variants:
                    decided = stage.decide_all(Job(RunFolder.temporary(), pool), list(self._shards()))
                    for shard, verdicts in zip(self._shards(), decided, strict=True):
                        self._count(outcome, shard, shard.verdicts(self._version.stage), verdicts)
            return
        for shard in self._shards():
            before, signals = shard.verdicts(self._version.stage), variants[0][1].stored_signals(shard)
            for outcome, stage in variants:
                self._count(outcome, shard, before, stage.judge(shard, signals))

    def _count(self, outcome: Outcome, shard: Shard, before: pa.Table, after: pa.Table) -> None:
        was, passes = kept(before), kept(after)
        outcome.passed = (outcome.passed or 0) + int(passes.sum())
        outcome.gained += int((passes & ~was).sum())
        outcome.lost += int((was & ~passes).sum())
        for listed, changed in ((outcome.gained_ids, passes & ~was), (outcome.lost_ids, was & ~passes)):
            room = None if self._listed is None else self._listed - len(listed)
            if len(chosen := np.flatnonzero(changed)[:room]):
                rows = before["row"].take(chosen)
                ids = shard.lookup(shard.verdicts("ingest"), "id", rows).to_pylist()
                if len(listed) < _TEXTS_SHOWN:
                    for name, row in zip(ids[:_TEXTS_SHOWN], rows.to_pylist(), strict=False):
                        self._shown[name] = shard.only(np.array([row]))
                listed += ids

    def to_json(self) -> dict[str, Any]:
        columns = {name: [getattr(outcome, name) for outcome in self.outcomes] for name in vars(self.outcomes[0])}
        about = {"key": self.key, "current": self.current, "documents_in": self._version.counts.documents_in}
        return about | {"values": columns.pop("value"), "needs_rerun": [n is None for n in columns["passed"]]} | columns

    def blocks(self) -> Iterator[Block]:
        counts, stage = self._version.counts, self._version.stage
        yield f"{self.key} is {self.current}, and {counts.kept:,} of {counts.documents_in:,} documents pass {stage}."
        rows = [
            (str(o.value), "needs a rerun", None, None, None)
            if o.passed is None
            else (str(o.value), o.passed, f"{o.passed / (counts.documents_in or 1):.1%}", o.gained, o.lost)
            for o in self.outcomes
        ]
        yield Table(("value", "pass", "share", "would stay", "would go"), rows)
        if any(outcome.passed is None for outcome in self.outcomes):
            yield f"{self.key} changes what is measured, so stored signals cannot tell."
        sides = [
            (str(outcome.value), side, name)
            for outcome in self.outcomes
            for side, ids in (("stay", outcome.gained_ids), ("go", outcome.lost_ids))
            for name in ids[:_TEXTS_SHOWN]
        ]
        if sides:
            texts = {name: joined(self._shown[name].documents())[0].as_py() for *_, name in sides}
            yield Heading("Some that would change sides")
            yield Table(("at", "would", "id", "text"), [(*side, texts[side[2]]) for side in sides])
