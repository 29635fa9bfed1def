"""Fold the many ways to write a digit, dash or space into one, so that the patterns need know only ASCII."""

import functools

import numpy as np

from taojin.text.compiled import Array, kernel, lean
from taojin.text.utf8 import CODE_POINTS, decode, previous_character

UNCHANGED, DROPPED = 0, 255

_INVISIBLE = (
    "\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}\N{WORD JOINER}"
    "\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}\N{LEFT-TO-RIGHT EMBEDDING}\N{LEFT-TO-RIGHT OVERRIDE}"
    "\N{POP DIRECTIONAL FORMATTING}\N{ZERO WIDTH NO-BREAK SPACE}"
)
_VARIANTS = {
    " ": "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}\N{EN SPACE}\N{EM SPACE}"
    "\N{FIGURE SPACE}\N{THIN SPACE}\N{HAIR SPACE}",
    "-": "\N{HYPHEN}\N{NON-BREAKING HYPHEN}\N{FIGURE DASH}\N{EN DASH}\N{EM DASH}\N{HORIZONTAL BAR}\N{MINUS SIGN}"
    "\N{SMALL HYPHEN-MINUS}\N{SMALL EM DASH}\N{BOX DRAWINGS LIGHT HORIZONTAL}"
    "\N{KATAKANA-HIRAGANA PROLONGED SOUND MARK}",
    ".": "\N{MIDDLE DOT}\N{KATAKANA MIDDLE DOT}",
}
_FULL_WIDTH_SHIFT = ord("\N{FULLWIDTH DIGIT ZERO}") - ord("0")


@functools.cache
def fold_table() -> Array:
    """For each code point, the ASCII character that stands for it, or UNCHANGED, or DROPPED."""
    table = np.full(CODE_POINTS, UNCHANGED, np.uint8)
    table[:128] = np.arange(128)
    printable = np.arange(ord("!"), ord("~") + 1)
    table[printable + _FULL_WIDTH_SHIFT] = printable
    table[0xD800:0xE000] = 0x1A  # a lone surrogate, which RE2 cannot read, becomes ASCII's SUBSTITUTE
    table[[ord(char) for char in _INVISIBLE]] = DROPPED
    for plain, variants in _VARIANTS.items():
        table[[ord(char) for char in variants]] = ord(plain)
    return table


@kernel
def fold_windows(data: Array, windows: Array, table: Array) -> tuple[Array, Array]:
    """The folded text of each `(start, end)` range of bytes, as the data and offsets of a string array."""
    folded = np.empty((windows[:, 1] - windows[:, 0]).sum(), np.uint8)
    offsets = np.zeros(len(windows) + 1, np.int64)
    size = 0
    for index in range(len(windows)):
        at, end = windows[index, 0], windows[index, 1]
        while at < end:
            point, after = decode(data, at)
            if table[point] == UNCHANGED:
                for byte in range(at, after):
                    folded[size] = data[byte]
                    size += 1
            elif table[point] != DROPPED:
                folded[size] = table[point]
                size += 1
            at = after
        offsets[index + 1] = size
    return folded[:size], offsets


@lean
def skip_forward(data: Array, at: int, limit: int, count: int, table: Array) -> int:
    """The byte after `count` characters of folded text from byte `at`, at most `limit`."""
    while count > 0 and at < limit:
        point, at = decode(data, at)
        count -= table[point] != DROPPED
    return at


@lean
def skip_back(data: Array, at: int, limit: int, count: int, table: Array) -> int:
    """The byte `count` characters of folded text before byte `at`, at least `limit`."""
    while count > 0 and at > limit:
        at = previous_character(data, at)
        count -= table[decode(data, at)[0]] != DROPPED
    return at
