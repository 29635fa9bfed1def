"""The first pass: the few stretches of text that could hold personal data, found in compiled code."""

import numpy as np

from taojin.text import blocks
from taojin.text.blocks import between, equal
from taojin.text.compiled import Array, inline, kernel, lean
from taojin.text.pii.clues import read_number, read_sign, read_word
from taojin.text.pii.folding import skip_back, skip_forward
from taojin.text.utf8 import decode

REACH = 96  # characters kept on each side of a clue; no pattern may look further from one

_ZERO, _COLON, _AT, _A, _T, _ROUND, _SQUARE = b"0:@at)]"  # the colon comes right after the nine


@inline
def _clue_starts(data: Array, at: int, end: int) -> blocks.Mask:
    """Where in a block a digit, colon, at sign, 号, 號 or `at]` starts, in any width."""
    first, second, third = (
        blocks.block_at(data, at, end),
        blocks.block_at(data, at + 1, end),
        blocks.block_at(data, at + 2, end),
    )
    narrow = between(first, _ZERO, _COLON) | equal(first, _AT)
    wide = equal(first, 0xEF) & equal(second, 0xBC) & (between(third, 0x90, 0x9A) | equal(third, 0xA0))
    simplified = equal(first, 0xE5) & equal(second, 0x8F) & equal(third, 0xB7)
    traditional = equal(first, 0xE8) & equal(second, 0x99) & equal(third, 0x9F)
    spelled = equal(first, _A) & equal(second, _T) & (equal(third, _ROUND) | equal(third, _SQUARE))
    return narrow | wide | simplified | traditional | spelled


@lean
def _next_clue(data: Array, at: int, end: int) -> int:
    """The next byte at which a clue starts, or `end`."""
    while at < end:
        starts = _clue_starts(data, at, end)
        if starts:
            return at + blocks.first(starts)
        at += blocks.BLOCK
    return end


@kernel
def find_windows(data: Array, offsets: Array, table: Array, classes: Array) -> Array:
    """Rows of `(start, end, text, flags)`: the bytes within REACH of a clue, in order, joined where they overlap."""
    found = [(0, 0, 0, 0)][:0]  # empty, but with a type for numba
    for text in range(len(offsets) - 1):
        first, end = offsets[text], offsets[text + 1]
        at = floor = word_end = first
        while at < end:
            at = _next_clue(data, at, end)
            if at == end:
                break
            point, after = decode(data, at)
            start, stop, flags = at, after, 0
            if not _ZERO <= table[point] <= _COLON:
                flags = read_sign(data, at, first, table, classes)
            elif at >= word_end:
                flags, start, word_end = read_word(data, at, first, end, table, classes)
                stop = word_end
            if _ZERO <= table[point] < _COLON:
                number_flags, after = read_number(data, at, first, end, table, classes)
                flags |= number_flags
            if flags:
                start = skip_back(data, start, floor, REACH, table)
                if floor > first and start <= floor:
                    start, _, _, earlier = found.pop()
                    flags |= earlier
                floor = max(floor, skip_forward(data, max(stop, after), end, REACH, table))
                found.append((start, floor, text, flags))
            at = after
    windows = np.empty((len(found), 4), np.int64)
    for index, window in enumerate(found):
        windows[index, 0], windows[index, 1], windows[index, 2], windows[index, 3] = window
    return windows
