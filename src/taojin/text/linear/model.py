"""The classifier as one weight per bucket of hashed n-grams. A text's log-odds are a bias plus its mean weight."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from taojin.text.compiled import Array, inline, kernel
from taojin.text.ngram import archive
from taojin.text.ngram.symbols import Symbols
from taojin.text.tokens import combine

BUCKETS = 1 << 19
_SEED = np.uint64(0x13198A2E03707344)


@dataclass(frozen=True)
class LinearModel:
    weights: Array
    """16-bit integers, in units of `scale`."""
    scale: float
    bias: float = 0.0
    languages: dict[str, float] = field(default_factory=dict)
    """The languages that it knows, each with what to add to the log-odds of its texts."""
    kind: ClassVar[str] = "linear classifier"

    @classmethod
    def of(cls, weights: Array, bias: float = 0.0) -> Self:
        scale = float(np.abs(weights).max() or 1) / np.iinfo(np.int16).max
        return cls(np.round(weights / scale).astype(np.int16), scale, bias)

    def log_odds(self, texts: Symbols) -> Array:
        return self.bias + self.scale * _mean_weights(texts.values, texts.offsets, self.weights)

    def save(self, path: Path) -> None:
        facts = {name: value for name, value in vars(self).items() if name != "weights"}
        archive.write(path, self.kind, self.weights, facts)

    @classmethod
    def load(cls, path: Path) -> Self:
        weights, facts = archive.read(path, cls.kind, np.int16)
        return cls(weights, **facts)


def sigmoid(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def features(texts: Symbols) -> Symbols:
    """Two buckets for each symbol: its own, and that of the pair that it ends."""
    return Symbols(_features(texts.values, texts.offsets, BUCKETS), 2 * texts.offsets)


@inline
def _bucket(gram: Any, buckets: int) -> Any:
    return (gram >> np.uint64(32)) * np.uint64(buckets) >> np.uint64(32)


@kernel
def _features(values: Array, offsets: Array, buckets: int) -> Array:
    found = np.empty(2 * len(values), np.uint32)
    for text in range(len(offsets) - 1):
        before = np.uint64(0)
        for i in range(offsets[text], offsets[text + 1]):
            alone = combine(_SEED, values[i])
            found[2 * i], found[2 * i + 1] = _bucket(alone, buckets), _bucket(combine(before, values[i]), buckets)
            before = alone
    return found


@kernel
def _mean_weights(values: Array, offsets: Array, weights: Array) -> Array:
    means = np.zeros(len(offsets) - 1)
    for text in range(len(means)):
        symbols, before, total = values[offsets[text] : offsets[text + 1]], np.uint64(0), 0
        for symbol in symbols:
            alone = combine(_SEED, symbol)
            total += weights[_bucket(alone, len(weights))] + weights[_bucket(combine(before, symbol), len(weights))]
            before = alone
        means[text] = total / max(2 * len(symbols), 1)
    return means
