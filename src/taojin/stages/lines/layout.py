"""Cut texts into lines, and note the shape of each."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from taojin.text import blocks
from taojin.text.characters import flag_table
from taojin.text.compiled import Array, inline, kernel, lean
from taojin.text.utf8 import buffers, decode, from_buffers, previous_character

LONG = 900
"""Bytes. A longer line is neither boilerplate nor wrapped, so it is not read."""

LINE = np.dtype(
    [
        ("start", "i8"),
        ("first", "i8"),  # after the indent
        ("stop", "i8"),  # before trailing white space
        ("segment", "i4"),
        ("width", "i4"),  # columns in a fixed-width font, with the indent
        ("indent", "i4"),
        ("digits", "i2"),
        ("gaps", "i2"),  # spaces between words
        ("wide", "i2"),  # characters of two columns
        ("opens", "u2"),  # the classes of the first character
        ("closes", "u2"),  # and of the last
        ("verbatim", "?"),  # code, a table row or a line in a fence
        ("columns", "?"),  # laid out with runs of spaces
    ],
    align=True,
)

LOWER, LETTER, DIGIT, UNSPACED, STOP, PAUSE, CLOSER = (1 << bit for bit in range(7))
_CLASSES = (
    (LOWER, r"\p{Ll}"),
    (LETTER, r"\p{L}"),
    (DIGIT, r"\p{Nd}"),
    (UNSPACED, r"[\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\u30fc\uff00-\uff65]"),
    (STOP, r"[.!?。！？．…]"),
    (PAUSE, r"[,;:，；：、]"),
    (CLOSER, r"""["'”’」』]"""),
)
_SPACE, _TAB, _BAR, _BACKTICK, _TILDE = b" \t|`~"
_CODE_ENDS = tuple(b"{}")
_COLUMN_GAP = 3  # spaces


class Layout(NamedTuple):
    data: Array
    lines: Array
    offsets: Array
    """Segment `i` owns the lines from `offsets[i]` up to `offsets[i + 1]`. Each has at least one."""

    @property
    def blank(self) -> Array:
        return self.lines["first"] == self.lines["stop"]

    def texts(self, rows: Array) -> pa.Array:
        """Those lines, without the white space around them."""
        bounds = np.append(np.column_stack((self.lines["first"][rows], self.lines["stop"][rows])), len(self.data))
        return from_buffers(self.data, bounds).take(np.arange(len(rows)) * 2)

    def per_segment(self, values: Array) -> Array:
        return np.add.reduceat(values, self.offsets[:-1], dtype=np.int64)

    def total(self, values: Array) -> Array:
        """For each line, the sum of `values` over its segment."""
        return self.per_segment(values)[self.lines["segment"]]

    def before(self, marked: Array) -> Array:
        """For each line, how many marked lines precede it in its segment."""
        counts = np.cumsum(marked) - marked
        return counts - counts[self.offsets[:-1]][self.lines["segment"]]

    def after(self, marked: Array) -> Array:
        return self.total(marked) - self.before(marked) - marked


def lay_out(texts: pa.Array) -> Layout:
    data, offsets = buffers(texts)
    breaks = _find_breaks(data, offsets[0], offsets[-1])
    lines = np.zeros(len(breaks) + len(texts), LINE)
    line_offsets = np.searchsorted(breaks, offsets) + np.arange(len(offsets))
    _describe_all(data, offsets, breaks, line_offsets, flag_table(*_CLASSES), lines)
    return Layout(data, lines, line_offsets)


@kernel
def _find_breaks(data: Array, start: int, stop: int) -> Array:
    found, size = np.empty(stop - start, np.int64), 0  # pages that are never written to cost no memory
    for at in range(start, stop, blocks.BLOCK):
        breaks = blocks.equal(blocks.block_at(data, at, stop), ord("\n"))
        while breaks:
            found[size] = at + blocks.first(breaks)
            size, breaks = size + 1, blocks.without_first(breaks)
    return found[:size]


@lean
def _describe_all(data: Array, offsets: Array, breaks: Array, owned: Array, classes: Array, lines: Array) -> None:
    for segment in range(len(offsets) - 1):
        start, fence = offsets[segment], 0
        for row in range(owned[segment], owned[segment + 1]):
            stop = breaks[row - segment] if row + 1 < owned[segment + 1] else offsets[segment + 1]
            line = lines[row]
            line.segment = segment
            _trim(data, start, stop, line)
            start = stop + 1
            if line.first == line.stop:
                continue
            _describe(data, classes, line)
            mark = _fence_mark(data, line)
            line.verbatim |= fence != 0 or mark != 0
            if fence == 0:
                fence = mark
            elif mark & 0xFF == fence & 0xFF and mark >= fence:
                fence = 0


@inline
def _trim(data: Array, start: int, stop: int, line: Any) -> None:
    while stop > start and data[stop - 1] <= _SPACE:
        stop -= 1
    line.start = first = start
    while first < stop:
        code, after = decode(data, first)
        if code > _SPACE and code != 0x3000 and code != 0xA0:
            break
        line.indent += 4 if code == _TAB else 2 if code == 0x3000 else 1
        first = after
    line.first, line.stop = first, stop


@inline
def _describe(data: Array, classes: Array, line: Any) -> None:
    last = previous_character(data, line.stop)
    line.opens, line.closes = classes[decode(data, line.first)[0]], classes[decode(data, last)[0]]
    if line.stop - line.first > LONG:
        line.width, line.verbatim = LONG, data[line.first] == _BAR
        return
    chars = wide = signs = digits = gaps = runs = tabs = 0
    for at in range(line.first, line.stop, blocks.BLOCK):
        block = blocks.block_at(data, at, line.stop)
        spaces = blocks.equal(block, _SPACE)
        chars += min(line.stop - at, blocks.BLOCK) - blocks.count(blocks.between(block, 0x80, 0xBF))
        wide += blocks.count(blocks.between(block, 0xE3, 0xFF))
        signs += blocks.count(blocks.equal(block, 0xE2))  # quotation marks, dashes and ellipses: wide in Chinese fonts
        digits += blocks.count(blocks.digits(block))
        gaps += blocks.count(spaces)
        tabs |= blocks.equal(block, _TAB)
        for ahead in range(1, _COLUMN_GAP):
            spaces &= blocks.equal(blocks.block_at(data, at + ahead, line.stop), _SPACE)
        runs |= spaces
    wide += signs if wide else 0
    line.width, line.digits, line.gaps, line.wide = line.indent + chars + wide, digits, gaps, wide
    line.columns = runs != 0
    line.verbatim = tabs != 0 or data[line.first] == _BAR or data[last] in _CODE_ENDS


@inline
def _fence_mark(data: Array, line: Any) -> int:
    """The length and the character of the fence that this line opens or closes, or 0."""
    byte, at = data[line.first], line.first
    if byte != _BACKTICK and byte != _TILDE:
        return 0
    while at < line.stop and data[at] == byte:
        at += 1
    is_inline = at < line.stop and data[line.stop - 1] == byte
    return 0 if at - line.first < 3 or is_inline else (at - line.first) << 8 | np.int64(byte)
