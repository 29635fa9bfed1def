"""Read through the backslash escapes of JSON and code, so that none hides a value or is cut in half by a mask."""

import numpy as np

from taojin.text import blocks
from taojin.text.compiled import Array, inline, kernel, lean

_BACKSLASH, _QUOTE, _SLASH, _N, _R, _T, _B, _F, _U, _X = b'\\"/nrtbfux'
_NO_ESCAPE, _UNREADABLE = -1, 0xFFFD


def unescape(data: Array, offsets: Array) -> tuple[Array, Array] | None:
    """The data and offsets of the same texts with their escapes decoded, or None if they have none."""
    if _next_escape(data, offsets[0], offsets[-1])[2] == _NO_ESCAPE:
        return None
    plain, plain_offsets = _decode(data, offsets)
    plain.flags.writeable = plain_offsets.flags.writeable = False  # as `buffers` gives them
    return plain, plain_offsets


@inline
def _hexadecimal(data: Array, at: int, end: int) -> int:
    number = 0
    for place in range(at, end):
        digit, letter = np.int64(data[place]) - 0x30, (np.int64(data[place]) | 0x20) - 0x61
        if not (0 <= digit < 10 or 0 <= letter < 6):
            return _NO_ESCAPE
        number = 16 * number + (digit if digit < 10 else 10 + letter)  # type: ignore[assignment]
    return number


@lean
def _next_escape(data: Array, at: int, end: int) -> tuple[int, int, int]:
    """Its start, end and code point. It takes a whole run of backslashes, as JSON inside JSON doubles them."""
    while at < end:
        at = blocks.find(data, at, end, _BACKSLASH)
        start = at
        while at < end and data[at] == _BACKSLASH:
            at += 1
        if at == end:
            break
        sign = data[at]
        if sign in (_QUOTE, _SLASH):
            return start, at + 1, np.int64(sign)  # type: ignore[return-value]
        if sign in (_N, _R, _T, _B, _F):
            return start, at + 1, 0x09 if sign == _T else 0x0A
        stop = at + (5 if sign == _U else 3)
        point = _hexadecimal(data, at + 1, stop) if sign in (_U, _X) and stop <= end else _NO_ESCAPE
        if point != _NO_ESCAPE:
            is_part = 0xD800 <= point < 0xE000 or (sign == _X and point >= 0x80)  # of a character
            return start, stop, _UNREADABLE if is_part else point
    return end, end, _NO_ESCAPE


@inline
def _width(point: int) -> int:
    return 0 if point == _NO_ESCAPE else 1 if point < 0x80 else 2 if point < 0x800 else 3


@kernel
def _decode(data: Array, offsets: Array) -> tuple[Array, Array]:
    plain, plain_offsets = np.empty(offsets[-1] - offsets[0], np.uint8), np.zeros(len(offsets), np.int64)
    size = 0
    for row in range(len(offsets) - 1):
        at = offsets[row]
        while at < offsets[row + 1]:
            start, stop, point = _next_escape(data, at, offsets[row + 1])
            for step in range(start - at):
                plain[np.uint64(size + step)] = data[np.uint64(at + step)]
            size, at, width = size + start - at, stop, _width(point)
            for step in range(width):
                bits = point >> 6 * (width - 1 - step)
                plain[size + step] = 0x80 | bits & 0x3F if step else bits if width == 1 else bits | 0x80 + 0x20 * width
            size += width
        plain_offsets[row + 1] = size
    return plain[:size], plain_offsets


@kernel
def escaped_spans(data: Array, offsets: Array, plain_offsets: Array, spans: Array) -> Array:
    """Rows of `(start, end, text)` in the decoded data, in order, as rows of `(start, end)` in the escaped data."""
    moved = np.empty((len(spans), 2), np.int64)
    row, shift, start, stop, point = -1, 0, 0, 0, _NO_ESCAPE
    for index in range(len(spans)):
        if spans[index, 2] != row:
            row = spans[index, 2]
            shift = offsets[row] - plain_offsets[row]
            start, stop, point = _next_escape(data, offsets[row], offsets[row + 1])
        for side in range(2):
            while point != _NO_ESCAPE and start < spans[index, side] + shift:
                shift += stop - start - _width(point)
                start, stop, point = _next_escape(data, stop, offsets[row + 1])
            moved[index, side] = spans[index, side] + shift
    return moved
