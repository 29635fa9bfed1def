"""Cut text into sentences of tokens. Unlike `taojin.text.tokens`, punctuation and capitals count: they mark names."""

from typing import NamedTuple

import numpy as np

from taojin.text.characters import flag_table
from taojin.text.compiled import Array, inline, kernel
from taojin.text.tokens import CHARACTER, SEVERAL, folding_table, mix
from taojin.text.utf8 import decode

LONGEST = 512  # tokens in a sentence
MARGIN = 4  # empty tokens on either side, so that no feature needs a test for the edge

# Shapes. Only a HAN token or one from CAPITALISED on can be part of a name.
EDGE, SIGN, NUMBER, SMALL, HAN, SPACE, CAPITALISED, INITIAL, CAPITALS = range(9)

_HAN, _LETTER, _CAPITAL, _DIGIT, _SPACE, _STOP, _PAUSE = (1 << bit for bit in range(7))
_CLASSES = (
    (_HAN, r"\p{Han}"),
    (_LETTER, r"[\p{Latin}\p{Mn}_]"),
    (_CAPITAL, r"\p{Lu}"),
    (_DIGIT, r"\p{Nd}"),
    (_SPACE, r"[\p{Zs}\t\r]"),
    (_STOP, r"[。！？\n]"),
    (_PAUSE, r"[,.，；]"),
)
_DOTS = tuple(map(ord, "·•・‧"))
_OPEN, _CLOSE = b"<>"


class Sentence(NamedTuple):
    """Room for one sentence. Token `i` is at `i + MARGIN`."""

    hashes: Array
    shapes: Array
    starts: Array
    ends: Array


def tables() -> tuple[Array, Array]:
    return flag_table(*_CLASSES), folding_table()


@kernel
def new_sentence() -> Sentence:
    size = LONGEST + 2 * MARGIN
    return Sentence(
        np.zeros(size, np.uint64), np.zeros(size, np.uint8), np.zeros(size, np.int64), np.zeros(size, np.int64)
    )


@inline
def _folded(point: int, folding: Array) -> np.uint64:
    if point in _DOTS:
        return np.uint64(_DOTS[0])
    return np.uint64(point if folding[point] & SEVERAL else folding[point] & CHARACTER)


@kernel
def read_sentence(data: Array, at: int, end: int, flags: Array, folding: Array, into: Sentence) -> tuple[int, int]:
    """Fill `into` from byte `at` on. Return the count of tokens, and the byte after them."""
    hashes, shapes, starts, ends = into
    slot = MARGIN
    while at < end and slot < LONGEST + MARGIN:
        start = at
        point, at = decode(data, at)
        kind, value, size, capitals = flags[point], mix(_folded(point, folding)), 1, int(flags[point] & _CAPITAL > 0)
        run = kind & (_LETTER | _DIGIT | _SPACE)
        while run and at < end:
            point, after = decode(data, at)
            if not flags[point] & run:
                break
            value = mix(value + _folded(point, folding))
            at, size, capitals = after, size + 1, capitals + int(flags[point] & _CAPITAL > 0)
        shape = HAN if kind & _HAN else SIGN
        if kind & _SPACE:
            if slot == MARGIN or data[start - 1] < 0x80 or shapes[slot - 1] in (SMALL, CAPITALISED):
                continue  # between English words a space says nothing
            shape, value = SPACE, np.uint64(SPACE)
        elif kind & _DIGIT:
            shape, value = NUMBER, np.uint64(NUMBER)
        elif kind & _LETTER:
            is_placeholder = slot > MARGIN and data[start - 1] == _OPEN and at < end and data[at] == _CLOSE
            shape = INITIAL if size == 1 else CAPITALS if capitals == size else CAPITALISED
            shape = shape if kind & _CAPITAL and not is_placeholder else SMALL
        hashes[slot], shapes[slot], starts[slot], ends[slot] = value, shape, start, at
        slot += 1
        if kind & _STOP or (kind & _PAUSE and slot > LONGEST - 100):
            break
    for edge in range(slot, slot + MARGIN):
        hashes[edge], shapes[edge] = 0, EDGE
    return slot - MARGIN, at
