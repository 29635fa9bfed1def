"""How two corpora differ in their languages, lengths, signals and reasons for dropping."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from taojin.analysis.questions.parts import count_parts, read_part
from taojin.analysis.shards import counted
from taojin.analysis.signals import sample_tables
from taojin.store.run import Run
from taojin.store.shard import tally
from taojin.text.compiled import Array

_CATEGORIES = ("language", "content_type", "reason")
_NOT_SIGNALS = ("line", "value", "limit")
_FEWEST = 20  # values of a signal in each run, below which a difference is noise


def drift(runs: Sequence[Run]) -> dict[str, Any]:
    """Per category its share in each run; per signal its median in each, and the largest distance from the first."""
    samples = list(map(_sample, runs))
    result: dict[str, Any] = {
        name: _shares([tally(sample[name]) for sample in samples], samples) for name in _CATEGORIES
    }
    signals: dict[str, dict[str, Any]] = {}
    for field in samples[0].schema:
        is_number = pa.types.is_integer(field.type) or pa.types.is_floating(field.type)
        if is_number and field.name not in _NOT_SIGNALS and all(field.name in s.column_names for s in samples):
            values = [np.sort(sample[field.name].drop_null().to_numpy()) for sample in samples]
            if min(map(len, values)) >= _FEWEST:
                distance = max(ks_distance(values[0], other) for other in values[1:])
                signals[field.name] = {"medians": [float(np.median(v)) for v in values], "distance": distance}
    return result | {"signals": dict(sorted(signals.items(), key=lambda item: -item[1]["distance"]))}


def _sample(run: Run) -> pa.Table:
    """Random rows of the ledger, from evenly spread shards."""
    shards = counted(run.version(run.stages[-1]))
    parts = (read_part(run, "ledger", shard.index) for shard in shards)
    return sample_tables(parts, run.counts.documents_in * len(shards) // count_parts(run))


def _shares(counts: list[Counter[str]], samples: list[pa.Table]) -> dict[str, list[float]]:
    names = [name for name, _ in sum(counts, Counter()).most_common()]
    return {name: [count[name] / len(sample) for count, sample in zip(counts, samples, strict=True)] for name in names}


def ks_distance(a: Array, b: Array) -> float:
    """Kolmogorov and Smirnov's: the widest gap between two sorted samples' cumulative distributions.

    >>> ks_distance(np.array([1, 2, 3, 4]), np.array([3, 4, 5, 6]))
    0.5
    """
    both = np.concatenate([a, b])
    return float(np.abs(np.searchsorted(a, both, "right") / len(a) - np.searchsorted(b, both, "right") / len(b)).max())
