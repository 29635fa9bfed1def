"""SimHash (Charikar): each of 64 bits is the majority vote of the document's distinct n-grams.

Cut into `blocks` blocks, two hashes that differ in at most k bits agree on at least `blocks - k` of them. With one
bucket table for each choice of that many blocks (Manku, Jain and Das Sarma), no such pair is missed.
"""

from itertools import combinations
from math import comb
from typing import Any

import numpy as np

from taojin.text.compiled import Array, inline, kernel
from taojin.text.tokens import combine, mix

BITS = 64
_MOST_TABLES = 100
_SMALL_BUCKET = 64
_LOW_BITS = np.uint64(0x0101010101010101)


@inline
def bit_count(value: Any) -> Any:
    """The textbook sum, which the compiler turns into one instruction."""
    value -= value >> np.uint64(1) & np.uint64(0x5555555555555555)
    value = (value & np.uint64(0x3333333333333333)) + (value >> np.uint64(2) & np.uint64(0x3333333333333333))
    value = (value + (value >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64(value * _LOW_BITS >> np.uint64(56))


@kernel
def signatures(hashes: Array, offsets: Array, seed: int) -> Array:
    result, votes = np.zeros(len(offsets) - 1, np.uint64), np.empty(BITS, np.int64)
    mixed = np.empty(255, np.uint64)  # so that a word can count eight bits at once, each in a byte
    for document in range(len(result)):
        start, stop = offsets[document], offsets[document + 1]
        votes.fill(0)
        for block in range(start, stop, len(mixed)):
            size = min(len(mixed), stop - block)
            for i in range(size):
                mixed[i] = mix(combine(hashes[block + i], seed))
            for shift in range(8):
                counts = np.uint64(0)
                for i in range(size):
                    counts += mixed[i] >> np.uint64(shift) & _LOW_BITS
                for byte in range(8):
                    votes[8 * byte + shift] += np.int64(counts >> np.uint64(8 * byte) & np.uint64(255))
        for bit in range(BITS):
            result[document] |= np.uint64(2 * votes[bit] > stop - start) << np.uint64(bit)
    return result


def blocking(limit: int) -> tuple[int, int]:
    """The number of blocks, and how many make a key. Longer keys need more tables."""
    agreeing = 3 if comb(limit + 3, 3) <= _MOST_TABLES else 2
    return limit + agreeing, agreeing


def table_keys(hashes: Array, blocks: int, agreeing: int) -> Array:
    """One hash per table and document."""
    masks = [sum(1 << bit for bit in range(block, BITS, blocks)) for block in range(blocks)]
    return _masked(hashes, np.array([sum(chosen) for chosen in combinations(masks, agreeing)], np.uint64))


@kernel
def _masked(hashes: Array, masks: Array) -> Array:
    keys = np.empty((len(masks), len(hashes)), np.uint64)
    for table, mask in enumerate(masks):
        for document, value in enumerate(hashes):
            keys[table, document] = mix(value & mask)
    return keys


@kernel
def have_neighbours(hashes: Array, sizes: Array, limit: int) -> Array:
    """Whether each hash has another within `limit` in its bucket. In a large one, all are taken to."""
    found, start = np.zeros(len(hashes), np.bool_), 0
    for size in sizes:
        for i in range(start, start + size):
            found[i] = size > _SMALL_BUCKET
            for j in range(start, start if found[i] else i):
                if bit_count(hashes[i] ^ hashes[j]) <= limit:
                    found[i] = found[j] = True
        start += size
    return found
