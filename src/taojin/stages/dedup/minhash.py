"""MinHash signatures and their LSH bands.

Two sets with Jaccard index s agree on one signature value with probability s, so they agree on some band of
r values out of b with probability 1 - (1 - s^r)^b. datasketch supplies the permutations and chooses b and r.
"""

import numpy as np

from taojin.text.compiled import Array, kernel, stored_table
from taojin.text.tokens import combine, mix

# Every candidate is verified, so a false one costs only time. At 0.8 this finds 99.8% of the pairs at the threshold.
_FALSE_POSITIVE_WEIGHT = 0.003
_HIGHEST_BANDED = 0.95  # above it, datasketch would choose a single band, which it refuses


@stored_table("datasketch")
def permutations(count: int, seed: int) -> Array:
    from datasketch import MinHash

    return np.array(MinHash(count, seed, scheme="affine32").permutations, np.uint32)


@stored_table("datasketch")
def banding(threshold: float, count: int) -> Array:
    """`[bands, rows]` for signatures of `count` values."""
    from datasketch import MinHashLSH

    weights = (_FALSE_POSITIVE_WEIGHT, 1 - _FALSE_POSITIVE_WEIGHT)
    index = MinHashLSH(min(threshold, _HIGHEST_BANDED), count, weights)
    return np.array([index.b, index.r])


@kernel
def signatures(hashes: Array, offsets: Array, permutations: Array) -> Array:
    """Bit for bit datasketch's `affine32` MinHash of the low 32 bits of each document's hashes."""
    multipliers, increments = permutations[0], permutations[1]
    result = np.empty((len(offsets) - 1, len(multipliers)), np.uint32)
    mixed = np.empty(4096, np.uint32)  # small enough to stay in the first-level cache
    for document in range(len(offsets) - 1):
        result[document] = 0xFFFFFFFF
        for start in range(offsets[document], offsets[document + 1], len(mixed)):
            block = hashes[start : min(start + len(mixed), offsets[document + 1])]
            for i in range(len(block)):
                value = np.uint32(block[i])  # MurmurHash3's finaliser
                value = np.uint32(np.uint32(value ^ value >> np.uint32(16)) * np.uint32(0x85EBCA6B))
                value = np.uint32(np.uint32(value ^ value >> np.uint32(13)) * np.uint32(0xC2B2AE35))
                mixed[i] = value ^ value >> np.uint32(16)
            for k in range(len(multipliers)):
                least, a, b = result[document, k], multipliers[k], increments[k]
                for i in range(len(block)):
                    least = min(least, np.uint32(np.uint32(a * mixed[i]) + b))
                result[document, k] = least
    return result


@kernel
def band_keys(signatures: Array, bands: int, rows: int) -> Array:
    """One hash per band and document."""
    keys = np.empty((bands, len(signatures)), np.uint64)
    for document in range(len(signatures)):
        for band in range(bands):
            key = np.uint64(band + 1)
            for row in range(band * rows, (band + 1) * rows):
                key = combine(key, signatures[document, row])
            keys[band, document] = mix(key)
    return keys
