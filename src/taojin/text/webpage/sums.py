"""Totals over spans of blocks, and over groups of blocks that share a key."""

import numpy as np

from taojin.text.compiled import Array, kernel


@kernel
def running_sum(values: Array) -> Array:
    """The total of `values[start:end]` is `sums[end] - sums[start]`."""
    sums = np.zeros(len(values) + 1)
    for index in range(len(values)):
        sums[index + 1] = sums[index] + values[index]
    return sums


@kernel
def number_alike(keys: Array) -> Array:
    """For each key, the index of its first occurrence."""
    slots = np.full(2 * len(keys) + 1, -1)
    firsts = np.empty(len(keys), np.int64)
    for index in range(len(keys)):
        slot = (keys[index] * 0x2545F4914F6CDD1D >> 20) % len(slots)
        while slots[slot] >= 0 and keys[slots[slot]] != keys[index]:
            slot = (slot + 1) % len(slots)
        if slots[slot] < 0:
            slots[slot] = index
        firsts[index] = slots[slot]
    return firsts


@kernel
def totals(groups: Array, values: Array) -> Array:
    """For each block, the sum of `values` over the blocks of its group. A group's number is its first block."""
    sums = np.zeros(len(groups))
    for block in range(len(groups)):
        sums[groups[block]] += values[block]
    for block in range(len(groups)):
        sums[block] = sums[groups[block]]
    return sums
