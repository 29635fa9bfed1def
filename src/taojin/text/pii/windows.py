"""The first pass: the few stretches of text that could hold personal data, found in compiled code."""

import numpy as np

from taojin.text.compiled import Array, inline, kernel
from taojin.text.pii.clues import read_number, read_sign, read_word
from taojin.text.pii.folding import skip_back, skip_forward
from taojin.text.utf8 import decode

REACH = 96  # characters kept on each side of a clue; no pattern may look further from one

_ZERO, _COLON, _AT, _A, _T, _ROUND, _SQUARE = b"0:@at)]"  # the colon comes right after the nine
_BLOCK = 32


@inline
def _starts_clue(data: Array, at: int) -> bool:
    """Whether a digit, colon, at sign, 号 or `at]` starts here, in any width. It has no branch, so it vectorises."""
    i = np.uint64(at)
    first, second, third = data[i], data[i + np.uint64(1)], data[i + np.uint64(2)]
    narrow = ((first >= _ZERO) & (first <= _COLON)) | (first == _AT)
    wide = (first == 0xEF) & (second == 0xBC) & (((third >= 0x90) & (third <= 0x9A)) | (third == 0xA0))
    house = ((first == 0xE5) & (second == 0x8F) & (third == 0xB7)) | (
        (first == 0xE8) & (second == 0x99) & (third == 0x9F)
    )
    return narrow | wide | house | ((first == _A) & (second == _T) & ((third == _ROUND) | (third == _SQUARE)))


@inline
def _next_clue(data: Array, at: int, end: int) -> int:
    """The next byte at which a clue may start. A text's last two bytes always may."""
    while at + _BLOCK + 2 <= end:
        found = False
        for step in range(_BLOCK):
            found |= _starts_clue(data, at + step)
        if found:
            break
        at += _BLOCK
    while at + 2 < end:
        if _starts_clue(data, at):
            return at
        at += 1
    while at < end and data[at] & 0xC0 == 0x80:
        at += 1
    return at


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
