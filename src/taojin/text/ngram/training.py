"""Train by interpolated absolute discounting (Ney, Essen and Kneser 1994).

    P(w | h) = (count(hw) - D) / count(h) + backoff(h) P(w | h without its first symbol)

The first term is left out for an n-gram that was pruned, and backoff(h) is whatever makes the sum 1.
"""

from typing import Any

import numpy as np

from taojin.text.compiled import Array, kernel
from taojin.text.ngram.model import BUCKET, EMPTY_CONTEXT, STEPS_PER_BIT, NgramModel, places
from taojin.text.ngram.symbols import Symbols
from taojin.text.tokens import combine, mix
from taojin.text.utf8 import CODE_POINTS

DISCOUNT = 0.85
_LOAD = 0.9  # two choices among buckets of four can fill 0.97 of a table
_MOVES = 500


def train(texts: Symbols, order: int = 5, min_count: int = 1, alphabet: int = CODE_POINTS) -> NgramModel:
    """Keep each symbol, and each longer n-gram seen `min_count` times. `alphabet` symbols share what is left over.

    >>> from taojin.text.ngram.symbols import characters
    >>> model = train(characters(["淘尽黄沙始见金"] * 9))
    >>> model.bits_per_symbol(characters(["黄沙始见金"])) < 1 < model.bits_per_symbol(characters(["金见始沙黄"]))
    True
    """
    size = len(texts.values)
    left = np.repeat(texts.offsets[1:], texts.lengths) - np.arange(size)
    starts, grams = np.arange(size), np.full(size, EMPTY_CONTEXT)
    ranks = np.zeros(size + 1, np.int64)  # of the shorter n-gram at each position, among the distinct ones
    chances, kept = np.array([1 / alphabet]), np.ones(1, bool)
    keys, costs, backoffs = [], [], []
    for length in range(1, order + 1):
        fits = left[starts] >= length
        starts = starts[fits]
        grams = _extended(grams[fits], texts.values[starts + length - 1])
        distinct, rank, counts = np.unique(grams, return_inverse=True, return_counts=True)
        example = np.empty(len(distinct), np.int64)
        example[rank] = starts
        context, suffix = ranks[example], ranks[example + 1]
        keep = counts >= (min_count if length > 1 else 1)
        own = keep * (counts - DISCOUNT) / np.bincount(context, counts, len(chances))[context]
        backoff = 1 - np.bincount(context, own, len(chances))
        backoffs.append(_steps(backoff[kept]))
        if length == 1:
            unseen_cost = round(-np.log2(backoff[0] / alphabet) * STEPS_PER_BIT)
        chances, kept, ranks[starts] = own + backoff[context] * chances[suffix], keep, rank
        keys.append(distinct[keep])
        costs.append(_steps(chances[keep]))
    payloads = np.concatenate(costs) << 8 | np.concatenate([*backoffs[1:], np.zeros_like(costs[-1])])
    return NgramModel(_table(np.concatenate(keys), payloads), order, unseen_cost)


def _steps(chances: Array) -> Array:
    return np.clip(np.round(-np.log2(chances) * STEPS_PER_BIT), 0, 0xFF).astype(np.uint32)


def _table(keys: Array, payloads: Array) -> Array:
    buckets = int(len(keys) / _LOAD / BUCKET) + 1
    while not _fill(keys, payloads, table := np.zeros(buckets * BUCKET, np.uint32)):
        buckets += buckets // 10 + 1
    return table


@kernel
def _extended(grams: Array, symbols: Array) -> Array:
    for i in range(len(grams)):
        grams[i] = combine(grams[i], symbols[i])
    return grams


@kernel
def _fill(keys: Array, payloads: Array, table: Array) -> bool:
    """Cuckoo hashing: an n-gram that finds both its buckets full puts another out. Return whether all found room."""
    owners, dice = np.full(len(table), -1), EMPTY_CONTEXT
    for item in range(len(keys)):
        homeless, moves = item, 0
        while homeless >= 0:
            if moves == _MOVES:
                return False
            tag, first, second = places(keys[homeless], len(table))
            dice, moves = mix(dice), moves + 1
            slot: Any = np.int64(first if dice & np.uint64(BUCKET) else second) + np.int64(dice % np.uint64(BUCKET))
            for bucket in (np.int64(second), np.int64(first)):
                for free in range(bucket, bucket + BUCKET):
                    slot = free if owners[free] < 0 else slot
            table[slot] = tag << 16 | payloads[homeless]
            owners[slot], homeless = homeless, owners[slot]
    return True
