"""Error rates from weighted labels.

Each sample alone estimates any total without bias, whichever variant it was drawn from (Horvitz and Thompson).
Samples are pooled within each stratum of the run in question, whose sizes are known. The interval is Clopper and
Pearson's at the effective sample size (Korn and Graubard), widened by the records for which no label speaks.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from taojin.analysis.review.labels import Labels, Subject
from taojin.text.compiled import Array

TAIL = 0.025


class Weighted(NamedTuple):
    """One labelled draw, and the number of records that it stands for in its sample."""

    sample: str
    subject: Subject
    weight: float


@dataclass
class Evidence:
    """What is known of one stratum."""

    size: int
    draws: list[Weighted] = field(default_factory=list)
    wrong: dict[Subject, float] = field(default_factory=dict)
    """The share of people who disagree with the run."""
    copies: Counter[Subject] = field(default_factory=Counter)
    """How many of its records each label covers."""

    def weights(self) -> Array:
        """Each sample counts by its effective size, and less where it reached only part of the stratum."""
        weights, samples = np.array([d.weight for d in self.draws]), np.array([d.sample for d in self.draws])
        shares = {}
        for sample in np.unique(samples):
            own = weights[samples == sample]
            shares[sample] = effective_size(own, self.size) * min(own.sum() / self.size, 1) ** 2
        return weights * [shares[sample] for sample in samples] / sum(shares.values())

    def outcomes(self) -> Array:
        return np.array([self.wrong[draw.subject] for draw in self.draws])


class Rate(NamedTuple):
    documents: int
    labels: int
    rate: float | None
    low: float
    high: float


def weighted_draws(labels: Labels) -> Iterator[Weighted]:
    """Where a sample is unfinished, the draws that were marked in it stand for the unmarked of their stratum."""
    for sample in labels.samples.values():
        strata = defaultdict(list)
        for draw in sample.draws:
            strata[draw.question, draw.stratum].append(((draw.question, draw.key), draw.probability))
        for draws in strata.values():
            origins = [{label.sample for label in labels.standing.get(subject, {}).values()} for subject, _ in draws]
            here, unmarked = sum(sample.id in found for found in origins), origins.count(set())
            for (subject, probability), found in zip(draws, origins, strict=True):
                if found:
                    yield Weighted(sample.id, subject, (1 + unmarked / here if sample.id in found else 1) / probability)


def effective_size(weights: Array, size: float) -> float:
    """Kish's, as if the records that the weights leave unexplained were one more draw."""
    return float(max(weights.sum(), size) ** 2 / ((weights**2).sum() + max(size - weights.sum(), 0) ** 2))


def interval(rate: float, trials: float, tail: float = TAIL) -> tuple[float, float]:
    """
    >>> [round(bound, 3) for bound in interval(0.1, 10)]
    [0.003, 0.445]
    """
    from scipy.special import betaincinv

    hits, misses = rate * trials, (1 - rate) * trials
    low = betaincinv(hits, misses + 1, tail) if hits > 1e-9 else 0
    return float(low), float(betaincinv(hits + 1, misses, 1 - tail) if misses > 1e-9 else 1)


def error_rate(strata: Sequence[Evidence]) -> Rate:
    """The share of these strata's records on which people would disagree with the run."""
    total, labels = sum(s.size for s in strata), len({subject for s in strata for subject in s.wrong})
    exact = sum(_known_wrong(s) for s in strata if s.copies.total() == s.size)
    open_strata = [s for s in strata if s.copies.total() < s.size]
    sampled = [s for s in open_strata if s.draws]
    unsettled, reached = sum(s.size for s in open_strata), sum(s.size for s in sampled)
    rate, low, high, spoken_for = 0.0, 0.0, 1.0, 0.0
    if sampled:
        variance = inverse_trials = 0.0
        for stratum in sampled:
            weights, outcomes, share = stratum.weights(), stratum.outcomes(), stratum.size / reached
            mean = float(np.average(outcomes, weights=weights))
            rate += share * mean
            variance += share**2 * ((weights / weights.sum()) ** 2 * (outcomes - mean) ** 2).sum()
            inverse_trials += share**2 / effective_size(weights, stratum.size)
            spoken_for += weights.sum()
        trials = min(1 / inverse_trials, rate * (1 - rate) / variance if variance > 1e-12 else np.inf)
        low, high = interval(rate, trials)
    spoken_for = min(spoken_for, reached)
    # No estimate may contradict the labels themselves.
    least = sum(map(_known_wrong, strata))
    most = least + sum(s.size - s.copies.total() for s in strata)
    counts = [rate * unsettled, low * spoken_for, high * spoken_for + unsettled - spoken_for]
    rate, low, high = (np.clip(np.add(counts, exact), least, most) / (total or 1)).tolist()
    return Rate(total, labels, rate if sampled or (total and not unsettled) else None, low, high)


def _known_wrong(stratum: Evidence) -> float:
    return sum(stratum.wrong[subject] * count for subject, count in stratum.copies.items())
