"""Find the line breaks that only a fixed page width put there.

A text is hard-wrapped if most of it lies in lines that reach one margin, and several of those stop in mid-sentence.
Verse and lists fail the second test: their lines end at a pause, or the next starts with a capital or a marker.
"""

from typing import Any

import numpy as np

from taojin.stages.lines.layout import CLOSER, DIGIT, LETTER, LOWER, PAUSE, STOP, UNSPACED, Layout
from taojin.text.compiled import Array, inline, lean
from taojin.text.utf8 import decode

NARROWEST, WIDEST = 36, 140  # columns: a newspaper's 18 Han characters, and a wide printed page
ENOUGH_EVIDENCE = 6
_BULLETS = np.array([ord(char) for char in "#*•·●○■□◆◇▲△★☆※>【"])
_DASHES = np.array([ord(char) for char in "-+–—"])
_NUMERALS = np.array([ord(char) for char in "0123456789一二三四五六七八九十百零"])
_BRACKETS = np.array([ord(char) for char in "(（[［第"])
_AFTER_NUMBER = np.array([ord(char) for char in ".．、)）]］章节条"])


def find_wraps(layout: Layout, wanted: Array) -> Array:
    """For each line of the `wanted` segments, whether its paragraph goes on in the next."""
    wraps = np.zeros(len(layout.lines), bool)
    _find_wraps(layout.data, layout.lines, layout.offsets, wanted, np.zeros(WIDEST + 2, np.int64), wraps)
    return wraps


@lean
def _find_wraps(data: Array, lines: Array, offsets: Array, wanted: Array, mass: Array, wraps: Array) -> None:
    for segment in range(len(wanted)):
        begin, end = offsets[segment], offsets[segment + 1]
        if not wanted[segment] or end - begin < 3:
            continue
        margin = _margin(lines, begin, end, mass)
        if not NARROWEST <= margin <= WIDEST:
            continue
        indents = 0
        for row in range(begin + 1, end - 1):
            indents += lines[row].indent > lines[row + 1].indent and lines[row + 1].width > 0
        for row in range(begin, end - 1):
            line, following = lines[row], lines[row + 1]
            # Only where indents mark the paragraphs can a sentence end at the margin and its paragraph go on.
            ends = line.closes & (STOP | CLOSER) != 0 and not following.opens & LOWER and indents < 2
            goes_on = row > begin and wraps[row - 1] and lines[row - 1].indent >= line.indent
            is_full = not ends and _is_full(data, line, following, margin)
            wraps[row] = is_full and _may_join(data, line, following, goes_on)
        _keep_paragraphs(data, lines, begin, end, wraps)
        evidence = joined = 0
        for row in range(begin, end - 1):
            if wraps[row]:
                line, following = lines[row], lines[row + 1]
                joined += line.width + (following.width if following.closes & STOP else 0)
                evidence += _evidence(line, following, margin)
        overlong = mass[min(margin + margin // 4, WIDEST + 1) :].sum()
        if evidence < ENOUGH_EVIDENCE or joined < 0.3 * mass.sum() or overlong > 0.2 * joined:
            wraps[begin:end].fill(False)


@inline
def _margin(lines: Array, begin: int, end: int, mass: Array) -> int:
    """The width that a quarter of the text reaches. A few overlong lines do not move it."""
    mass.fill(0)
    for row in range(begin, end):
        mass[min(lines[row].width, WIDEST + 1)] += lines[row].width
    margin, left = WIDEST + 1, mass.sum() // 4
    while mass[margin] < left:
        left -= mass[margin]
        margin -= 1
    return margin


@inline
def _is_full(data: Array, line: Any, following: Any, margin: int) -> bool:
    """Whether the next word would not have fitted."""
    word = 0
    while following.first + word < following.stop and 0x20 < data[following.first + word] < 0x80:
        word += 1
    if line.wide:  # its digits may have been full-width when it was wrapped
        return line.width <= margin + 8 and line.width + line.digits + word >= margin - 5
    return 0.5 * margin <= line.width <= 1.25 * margin and line.width + word >= 0.85 * margin


@inline
def _may_join(data: Array, line: Any, following: Any, goes_on: bool) -> bool:
    if following.width == 0 or line.verbatim or following.verbatim or line.columns or following.columns:
        return False
    in_block = goes_on or following.opens & LOWER or (line.wide and not line.closes & (STOP | PAUSE | CLOSER))
    if following.indent > line.indent or (following.indent == line.indent > 0 and not in_block):
        return False
    is_table = 3 * line.digits > line.width and 4 * following.digits > following.width
    is_heading = data[line.first] == 0x23 or (decode(data, line.first)[0] == 0x3010 and line.closes & LETTER == 0)
    return not (is_table or is_heading or _starts_item(data, following, line.closes & (STOP | PAUSE) != 0))


@lean
def _starts_item(data: Array, line: Any, after_pause: bool) -> bool:
    """Whether the line starts with a bullet, or with a number as in `3.`, `(二)` or `第五条`."""
    if line.opens & LETTER and not line.opens & UNSPACED:
        return False
    code, at = decode(data, line.first)
    if code in _BULLETS or (code in _DASHES and (after_pause or at == line.stop or data[at] <= 0x2D)):
        return True
    at, numerals = at if code in _BRACKETS else line.first, 0
    while at < line.stop and numerals < 5:
        code, at = decode(data, at)
        if code not in _NUMERALS:
            goes_on = at < line.stop and not 0x30 <= data[at] <= 0x39
            return numerals > 0 and code in _AFTER_NUMBER and (after_pause or (goes_on and numerals < 3))
        numerals += 1
    return False


@inline
def _evidence(line: Any, following: Any, margin: int) -> int:
    """A lower-case word after a break says much. Chinese has no such sign, but it is wrapped to the very column."""
    if not _is_cut(line, following):
        return 0
    if not line.wide:
        return 3
    return 2 if line.width <= margin + 1 and line.width + min(line.digits, 6) >= margin - 1 else 0


@inline
def _is_cut(line: Any, following: Any) -> bool:
    if line.closes & (STOP | PAUSE):
        return line.closes & UNSPACED == 0 and following.opens & LOWER != 0
    return following.opens & (LOWER | UNSPACED) != 0 or (line.closes & UNSPACED != 0 and following.opens & DIGIT != 0)


@inline
def _keep_paragraphs(data: Array, lines: Array, begin: int, end: int, wraps: Array) -> None:
    """Undo each run of joins that has no sentence in it: headlines and list items can be of one length too."""
    first, cuts = begin, 0
    for row in range(begin, end):
        if wraps[row]:
            cuts += _is_cut(lines[row], lines[row + 1])
            continue
        is_prose = lines[row].closes & (STOP | CLOSER | PAUSE) or _has_stop(data, lines[first].first, lines[row].stop)
        if not (is_prose and (cuts > 0 or row - first < 3)):
            wraps[first:row].fill(False)
        first, cuts = row + 1, 0


@inline
def _has_stop(data: Array, start: int, stop: int) -> bool:
    window = 0
    for at in range(start, stop):
        window = (window << 8 | data[at]) & 0xFFFFFF
        if window in (0xE38082, 0xEFBC8C) or window & 0xFFFF in (0x2E20, 0x2C20):  # 。 ， ". " and ", "
            return True
    return False
