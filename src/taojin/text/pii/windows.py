"""The first pass: the few stretches of text that could hold personal data, found in compiled code."""

import numpy as np

from taojin.text.compiled import Array, inline, kernel
from taojin.text.pii.folding import DROPPED, skip_back, skip_forward
from taojin.text.utf8 import decode

REACH = 96  # characters kept on each side of a clue; no pattern may look further from one

_ZERO, _NINE, _AT = b"09@"
_SEPARATORS = tuple(b" -.()")
_HAN_ONE = ord("一")  # scans have it for a dash
_LONGEST_GAP = 8
_LOCAL_DIGITS, _MOBILE_DIGITS = 7, 11
_BLOCK = 32


@inline
def _starts_clue(data: Array, at: int) -> bool:
    """Whether a digit or an at sign starts here, in ASCII or full width. It has no branch, so it vectorises."""
    i = np.uint64(at)
    first, second, third = data[i], data[i + np.uint64(1)], data[i + np.uint64(2)]
    narrow = ((first >= _ZERO) & (first <= _NINE)) | (first == _AT)
    return narrow | ((first == 0xEF) & (second == 0xBC) & (((third >= 0x90) & (third <= 0x99)) | (third == 0xA0)))


@inline
def _next_clue(data: Array, at: int, end: int) -> int:
    """The next byte at which a digit or an at sign may start. A text's last two bytes always may."""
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


@inline
def _read_clue(data: Array, at: int, end: int, table: Array) -> tuple[bool, int]:
    """Read an at sign or a run of digit groups; return whether it deserves a look, and its end.

    A run does with eleven digits in all, or seven in two neighbouring groups. That passes over dates.
    """
    point, last = decode(data, at)
    if not _ZERO <= table[point] <= _NINE:
        return table[point] == _AT, last
    total = group = previous_group = gap = 0
    deserves = False
    while at < end and gap <= _LONGEST_GAP:
        point, at = decode(data, at)
        if _ZERO <= table[point] <= _NINE:
            if gap:
                previous_group, group, gap = group, 0, 0
            total, group, last = total + 1, group + 1, at
            deserves |= total >= _MOBILE_DIGITS or previous_group + group >= _LOCAL_DIGITS
        elif table[point] in _SEPARATORS or point == _HAN_ONE:
            gap += 1
        elif table[point] != DROPPED:
            break
    return deserves, last


@kernel
def find_windows(data: Array, offsets: Array, table: Array) -> Array:
    """Rows of `(start, end, text)`: the bytes within REACH of a clue, in order, joined where they overlap."""
    found = [(0, 0, 0)][:0]  # empty, but with a type for numba
    for text in range(len(offsets) - 1):
        at, end = offsets[text], offsets[text + 1]
        floor, is_open = at, False
        while at < end:
            at = _next_clue(data, at, end)
            if at == end:
                break
            deserves, after = _read_clue(data, at, end, table)
            if deserves:
                start = skip_back(data, at, floor, REACH, table)
                if is_open and start <= floor:
                    start = found.pop()[0]
                floor, is_open = skip_forward(data, after, end, REACH, table), True
                found.append((start, floor, text))
            at = after
    windows = np.empty((len(found), 3), np.int64)
    for index, window in enumerate(found):
        windows[index, 0], windows[index, 1], windows[index, 2] = window
    return windows
