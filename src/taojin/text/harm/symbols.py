"""Text as the detector reads it: symbols with their disguises removed, and the break before each.

A symbol is a CJK character, a picture, or a word. Its shape is itself, but for numbers, account names and links, which
have one shape per kind: which number an advertisement gives does not matter, and that it gives one does.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from taojin.text import blocks
from taojin.text.characters import flag_table
from taojin.text.compiled import Array, inline, kernel, lean, stored_table
from taojin.text.packed import PACKED, byte_of, next_letters
from taojin.text.tokens import CHARACTER, folding_table
from taojin.text.utf8 import CODE_POINTS, decode

# What a character is. Up to LINE these are also the breaks, weakest first.
TIGHT, DOT, GAP, PAUSE, STOP, LINE, UNSEEN, SINGLE, DIGIT, LETTER = range(10)
_KIND_SHIFT = 21

# Noncharacters, so that a term can name a shape and no text does.
NUMBER, LONG_NUMBER, HANDLE, LINK, CHEAP_LINK, LONE_LETTER, HIDDEN = range(0xFDD0, 0xFDD7)
SHAPES = {"<number>": NUMBER, "<long>": LONG_NUMBER, "<handle>": HANDLE, "<link>": LINK, "<cheap>": CHEAP_LINK}

_PRIME, _WORD, _LOW = 0x01000193, 0x40000000, 0x3FFFFFFF
_AS_LETTER = np.array([ord(char) for char in "oi2eas6789"])  # v1agra, p0rn
_PLUS, _SPACE = ord("+"), ord(" ")
_SPELT_OUT = 3  # this many lone letters in a row are one word


def _hash(word: str) -> int:
    value = 0
    for char in word:
        value = (value + ord(char)) * _PRIME & _LOW
    return value | _WORD


_ENDINGS = np.array([_hash(ending) for ending in "com cn net org me ly".split()])
_CHEAP_ENDINGS = np.array([_hash(ending) for ending in "top cc vip xyz icu bet win fun club cyou pw buzz tk".split()])


class Symbols(NamedTuple):
    """Room for one text."""

    values: Array
    shapes: Array
    breaks: Array
    starts: Array
    """In characters."""


@stored_table("opencc", "regex")
def reading_table() -> Array:
    """For each code point, its kind and the character that it is read as."""
    forms = folding_table() & CHARACTER
    folded = forms[:CODE_POINTS]
    folded = np.where(folded < CODE_POINTS, folded, forms[folded])  # the first, where it folds to several
    swaps = np.arange(CODE_POINTS, dtype=np.uint32)
    for line in Path(__file__).with_name("disguises.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            meant, *disguises = (folded[ord(char)] for char in line.split())
            swaps[disguises] = meant
    folded = swaps[folded]
    classes = {  # a later class overrides an earlier one
        LETTER: r"\p{L}",
        DIGIT: r"[0-9]",
        SINGLE: r"[\p{Han}\p{Hiragana}\p{Katakana}\uac00-\ud7af\ufdd0-\ufdd4]",
        UNSEEN: r"[\p{M}\p{Cf}'’]",
        DOT: r"\.",
        PAUSE: r"[,、:“”\"()《》【】\t]",
        STOP: r"[。!?;]",
        LINE: r"[\n\r\u2028\u2029]",
    }
    flags = flag_table(*((1 << kind, members) for kind, members in classes.items()))[folded]
    kinds = np.full(CODE_POINTS, GAP, np.uint32)
    for kind in classes:
        kinds[flags & 1 << kind != 0] = kind
    return folded | kinds << _KIND_SHIFT


@kernel
def room_for(size: int) -> Symbols:
    return Symbols(
        np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size, np.uint8), np.empty(size, np.int32)
    )


@inline
def _entry(table: Array, code: int) -> Any:
    return np.int64(table[np.uint64(code)])


@inline
def _shape(value: int, letters: int, digits: int, after_dot: bool, digits_before: int) -> int:
    """A cheap link is a numbered name under a cheap ending, as throw-away sites have."""
    if not letters:
        return LONG_NUMBER if 7 <= digits <= 11 else NUMBER
    if digits >= 3:
        return HANDLE
    if after_dot:
        for ending in _ENDINGS:
            if value == ending:
                return LINK
        for ending in _CHEAP_ENDINGS:
            if value == ending:
                return CHEAP_LINK if digits_before >= 2 else value
    return value


@inline
def _extend(value: int, code: Any) -> int:
    return (value + code) * _PRIME & _LOW


@inline
def _read_word(data: Array, at: int, stop: int, table: Array, entry: Any) -> tuple[int, int, int, int, int]:
    """Read on from a letter or digit. Return the word's end, its further characters, its value, length and digits."""
    further = value = length = digits = 0
    while True:
        if entry >> _KIND_SHIFT == LETTER:
            value = _extend(value, entry & CHARACTER)
            more, packed = next_letters(data, at, stop)
            for step in range(PACKED):
                value = blocks.choose(step < more, _extend(value, np.int64(byte_of(packed, step))), value)
            length, at, further = length + 1 + more, at + more, further + more
        elif entry >> _KIND_SHIFT == DIGIT:
            value, length, digits = _extend(value, _AS_LETTER[(entry & CHARACTER) - ord("0")]), length + 1, digits + 1
        if at == stop:
            break
        code, after = decode(data, at)
        entry = _entry(table, code)
        if entry >> _KIND_SHIFT not in (UNSEEN, DIGIT, LETTER):
            break
        at, further = after, further + 1
    return at, further, value | (_WORD if digits < length else 2 * _WORD), length, digits


@lean
def read(data: Array, start: int, stop: int, table: Array, room: Symbols) -> int:
    """Fill `room` from the UTF-8 in `data[start:stop]`, and return how many symbols there are."""
    values, shapes, breaks, starts = room
    count, at, chars, gap = 0, start, 0, LINE
    lone, spelt, digits_before = 0, 0, 0
    while at < stop:
        code, at = decode(data, at)
        entry = _entry(table, code)
        kind, chars = entry >> _KIND_SHIFT, chars + 1
        if kind < SINGLE:
            if kind != UNSEEN:
                gap = max(gap, STOP if gap == DOT and code == _SPACE else kind)
            continue
        if code == _PLUS and count and gap < LINE and values[count - 1] >= _WORD:  # x + v is a sum, and not 加v
            gap = max(gap, PAUSE)
            continue
        i = np.uint64(count)
        breaks[i], starts[i] = gap, chars - 1
        value = shape = entry & CHARACTER
        if kind == SINGLE:
            lone = digits_before = 0
        else:
            first = value
            at, further, value, length, digits = _read_word(data, at, stop, table, entry)
            chars += further
            shape, digits_before = _shape(value, length - digits, digits, gap == DOT, digits_before), digits
            if length > 1 or digits:
                lone = 0
            else:
                shape = shape if first in (ord("a"), ord("i")) else LONE_LETTER
                lone = lone + 1 if gap <= GAP else 1
                spelt = _extend(spelt if lone > 1 else 0, first)
                if lone >= _SPELT_OUT:
                    count -= _SPELT_OUT - 1 if lone == _SPELT_OUT else 1
                    i, value, shape = np.uint64(count), spelt | _WORD, spelt | _WORD
        values[i], shapes[i] = value, shape
        count, gap = count + 1, TIGHT
    return count
