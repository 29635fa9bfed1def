"""How much of a text repeats itself, in token n-grams and in whole lines."""

from typing import Any

import numpy as np

from taojin.text.compiled import Array, inline, kernel, lean
from taojin.text.tokens import combine

LONGEST_GRAM = 10
CACHED_SLOTS = 1 << 16  # up to this size, a sparser table is quicker


@inline
def clear_slots(slots: Array, entries: int) -> Any:
    """Empty enough of the hash table `slots` for this many entries, and return the mask that indexes it."""
    size = 16
    while size < 3 * entries or size < min(8 * entries, CACHED_SLOTS):
        size *= 2
    slots[:size] = -1
    return np.uint64(size - 1)


@inline
def first_with_hash(slots: Array, mask: Any, hashes: Array, item: Any) -> Any:
    """The first item entered with the same hash as `item`. If there is none, `item` is entered and returned.

    Items come in rising order. A free slot holds -1, which as an unsigned number is above them all.
    """
    wanted = hashes[item]
    slot = wanted & mask
    while True:  # written so that only a collision takes a branch: whether an item is new cannot be predicted
        first = min(np.uint32(slots[slot]), item)
        if hashes[first] == wanted:
            slots[slot] = first
            return first
        slot = (slot + np.uint64(1)) & mask


@lean
def repeated_blocks(hashes: Array, sizes: Array, count: int, slots: Array) -> tuple[int, int]:
    """How many of the first `count` lines or paragraphs repeat an earlier one, and their total size."""
    mask = clear_slots(slots, count)
    repeats = size = 0
    for block in range(count):
        if first_with_hash(slots, mask, hashes, np.uint32(block)) != block:
            repeats, size = repeats + 1, size + sizes[block]
    return repeats, size


@kernel
def repeated_grams(hashes: Array, lengths: Array, count: int, slots: Array, top: Array, repeated: Array) -> None:
    """For n from 2 to 10, count characters of tokens into arrays of zeros.

    `top[n]` gets those in the second and later occurrences of the commonest n-gram, and `repeated[n]` those
    covered by any n-gram that occurred before. An n-gram can recur only where both (n-1)-grams in it do, so
    each round looks at what the last one left, which in ordinary text is soon nearly nothing.
    """
    grams, starts, before = hashes[:count].copy(), np.empty(count, np.uint32), np.empty(count + 1, np.int32)
    first, repeats, seen = np.empty(count, np.uint32), np.empty(count, np.uint32), np.empty(count, np.int32)
    before[0] = total = 0  # characters before each token
    for i in range(count):
        total += lengths[i]
        starts[i], before[i + 1] = i, total
    alive = max(count - 1, 0)
    for n in range(2, LONGEST_GRAM + 1):
        mask, last, found = clear_slots(slots, alive), hashes[n - 1 :], 0
        for i in range(alive):
            grams[i], seen[i] = combine(grams[i] * np.uint64(31), last[starts[i]]), 0
        for i in range(alive):
            first[i] = first_with_hash(slots, mask, grams, np.uint32(i))
            repeats[np.uint32(found)] = i
            found += first[i] != i
        if not found:
            return
        covered, most, commonest, characters = 0, 0, 0, 0
        for repeat in repeats[:found]:  # apart from the look-ups, since most n-grams are new
            start, earliest = starts[repeat], first[repeat]
            characters += before[np.uint32(start + n)] - before[np.uint32(max(covered, start))]
            covered, seen[repeat] = start + n, 1  # only a mark: repeats are counted at the earliest
            seen[earliest] += 1
            if seen[earliest] > most:
                most, commonest = seen[earliest], starts[earliest]
        # The occurrences in 哈哈哈哈哈 overlap, and cannot hold more than all the repeats do.
        top[n], repeated[n] = min(most * (before[commonest + n] - before[commonest]), characters), characters
        survivors = 0
        for i in range(alive - 1):
            goes_on = (starts[i + 1] == starts[i] + 1) & (seen[i] > 0) & (seen[i + 1] > 0)
            grams[np.uint32(survivors)], starts[np.uint32(survivors)] = grams[i], starts[i]
            survivors += goes_on
        alive = survivors
