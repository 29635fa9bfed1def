"""Two or more runs side by side."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from taojin.analysis.metrics import metrics
from taojin.analysis.questions.answer import Answer, Block, Heading, Table
from taojin.analysis.questions.drift import drift
from taojin.analysis.questions.records import NOT_THERE, Difference, OnlyIn, Place, only_in, paired
from taojin.errors import TaojinError
from taojin.stages.section import flatten
from taojin.store.documents import joined
from taojin.store.run import Run
from taojin.store.shard import Shard

_ROWS_SHOWN = 8


class Comparison(Answer):
    """Each later run is set against the first."""

    def __init__(self, runs: Mapping[str, Run]) -> None:
        if len(runs) < 2:
            raise TaojinError("Give at least two runs to compare.")
        self.names, self.runs = list(runs), list(runs.values())
        self.same_input = len({_input(run) for run in self.runs}) == 1

    @cached_property
    def differences(self) -> list[Difference]:
        """One for each later run."""
        return [Difference(self.runs[0], other) for other in self.runs[1:]]

    def only_in(self, keeper: int = 0, other: int = 1) -> Iterator[pa.Table]:
        """In parts, the `id` of every document that one run kept, and `why` the other did not. Runs count from 0."""
        return (only_in(*pair).select(["id", "why"]) for pair in paired(self.runs[keeper], self.runs[other]))

    def example(self) -> str:
        """The id of a record of the second run: if there is one, one that only the first kept."""
        places = [place for why, place in self.differences[0].only[0].examples.items() if why != NOT_THERE]
        return min(places).id if places else next(self.runs[1].tables("ledger", "id"))[0][0].as_py()

    def changed_parameters(self) -> dict[str, list[Any]]:
        """Of the stages that all the runs have."""
        shared = set.intersection(*({step.stage for step in run.manifest.steps} for run in self.runs))
        steps = [[step for step in run.manifest.steps if step.stage in shared] for run in self.runs]
        return _differing([dict(item for step in own for item in flatten(step.parameters)) for own in steps])

    def changed_code(self) -> list[str]:
        prints = [
            {s.stage: s.fingerprint.model_dump(exclude={"files"}) for s in run.manifest.steps} for run in self.runs
        ]
        return [stage for stage, found in _differing(prints).items() if None not in found]

    def funnels(self) -> dict[str, list[int | None]]:
        passed = [{step.stage: step.counts.kept for step in run.manifest.steps} for run in self.runs]
        longest = max(passed, key=len)
        return {stage: [own.get(stage) for own in passed] for stage in (*longest, *(s for own in passed for s in own))}

    def to_json(self) -> dict[str, Any]:
        pairs = [
            _side("a", found.only[0]) | _side("b", found.only[1]) | {"other_text": found.other_text}
            for found in self.differences
        ]
        return pairs[0] | {
            "runs": self.names,
            "same_input": self.same_input,
            "against_first": pairs,
            "changed_parameters": self.changed_parameters(),
            "changed_code": self.changed_code(),
            "funnels": self.funnels(),
            "metrics": list(map(metrics, self.runs)),
            "drift": drift(self.runs),
        }

    def blocks(self) -> Iterator[Block]:
        if not self.same_input:
            yield "WARNING: these runs read different raw data, so the differences are not due to the settings alone."
        yield Heading("Settings")
        changed = [(key, *map(json.dumps, values)) for key, values in self.changed_parameters().items()]
        yield Table(("parameter", *self.names), changed) if changed else "The parameters are the same."
        if stages := self.changed_code():
            yield f"The code, libraries or models differ in: {', '.join(stages)}."
        yield Heading("Documents that pass each stage")
        yield Table(("stage", *self.names), [(stage, *counts) for stage, counts in self.funnels().items()])
        yield Heading("Metrics that differ")
        differing = _differing([dict(flatten(metrics(run))) for run in self.runs])
        yield Table(("metric", *self.names), [(key, *row) for key, row in differing.items()]) if differing else "None."
        yield from self._documents() if self.same_input else self._drift()

    def _documents(self) -> Iterator[Block]:
        for at, found in enumerate(self.differences, 1):
            for only, keeper, other in ((found.only[0], 0, at), (found.only[1], at, 0)):
                yield Heading(f"Kept by {self.names[keeper]} and not by {self.names[other]}: {only.reasons.total():,}")
                rows = [
                    (why, count, only.examples[why].id, _text(self.runs[keeper], only.examples[why]))
                    for why, count in only.by_reason().items()
                ]
                if rows:
                    yield Table(("why not", "documents", "for example", ""), rows)
            if found.other_text:
                yield Heading(f"Kept by {self.names[0]} and {self.names[at]} with different text: {found.other_text:,}")

    def _drift(self) -> Iterator[Block]:
        found = drift(self.runs)
        yield Heading("Drift")
        signals = found.pop("signals")
        for name, shares in found.items():
            moved = sorted(shares.items(), key=lambda item: min(item[1]) - max(item[1]))[:_ROWS_SHOWN]
            yield Table((name, *self.names), [(key, *(f"{share:.1%}" for share in row)) for key, row in moved])
        shown = dict.fromkeys([*(name for name in signals if name == "input_chars"), *list(signals)[:_ROWS_SHOWN]])
        rows = [(name, *signals[name]["medians"], signals[name]["distance"]) for name in shown]
        yield Table(("median of", *self.names, "KS distance"), rows)


def _input(run: Run) -> str:
    """What was read. The files' names do not count, but a sample does."""
    ingest = run.manifest.steps[0]
    sample = ingest.parameters["input"]["sample"]
    return json.dumps(
        [sorted(ingest.fingerprint.files.values()), sample and (sample, ingest.parameters["input"]["seed"])]
    )


def _differing(values: list[dict[str, Any]]) -> dict[str, list[Any]]:
    rows = {key: [own.get(key) for own in values] for each in values for key in each}
    return {key: row for key, row in rows.items() if any(value != row[0] for value in row)}


def _side(name: str, only: OnlyIn) -> dict[str, Any]:
    key = f"only_in_{name}"
    return {key: only.reasons.total(), f"{key}_by_reason": only.by_reason(), f"{key}_ids": [p.id for p in only.first]}


def _text(run: Run, place: Place) -> str:
    return joined(Shard(run.folder, place.shard, run.stages, np.array([place.row])).documents())[0].as_py()
