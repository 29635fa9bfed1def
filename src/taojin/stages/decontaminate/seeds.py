"""The index: a few token 4-grams of each item, its seeds, which say where a closer look is worth its cost."""

from typing import Any, NamedTuple

import numpy as np

from taojin.stages.decontaminate.codes import TOO_GENERIC, Coded
from taojin.text.compiled import Array, inline, kernel

GRAM = 4
SLOT_BITS = 5
_SEEDS = 14  # of a question, and as many of its choices together
_MOST_ITEMS = 16  # that one seed leads to
_MOST_ITEMS_AT_A_PINCH = 1024  # for items that have no rarer seed
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Index(NamedTuple):
    codes: Array
    part_starts: Array
    first_parts: Array
    traits: Array
    needed: Array
    """How many different seeds of each item must come close together. 0: the item has none."""
    seeds: Array
    """Sorted: a 32-bit hash, then the item, then which of its seeds this is."""
    buckets: Array
    """Where the seeds begin whose hashes have each value of their leading bits."""
    sieve: Array
    """A bit for each value of a few more leading bits. It fits in the cache, and turns most 4-grams away."""


def build_index(coded: Coded) -> Index:
    part_starts, first_parts = _starts(coded.part_lengths), _starts(coded.part_counts)
    seeds = _choose(coded.codes, part_starts, first_parts, coded.traits)
    seeds.sort()
    seeds, counts = _thin(seeds, len(coded.traits))
    needed = np.digitize(counts, [1, 5, 12]).astype(np.uint8)
    size = 1 << max(len(seeds).bit_length() - 1, 4)
    buckets, sieve = _tables(seeds, size, min(8 * size, 1 << 26))
    return Index(coded.codes, part_starts, first_parts, coded.traits, needed, seeds, buckets, sieve)


def _starts(lengths: Array) -> Array:
    return np.append(0, np.cumsum(lengths, dtype=np.int64))


@inline
def roll(gram: Any, code: int) -> Any:
    return gram << np.uint64(16) | np.uint64(code)


@inline
def hash_of(gram: Any) -> Any:
    return gram * _MULTIPLIER >> np.uint64(32)


@inline
def place_of(hashed: Any, places: int) -> Any:
    return hashed * np.uint64(places) >> np.uint64(32)


@inline
def item_of_seed(seed: Any) -> Any:
    return np.int64((seed & np.uint64(0xFFFFFFFF)) >> np.uint64(SLOT_BITS))


@kernel
def _choose(codes: Array, part_starts: Array, first_parts: Array, traits: Array) -> Array:
    """Evenly spread, and never across two parts, so that the order of the choices does not matter."""
    seeds, total = np.empty(2 * _SEEDS * len(traits), np.uint64), 0
    for item in range(len(traits)):
        slot, question = 0, first_parts[item]
        for group in range(0 if traits[item] & TOO_GENERIC else 2):
            first, last = (question + 1, first_parts[item + 1]) if group else (question, question + 1)
            grams = 0
            for part in range(first, last):
                grams += max(part_starts[part + 1] - part_starts[part] - GRAM + 1, 0)
            wanted, seen = min(_SEEDS, (grams + 1) // 2), 0
            for part in range(first, last):
                gram = np.uint64(0)
                for at in range(part_starts[part], part_starts[part + 1]):
                    gram = roll(gram, codes[at])
                    if at - part_starts[part] >= GRAM - 1:
                        if seen * wanted % grams < wanted:
                            seeds[total] = hash_of(gram) << np.uint64(32) | np.uint64(item << SLOT_BITS | slot)
                            total, slot = total + 1, slot + 1
                        seen += 1
    return seeds[:total]


@kernel
def _thin(seeds: Array, items: int) -> tuple[Array, Array]:
    """Bound the work that one common 4-gram can cause. Also count the seeds that each item has left."""
    rare, counts, total = np.zeros(items, np.uint8), np.zeros(items, np.uint8), 0
    for keeping in range(2):
        rank, previous = 0, np.uint64(0)
        for at in range(len(seeds)):
            seed = seeds[at]
            rank = rank + 1 if seed >> np.uint64(32) == previous else 0
            previous, item = seed >> np.uint64(32), item_of_seed(seed)
            if not keeping:
                rare[item] += rank < _MOST_ITEMS
            elif rank < (_MOST_ITEMS if rare[item] else _MOST_ITEMS_AT_A_PINCH):
                seeds[total] = seed
                counts[item] += 1
                total += 1
    return seeds[:total], counts


@kernel
def _tables(seeds: Array, bucket_count: int, sieve_bytes: int) -> tuple[Array, Array]:
    buckets, sieve = np.zeros(bucket_count + 1, np.uint32), np.zeros(sieve_bytes, np.uint8)
    for seed in seeds:
        hashed = seed >> np.uint64(32)
        buckets[np.int64(place_of(hashed, bucket_count)) + 1] += 1
        bit = np.int64(place_of(hashed, 8 * sieve_bytes))
        sieve[bit >> 3] |= 1 << (bit & 7)
    for bucket in range(bucket_count):
        buckets[bucket + 1] += buckets[bucket]
    return buckets, sieve
