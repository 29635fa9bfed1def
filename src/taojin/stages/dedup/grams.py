"""A document as dedup sees it: hashes of its token n-grams.

A dialogue has two sides, its prompts and its replies, and system turns are left out. Any other document is all on
the first side. The top bit of an n-gram's hash is its side.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from taojin.stages.dedup.operators import SPACE, bind_operators, operator_flags
from taojin.stages.dedup.params import Fold
from taojin.store.documents import joined
from taojin.text.compiled import Array, kernel
from taojin.text.tokens import combine, folding_table, longest, mix, room_for, tokenize
from taojin.text.utf8 import buffers, decode

SIDE = np.uint64(1 << 63)
_BLOCK_BYTES = 1 << 17
_BASE = np.uint64(0xD6E8FEB86659FD93)


class Grams(NamedTuple):
    hashes: Array
    offsets: Array
    """Document `i` has `hashes[offsets[i]:offsets[i + 1]]`, in text order and with repeats."""
    tokens: Array
    exact: Array
    """Two 64-bit hashes of all the tokens, and of whatever else `fold` makes count. Without tokens, all does."""


def sides_of(documents: pa.Table) -> list[pa.Array]:
    return [joined(documents, roles) for roles in (("text", "prompt"), ("reply",))]


def grams_of(documents: pa.Table, size: int) -> Grams:
    first, second = map(buffers, sides_of(documents))
    return Grams(*_grams((first, second), size, False, False, folding_table(), operator_flags()))


def gram_blocks(documents: pa.Table, size: int, fold: Fold = "tokens") -> Iterator[Grams]:
    """The same in one block or more. A block's hashes stay in the cache, and the next block reuses their memory."""
    sides, tables = [buffers(side) for side in sides_of(documents)], (folding_table(), operator_flags())
    starts = np.flatnonzero(np.diff((sides[0][1] + sides[1][1])[:-1] // _BLOCK_BYTES)) + 1
    for start, stop in pairwise([0, *starts.tolist(), len(documents)]):
        block = tuple((data, offsets[start : stop + 1]) for data, offsets in sides)
        yield Grams(*_grams(block, size, fold != "tokens", fold == "none", *tables))


@kernel
def _grams(
    sides: Any, size: int, characters_count: bool, spaces_count: bool, folding: Array, operators: Array
) -> tuple[Array, Array, Array, Array]:
    documents = len(sides[0][1]) - 1
    tokens = room_for(max(longest(sides[0][1]), longest(sides[1][1])))
    room = np.empty(2 * len(tokens.hashes) + 2, np.uint64)
    # At most two tokens a byte. Pages that are never written to cost no memory.
    hashes = np.empty(2 * (sides[0][1][-1] - sides[0][1][0] + sides[1][1][-1] - sides[1][1][0]), np.uint64)
    offsets, totals = np.zeros(documents + 1, np.int64), np.zeros(documents, np.int32)
    exact, written = np.empty((documents, 2), np.uint64), 0
    for document in range(documents):
        low, high = np.uint64(1), np.uint64(2)
        for side in range(2):
            data, bounds = sides[side]
            start, stop = bounds[document], bounds[document + 1]
            count = tokenize(data, start, stop, folding, tokens) if start < stop else 0
            if count:
                bind_operators(data, start, stop, operators, tokens, count, room)
                mark, span = SIDE if side else np.uint64(0), min(size, count)
                low, high = _roll(tokens.hashes[:count], span, mark, low, high, hashes[written:])
                written += count - span + 1
            while start < stop and (characters_count or not count):
                code, start = decode(data, start)
                if spaces_count or not count or not operators[code] & SPACE:
                    low, high = combine(low, code), high * _BASE + mix(np.uint64(code))
            low, high = mix(low), mix(high)
            totals[document] += count
        exact[document, 0], exact[document, 1], offsets[document + 1] = low, high, written
    return hashes[:written], offsets, totals, exact


@kernel
def _roll(tokens: Array, size: int, side: Any, low: Any, high: Any, out: Array) -> tuple[Any, Any]:
    """Write a rolling hash of each `size` tokens, and add all tokens to `low` and `high`.

    Each hash waits for its own last step, so three in one loop take hardly longer than one.
    """
    window, oldest = np.uint64(0), np.uint64(1)
    for token in tokens[: size - 1]:
        low, high = combine(low, token), high * _BASE + mix(token)
        window, oldest = window * _BASE + token, oldest * _BASE
    for i, token in enumerate(tokens[size - 1 :]):
        low, high = combine(low, token), high * _BASE + mix(token)
        window = window * _BASE + token
        out[np.uint64(i)] = mix(window) & ~SIDE | side
        window -= tokens[np.uint64(i)] * oldest
    return low, high


@kernel
def as_sets(hashes: Array, offsets: Array) -> tuple[Array, Array]:
    """Drop repeats from each document's hashes, which must be sorted."""
    out, bounds, written = np.empty_like(hashes), np.zeros_like(offsets), 0
    for document in range(len(offsets) - 1):
        for i in range(offsets[document], offsets[document + 1]):
            if i == offsets[document] or hashes[i] != hashes[i - 1]:
                out[written] = hashes[i]
                written += 1
        bounds[document + 1] = written
    return out[:written], bounds


def distinct(grams: Grams) -> tuple[Array, Array]:
    """Each document's distinct n-grams in ascending order, as `(hashes, offsets)`. This reorders `grams`."""
    hashes, offsets, _, _ = grams
    for start, stop in zip(offsets[:-1].tolist(), offsets[1:].tolist(), strict=True):
        hashes[start:stop].sort()  # numpy's vectorised sort is many times as fast as numba's
    return as_sets(hashes, offsets)


@kernel
def similarity(a: Array, b: Array) -> float:
    """The Jaccard index of two sorted sets; for dialogues, that of the side on which they differ more."""
    middle_a, middle_b = np.searchsorted(a, SIDE), np.searchsorted(b, SIDE)
    return min(_jaccard(a[:middle_a], b[:middle_b]), _jaccard(a[middle_a:], b[middle_b:]))


@kernel
def _jaccard(a: Array, b: Array) -> float:
    i = j = shared = np.uint64(0)
    while i < len(a) and j < len(b):
        left, right = a[i], b[j]
        shared += np.uint64(left == right)
        i += np.uint64(left <= right)
        j += np.uint64(left >= right)
    return float(shared / (len(a) + len(b) - shared)) if len(a) + len(b) else 1.0
