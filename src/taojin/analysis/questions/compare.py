"""Two or more runs side by side."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.examples import texts_by_id
from taojin.analysis.metrics import metrics
from taojin.analysis.questions.answer import Answer, Heading, Table
from taojin.analysis.questions.drift import drift
from taojin.errors import TaojinError
from taojin.stages.section import flatten
from taojin.store.parquet import column
from taojin.store.run import Run
from taojin.store.shard import tally
from taojin.text.hashes import hash_strings

_NOT_THERE = "not in its input"
_ROWS_SHOWN = 8
_IDS_LISTED = 100


@dataclass
class OnlyIn:
    """The documents that one run kept and another did not."""

    ids: pa.Array
    reasons: pa.Array
    """Why the other run did not."""

    def by_reason(self) -> dict[str, int]:
        return dict(tally(self.reasons).most_common())


class Comparison(Answer):
    """Each later run is set against the first."""

    def __init__(self, runs: Mapping[str, Run]) -> None:
        if len(runs) < 2:
            raise TaojinError("Give at least two runs to compare.")
        self.names, self.runs = list(runs), list(runs.values())
        self.same_input = len({_input(run) for run in self.runs}) == 1
        fates = [_fates(run) for run in self.runs]
        self.only = [(_only_in(fates[0], other), _only_in(other, fates[0])) for other in fates[1:]]
        """Per later run: what only the first kept, and what only it kept."""

    @cached_property
    def other_text(self) -> list[int]:
        """Per later run, the documents that both kept but with different text."""
        (first_ids, first_texts), *others = map(_text_hashes, self.runs)
        matches = (np.intersect1d(first_ids, ids, return_indices=True)[1:] for ids, _ in others)
        return [int((first_texts[a] != texts[b]).sum()) for (a, b), (_, texts) in zip(matches, others, strict=True)]

    def example(self) -> str:
        """The id of a record of the second run: if there is one, one that only the first kept."""
        only = self.only[0][0]
        ids = only.ids.filter(pc.not_equal(only.reasons, _NOT_THERE))
        return (ids if len(ids) else next(self.runs[1].tables("ledger", "id"))[0])[0].as_py()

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
            {
                "only_in_a": len(a.ids),
                "only_in_b": len(b.ids),
                "only_in_a_by_reason": a.by_reason(),
                "only_in_b_by_reason": b.by_reason(),
                "only_in_a_ids": a.ids[:_IDS_LISTED].to_pylist(),
                "only_in_b_ids": b.ids[:_IDS_LISTED].to_pylist(),
                "other_text": other_text,
            }
            for (a, b), other_text in zip(self.only, self.other_text, strict=True)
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

    def blocks(self) -> Iterator[Any]:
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

    def _documents(self) -> Iterator[Any]:
        for at, (pair, other_text) in enumerate(zip(self.only, self.other_text, strict=True), 1):
            for only, keeper, other in ((pair[0], 0, at), (pair[1], at, 0)):
                yield Heading(f"Kept by {self.names[keeper]} and not by {self.names[other]}: {len(only.ids):,}")
                firsts = {why: only.ids[pc.index(only.reasons, why).as_py()].as_py() for why in only.by_reason()}
                if firsts:
                    run = self.runs[keeper]
                    texts = texts_by_id(run.version(run.stages[-1]), firsts.values())
                    rows = [(why, n, firsts[why], texts[firsts[why]]) for why, n in only.by_reason().items()]
                    yield Table(("why not", "documents", "for example", ""), rows)
            if other_text:
                yield Heading(f"Kept by {self.names[0]} and {self.names[at]} with different text: {other_text:,}")

    def _drift(self) -> Iterator[Any]:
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


def _fates(run: Run) -> tuple[pa.Array, pa.Array]:
    """Every id, and `stage: reason` or null."""
    ledger = pa.concat_tables(run.tables("ledger", "id", "stage", "reason"))
    return column(ledger, "id"), pc.binary_join_element_wise(column(ledger, "stage"), column(ledger, "reason"), ": ")


def _only_in(keeper: tuple[pa.Array, pa.Array], other: tuple[pa.Array, pa.Array]) -> OnlyIn:
    ids = keeper[0].filter(keeper[1].is_null())
    there = pc.index_in(ids, other[0])
    reasons = pc.if_else(there.is_null(), _NOT_THERE, other[1].take(there))
    return OnlyIn(ids.filter(reasons.is_valid()), reasons.drop_null())


def _text_hashes(run: Run) -> tuple[Any, Any]:
    parts = [[hash_strings(column(t, name)) for name in ("id", "text")] for t in run.tables("corpus", "id", "text")]
    ids, texts = map(np.concatenate, zip(*parts, strict=True))
    return ids, texts
