"""Robust z-scores (Iglewicz and Hoaglin 1993): (x - median) / (1.4826 MAD), within each language and content type.

Values are counted in fine steps, so the medians take little memory and do not depend on how shards were cut.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.text.compiled import Array, kernel
from taojin.text.utf8 import CODE_POINTS, buffers, character_start, decode

BLOCK, BLOCKS = 100, 4
FEWEST_PEERS = 20
_MAD_TO_SIGMA, _MEAN_TO_SIGMA = 1.4826, 1.2533


def character_diversity(texts: pa.Array) -> Array:
    """The share of distinct characters in up to four blocks of 100. In a whole text it would fall with length."""
    return _diversity(*buffers(texts))


@kernel
def _diversity(data: Array, offsets: Array) -> Array:
    shares, seen_in, block = np.full(len(offsets) - 1, np.nan), np.zeros(CODE_POINTS, np.int32), 0
    for text in range(len(shares)):
        start, stop = offsets[text], offsets[text + 1]
        at, distinct, whole = start, 0, 0
        for part in range(BLOCKS):
            at = character_start(data, max(at, start + (stop - start) * part // BLOCKS), stop)
            block, chars, new = block + 1, 0, 0
            while at < stop and chars < BLOCK:
                code, at = decode(data, at)
                chars, new, seen_in[code] = chars + 1, new + (seen_in[code] != block), block
            if chars == BLOCK:
                distinct, whole = distinct + new, whole + 1
        if whole:
            shares[text] = distinct / (whole * BLOCK)
    return shares


class Peers:
    """`add` every shard's signals, and then ask for `z_scores`."""

    def __init__(self) -> None:
        self._counts: dict[tuple[str, str], Counter[float]] = defaultdict(Counter)

    def add(self, signals: pa.Table) -> None:
        for key, _, values in _groups(signals):
            steps, counts = np.unique(values, return_counts=True)
            self._counts[key].update(dict(zip(steps.tolist(), counts.tolist(), strict=True)))

    def merge(self, other: Peers) -> None:
        for key, counts in other._counts.items():
            self._counts[key].update(counts)

    def z_scores(self, signals: pa.Table) -> dict[str, Array]:
        scores = {name: np.full(len(signals), np.nan) for name in ("length_z", "diversity_z")}
        for key, members, values in _groups(signals):
            if self._counts[key].total() >= FEWEST_PEERS:
                steps, counts = np.array(sorted(self._counts[key].items())).T
                middle = _median(steps, counts)
                away = np.abs(steps - middle)
                # If most are equal, the MAD is 0 and the mean deviation stands in.
                spread = _MAD_TO_SIGMA * _median(away, counts) or _MEAN_TO_SIGMA * np.average(away, weights=counts)
                scores[key[0]][members] = (values - middle) / (spread or 1)
        return scores


def _groups(signals: pa.Table) -> Iterator[tuple[tuple[str, str], Array, Array]]:
    """For each measure and each kind of text: its documents, and their values in whole steps."""
    kinds = pc.binary_join_element_wise(signals["language"], signals["content_type"], " ")
    measures = {
        "length_z": np.round(64 * np.log2(np.maximum(signals["_chars"].to_numpy(), 1))),
        "diversity_z": np.round(1200 * signals["character_diversity"].to_numpy()),  # exact for 1 to 4 blocks
    }
    for kind in kinds.unique().to_pylist():
        for name, values in measures.items():
            members = pc.equal(kinds, kind).to_numpy() & ~np.isnan(values)
            yield (name, kind), members, values[members]


def _median(values: Array, counts: Array) -> float:
    return float(np.quantile(values, 0.5, weights=counts, method="inverted_cdf"))
