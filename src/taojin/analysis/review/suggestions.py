"""New values for limits. One is suggested only if the labels show that most of what it moves should move."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from taojin.analysis.review.estimates import effective_size, interval
from taojin.analysis.review.matching import Matches
from taojin.analysis.review.population import KEPT, Population, asked_of, question_about
from taojin.analysis.review.thresholds import Threshold, among
from taojin.errors import TaojinError
from taojin.stages.params import load
from taojin.stages.pipeline import recorded_parameters
from taojin.stages.verdicts import breaks
from taojin.text.compiled import Array

TAIL = 0.01  # stricter than the intervals, because many values of many limits are tried
FEWEST_LABELS = math.ceil(math.log(TAIL, 0.5))


class Suggestion(NamedTuple):
    key: str
    current: float
    value: float
    effect: str
    """`keep` or `drop`: what would become of the documents between the two values."""
    documents: int
    labels: int
    agree: float
    """The estimated share of those documents that people want moved."""
    at_least: float


class _Trial(NamedTuple):
    threshold: Threshold
    value: float
    rows: Array
    """The labelled records that it would move, once for each draw."""
    weights: Array
    outcomes: Array

    def only(self, chosen: Array) -> _Trial:
        return self._replace(rows=self.rows[chosen], weights=self.weights[chosen], outcomes=self.outcomes[chosen])

    def labels(self) -> int:
        return len(np.unique(self.rows))

    def share(self) -> float:
        return float(np.average(self.outcomes, weights=self.weights))

    def at_least(self, documents: int = 0) -> float:
        if self.labels() < FEWEST_LABELS:
            return 0
        return interval(self.share(), min(effective_size(self.weights, documents), self.labels()), TAIL)[0]

    def gain(self) -> float:
        return round(float(self.weights @ (2 * self.outcomes - 1)), 6)


def suggest(population: Population, matches: Matches) -> list[Suggestion]:
    trials = [trial for threshold in population.thresholds if threshold.key for trial in _trials(threshold, matches)]
    trials.sort(key=lambda trial: (-trial.gain(), abs(trial.value - trial.threshold.limit.bound)))
    moved = np.zeros(len(trials), int)
    for shard in population.version.shards() if trials else ():
        table = population.records(shard)
        movable = {threshold: _movable(threshold, table) for threshold in {trial.threshold for trial in trials}}
        moved += [_moved(trial.threshold, trial.value, movable[trial.threshold]).sum() for trial in trials]
    recorded, best = recorded_parameters(population.version.steps), dict[str, Suggestion]()
    settled = np.zeros(len(matches.records), bool)
    for trial, documents in zip(trials, moved.tolist(), strict=True):
        key, limit, low = str(trial.threshold.key), trial.threshold.limit, trial.at_least(documents)
        # Signals go together, so the same mistakes speak for several limits. They count only for the best.
        if key in best or min(low, trial.only(~settled[trial.rows]).at_least()) <= 0.5:
            continue
        try:
            load(recorded, {key: trial.value})
        except TaojinError:  # beyond the parameter's range
            continue
        settled[trial.rows] = True
        effect = "keep" if (trial.value < limit.bound) == limit.is_minimum else "drop"
        best[key] = Suggestion(key, limit.bound, trial.value, effect, documents, trial.labels(), trial.share(), low)
    return list(best.values())


def _trials(threshold: Threshold, matches: Matches) -> Iterator[_Trial]:
    draws = [
        (matches.rows[draw.subject, stratum], weight, evidence.wrong[draw.subject])
        for stratum, evidence in matches.evidence.items()
        if stratum.question == question_about(threshold.stage) and evidence.draws
        for draw, weight in zip(evidence.draws, evidence.weights(), strict=True)
    ]
    if not draws:
        return
    rows, weights, outcomes = map(np.array, zip(*draws, strict=True))
    values = _movable(threshold, matches.records)[rows]
    for value in _round_values(values[(outcomes > 0.5) & np.isfinite(values)], threshold):
        trial = _Trial(threshold, value, rows, weights, outcomes).only(_moved(threshold, value, values))
        if trial.at_least() > 0.5:
            yield trial


def _movable(threshold: Threshold, table: pa.Table) -> Array:
    """The signal of each record that stayed or that this very limit dropped, and otherwise NaN."""
    values = threshold.values(table)
    same_limit = np.isclose(table["limit"].to_numpy(), threshold.limit.bound)
    dropped = among(table["stage"], threshold.stage) & same_limit & np.isclose(table["value"].to_numpy(), values)
    asked = asked_of(table)[question_about(threshold.stage)]
    stayed = among(table["status"], KEPT) & ~breaks(threshold.limit, values)
    return np.where(asked & (dropped | stayed), values, np.nan)


def _moved(threshold: Threshold, value: float, values: Array) -> Array:
    return breaks(threshold.limit, values) != breaks(threshold.limit._replace(bound=value), values)


def _round_values(values: Array, threshold: Threshold) -> list[float]:
    """The numbers of two significant figures at and beside each value."""
    found: set[float] = set()
    is_count = isinstance(threshold.limit.bound, int)
    for value in values.tolist():
        places = 1 - math.floor(math.log10(abs(value) or abs(threshold.limit.bound) or 1))
        places = min(places, 0) if is_count else places
        found.update(round(value + step * 10.0**-places, places) for step in (-1, 0, 1))
    return sorted(int(value) if is_count else value for value in found)


def as_yaml(suggestions: list[Suggestion]) -> str:
    """
    >>> print(as_yaml([Suggestion("rules.prose.min_chars", 20, 12, "keep", 90, 9, 1.0, 0.6)]))
    rules:
      prose:
        min_chars: 12  # was 20
    """
    lines, written = [], set()
    for suggestion in sorted(suggestions):
        *sections, name = suggestion.key.split(".", 3 if suggestion.key.startswith("sources.") else -1)
        for depth, section in enumerate(sections):
            if (path := tuple(sections[: depth + 1])) not in written:
                written.add(path)
                lines.append(f"{'  ' * depth}{section}:")
        lines.append(f"{'  ' * len(sections)}{name}: {suggestion.value}  # was {suggestion.current}")
    return "\n".join(lines)
