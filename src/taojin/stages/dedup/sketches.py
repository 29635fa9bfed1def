"""A quick upper bound on the similarity of two n-gram sets, which spares most exact comparisons.

Each n-gram flips one bit of its document's sketch. Shared n-grams cancel out, so the bits in which two sketches
differ are at most the n-grams in which the sets do. Unlike a signature's estimate, this never rules out a real copy,
and it is tight enough to tell 0.78 from 0.8.
"""

import numpy as np

from taojin.stages.dedup.simhash import bit_count
from taojin.text.compiled import Array, kernel

_GRAMS_PER_WORD = 8  # at most; few differing n-grams then meet in one bit


@kernel
def sketch(hashes: Array, offsets: Array) -> tuple[Array, Array]:
    """Each set's sketch, a power of two of words long, as `(words, offsets)`."""
    bounds = np.zeros(len(offsets), np.int64)
    for document in range(len(offsets) - 1):
        size = 4
        while size * _GRAMS_PER_WORD < offsets[document + 1] - offsets[document]:
            size *= 2
        bounds[document + 1] = bounds[document] + size
    words = np.zeros(bounds[-1], np.uint64)
    for document in range(len(offsets) - 1):
        own = words[bounds[document] : bounds[document + 1]]
        for value in hashes[offsets[document] : offsets[document + 1]]:
            own[value >> np.uint64(6) & np.uint64(len(own) - 1)] ^= np.uint64(1) << (value & np.uint64(63))
    return words, bounds


@kernel
def at_most(a: Array, b: Array, size_a: int, size_b: int) -> float:
    """A bound on the Jaccard index of two sets of these sizes and with these sketches."""
    if len(a) > len(b):
        a, b = b, a
    differing = 0
    if len(a) == len(b):
        for i in range(len(a)):
            differing += bit_count(a[i] ^ b[i])
    else:  # folded onto itself, the longer sketch is the one that its set would have at the shorter length
        for i in range(len(a)):
            word = a[i]
            for j in range(i, len(b), len(a)):
                word ^= b[j]
            differing += bit_count(word)
    differing = max(differing, abs(size_a - size_b))
    return (size_a + size_b - differing) / (size_a + size_b + differing)
