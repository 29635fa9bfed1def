"""Whether a model wrote a text: by its wording, and by two habits of today's models: no repeats, short clauses."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pyarrow as pa

from taojin.text.compiled import Array, kernel
from taojin.text.linear.model import LinearModel
from taojin.text.ngram.symbols import Symbols, words_and_marks
from taojin.text.tokens import combine

FLAG = 0.9
REACH, BREATH = 64, 12
PAUSES = "，。、；：！？.—"
_SLOT_BITS = 16


@dataclass(frozen=True)
class MachineModel(LinearModel):
    blends: dict[str, list[float]] = field(default_factory=dict)
    """For each language, the weight of each row of `evidence`."""
    kind: ClassVar[str] = "machine-text classifier"

    def evidence(self, texts: Symbols) -> Array:
        return np.vstack([np.ones(len(texts.lengths)), self.log_odds(texts), recurrence(texts), long_windedness(texts)])


def recurrence(texts: Symbols) -> Array:
    """The share of tokens that also occur among the 64 before them, corrected for the first ones having fewer."""
    reached = np.minimum(texts.lengths, REACH)
    chances = texts.lengths - reached + reached * (reached - 1) / (2 * REACH)
    return _recurrences(texts.values, texts.offsets) / np.maximum(chances, 1)


@kernel
def _recurrences(values: Array, offsets: Array) -> Array:
    counts, last_seen = np.zeros(len(offsets) - 1), np.full(1 << _SLOT_BITS, -1, np.int32)
    for text in range(len(counts)):
        start, count = offsets[text], 0
        for at in range(start, offsets[text + 1]):
            slot = combine(np.uint64(0), values[at]) >> np.uint64(64 - _SLOT_BITS)
            count += last_seen[slot] >= max(start, at - REACH)
            last_seen[slot] = at
        counts[text] = count
    return counts


def long_windedness(texts: Symbols) -> Array:
    """The share of tokens that come more than 12 after the last pause."""
    pauses = words_and_marks(pa.array([PAUSES]), 4 * len(PAUSES)).values
    is_pause = np.zeros(1 << _SLOT_BITS, np.bool_)
    is_pause[pauses % len(is_pause)] = True
    return _late_tokens(texts.values, texts.offsets, is_pause) / np.maximum(texts.lengths, 1)


@kernel
def _late_tokens(values: Array, offsets: Array, is_pause: Array) -> Array:
    counts = np.zeros(len(offsets) - 1)
    for text in range(len(counts)):
        since, count = 0, 0
        for symbol in values[offsets[text] : offsets[text + 1]]:
            since = 0 if is_pause[symbol & (1 << _SLOT_BITS) - 1] else since + 1
            count += since > BREATH
        counts[text] = count
    return counts
