"""A stratified random sample. A stratum is a question, a reason, and a band of distance from the limit."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from taojin.analysis.review.population import DOCUMENT, KEPT, PAIR, Frame
from taojin.hashing import hash_values
from taojin.text.compiled import Array

_BINS = 4096
_FEWEST_BANDED = 30
# By whether the group was kept: the quantiles of distance that end its bands, and each band's share of its draws.
_BANDS = {False: ((0.2, 0.5), (0.45, 0.25, 0.3)), True: ((0.02, 0.2), (0.3, 0.25, 0.45))}
_SHARES = {(DOCUMENT, False): 0.5, (DOCUMENT, True): 0.35, (PAIR, False): 0.1, (PAIR, True): 0.05}


class Stratum(NamedTuple):
    question: str
    group: str
    band: int


class Pick(NamedTuple):
    stratum: Stratum
    shard: int
    row: int
    probability: float


class Strata:
    def __init__(self, frames: Iterable[Frame]) -> None:
        histograms: dict[tuple[str, str], Array] = defaultdict(lambda: np.zeros(_BINS + 1, int))
        for frame in frames:
            for group, _, bins in _by_group(frame):
                histograms[frame.question, group] += np.bincount(bins, minlength=_BINS + 1)
        self.sizes: dict[Stratum, int] = {}
        self._cuts = {}
        for (question, group), counts in sorted(histograms.items()):
            quantiles = _BANDS[group == KEPT][0] if counts.sum() >= _FEWEST_BANDED else ()
            cuts = self._cuts[question, group] = np.searchsorted(counts.cumsum(), np.multiply(quantiles, counts.sum()))
            sizes = np.bincount(np.searchsorted(cuts, np.arange(_BINS + 1)), counts)
            self.sizes |= {Stratum(question, group, band): int(size) for band, size in enumerate(sizes) if size}

    def members(self, frame: Frame) -> Iterator[tuple[Stratum, Array]]:
        """Each stratum, with the positions in `frame` that belong to it."""
        for group, positions, bins in _by_group(frame):
            bands = np.searchsorted(self._cuts[frame.question, group], bins)
            for band in np.unique(bands).tolist():
                yield Stratum(frame.question, group, band), positions[bands == band]

    def draw(self, frames: Iterable[Frame], size: int, seed: object, groups: set[str] | None = None) -> list[Pick]:
        """Within a stratum, the lowest lots win. The order is random, so any first part is a random sample too."""
        quotas = self._quotas(size, groups)
        dice = {name: np.random.default_rng(int(hash_values(seed, name), 16)) for name, _, _ in self.sizes}
        winners: dict[Stratum, list[tuple[float, int, int]]] = {stratum: [] for stratum in quotas}
        for frame in (frame for frame in frames if len(frame.rows)):
            lots = dice[frame.question].random(len(frame.rows))
            for stratum, positions in self.members(frame):
                if quota := quotas[stratum]:
                    lowest = positions[np.argsort(lots[positions])[:quota]]
                    entered = [(lots[at], frame.shard, int(frame.rows[at])) for at in lowest]
                    winners[stratum] = sorted(winners[stratum] + entered)[:quota]
        picks = [
            Pick(stratum, shard, row, quota / self.sizes[stratum])
            for stratum, quota in quotas.items()
            for _, shard, row in winners[stratum]
        ]
        return [picks[at] for at in np.random.default_rng(int(hash_values(seed), 16)).permutation(len(picks))]

    def _quotas(self, size: int, groups: set[str] | None) -> Counter[Stratum]:
        """Adams's apportionment: one for each stratum, and the rest by weight."""
        weights = self._weights([stratum for stratum in self.sizes if not groups or stratum.group in groups])
        queue = sorted((0.0, stratum.band > 0, -self.sizes[stratum], stratum) for stratum in weights)
        quotas: Counter[Stratum] = Counter()
        for _ in range(min(size, sum(map(self.sizes.__getitem__, weights)))):
            _, is_far, rank, stratum = heapq.heappop(queue)
            quotas[stratum] += 1
            if quotas[stratum] < self.sizes[stratum]:
                heapq.heappush(queue, (quotas[stratum] / weights[stratum], is_far, rank, stratum))
        return quotas

    def _weights(self, strata: list[Stratum]) -> dict[Stratum, float]:
        """A rule that drops more gets more draws, but only by the cube root, so that rare rules are seen too."""
        sizes, bands, sides = (defaultdict[object, float](float) for _ in range(3))
        for question, group, band in strata:
            sizes[question, group] += self.sizes[Stratum(question, group, band)]
            bands[question, group] += _BANDS[group == KEPT][1][band]
        for question, group in dict.fromkeys(stratum[:2] for stratum in strata):
            sides[question, group == KEPT] += sizes[question, group] ** (1 / 3)
        weights = {}
        for question, group, band in strata:
            side = question, group == KEPT
            share = _SHARES.get(side, 0.5) * sizes[question, group] ** (1 / 3) / sides[side]
            weights[Stratum(question, group, band)] = share * _BANDS[group == KEPT][1][band] / bands[question, group]
        return weights


def _by_group(frame: Frame) -> Iterator[tuple[str, Array, Array]]:
    bins = (frame.distances * _BINS).astype(int)
    for group in sorted(set(frame.groups)):
        positions = np.flatnonzero(frame.groups == group)
        yield group, positions, bins[positions]
