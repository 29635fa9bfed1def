"""The model as a hash table, and scoring with it.

An n-gram takes 32 bits: 16 of its hash, to know it by, 8 for its cost, and 8 for the cost of backing off from it as
a context. Costs are in eighths of a bit. The table is made of buckets of four, and an n-gram lies in one of two, so
a look-up is eight comparisons and no branch. About one absent n-gram in 9,000 is taken for another.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from taojin.text.compiled import Array, inline, kernel
from taojin.text.ngram import archive
from taojin.text.ngram.symbols import Symbols
from taojin.text.tokens import combine

STEPS_PER_BIT = 8
BUCKET = 4
EMPTY_CONTEXT = np.uint64(0x243F6A8885A308D3)
_KIND = "n-gram model"
_WHOLE_BUCKET = np.complex128  # any type of 16 bytes would do: it is only copied


class Bits(NamedTuple):
    """What each text costs in all."""

    in_context: Array
    alone: Array
    """If each symbol had no context. No order of the symbols changes this."""


@dataclass(frozen=True)
class NgramModel:
    table: Array
    order: int
    unseen_cost: int
    typical_bits: dict[str, float] = field(default_factory=dict)
    """For each language that it knows, the median bits per symbol of held-out texts."""

    def bits(self, texts: Symbols) -> Bits:
        costs = _costs(texts.values, texts.offsets, self.table, self.order, self.unseen_cost)
        return Bits(*costs / STEPS_PER_BIT)

    def bits_per_symbol(self, texts: Symbols) -> float:
        return float(self.bits(texts).in_context.sum() / max(len(texts.values), 1))

    def save(self, path: Path) -> None:
        archive.write(path, _KIND, self.table, {name: value for name, value in vars(self).items() if name != "table"})

    @classmethod
    def load(cls, path: Path) -> Self:
        table, facts = archive.read(path, _KIND, np.uint32)
        return cls(table, **facts)


@inline
def places(gram: Any, slots: int) -> tuple[Any, Any, Any]:
    """An n-gram's tag, which is never 0, and where its two buckets start."""
    buckets, half = np.uint64(slots // BUCKET), np.uint64(32)
    first = (gram >> half) * buckets >> half
    second = (gram * np.uint64(0xBF58476D1CE4E5B9) >> half) * buckets >> half
    return np.uint32(max(gram & np.uint64(0xFFFF), np.uint64(1))), first * np.uint64(BUCKET), second * np.uint64(BUCKET)


@kernel
def _look_up(grams: Array, count: int, table: Array, entries: Array) -> None:
    """Fetch all the buckets, then compare. In so short a loop the processor overlaps many cache misses."""
    buckets, fetched = table.view(_WHOLE_BUCKET), np.empty(2 * count, _WHOLE_BUCKET)
    for i in range(count):
        _, first, second = places(grams[i], len(table))
        fetched[2 * i], fetched[2 * i + 1] = buckets[first // np.uint64(BUCKET)], buckets[second // np.uint64(BUCKET)]
    slots = fetched.view(np.uint32)
    for i in range(count):
        tag, found = places(grams[i], len(table))[0], np.uint32(0)
        for slot in range(2 * BUCKET):
            entry = slots[2 * BUCKET * i + slot]
            found = max(found, entry if entry >> 16 == tag else np.uint32(0))
        entries[i] = found


@kernel
def _costs(values: Array, offsets: Array, table: Array, order: int, unseen_cost: int) -> Array:
    """An order at a time: a symbol costs what its n-gram does, or else its last cost plus its context's backoff."""
    totals, room = np.zeros((2, len(offsets) - 1)), 1
    for text in range(len(offsets) - 1):
        room = max(room, offsets[text + 1] - offsets[text])
    grams, costs = np.empty(room, np.uint64), np.empty(room, np.int32)
    entries, contexts = np.empty(room, np.uint32), np.empty(room, np.uint32)
    for text in range(len(offsets) - 1):
        symbols = values[offsets[text] : offsets[text + 1]]
        for i in range(len(symbols)):
            grams[i] = combine(EMPTY_CONTEXT, symbols[i])
        _look_up(grams, len(symbols), table, entries)
        for i in range(len(symbols)):
            costs[i] = entries[i] >> 8 & 0xFF if entries[i] else unseen_cost
        totals[1, text] = costs[: len(symbols)].sum()
        for shift in range(1, min(order, len(symbols))):  # index i now stands for the n-gram that starts at i
            entries, contexts = contexts, entries
            last, last_costs = symbols[shift:], costs[shift:]
            for i in range(len(last)):
                grams[i] = combine(grams[i], last[i])
            _look_up(grams, len(last), table, entries)
            for i in range(len(last)):
                last_costs[i] = entries[i] >> 8 & 0xFF if entries[i] else last_costs[i] + (contexts[i] & 0xFF)
        totals[0, text] = costs[: len(symbols)].sum()
    return totals
