"""GBK and Big5 still decode after they lose a byte, but from there on every pair is cut in the wrong place."""

import re
from functools import cache

import numpy as np

from taojin.stages.normalize.likelihood import CHANCE_BITS, best_stretch, code_points, count_non_ascii, table
from taojin.text.compiled import Array, kernel, stored_table

_FIRST_HAN, _LAST_PRIVATE = 0x3400, 0xF8FF
_RARE_BITS = 17
_MAX_ODD_STRETCH = 22  # bits worse than chance: three or four unheard-of characters in a row
_BESIDE_LETTER = re.compile("[A-Za-z]([\u3400-\u9fff])(?![^\0-\x7f])|(?<![^\0-\x7f])([\u3400-\u9fff])(?=[A-Za-z])")

_SOFT_HYPHEN = 0xAD  # invisible when read as Latin-1, so it is often stripped
_ASCII_BITS, _LOSS_BITS, _INVALID_BITS = 7, 2, 40


def is_miscut(data: bytes, codec: str, keeps_soft_hyphens: bool = False) -> bool:
    """Whether `data`, which is valid in `codec`, seems to have lost a byte or to hold one that does not belong.

    >>> whole = "原标题：AI".encode("gbk")
    >>> is_miscut(whole, "gbk"), is_miscut(whole.replace(b"\\xad", b""), "gbk")
    (False, True)
    """
    text = data.decode(codec)
    if _has_odd_stretch(text) or _has_stray_character(text):
        return True
    has_four_byte_codes = len(data) > len(text) + count_non_ascii(text)
    if keeps_soft_hyphens or _SOFT_HYPHEN in data or has_four_byte_codes:
        return False
    return _lost_a_soft_hyphen(np.frombuffer(data, np.uint8), _pair_bits(codec))


def _has_odd_stretch(text: str) -> bool:
    codes = code_points(text)
    han = codes[(codes >= _FIRST_HAN) & (codes <= _LAST_PRIVATE)]
    return best_stretch(table("bits")[han] - CHANCE_BITS) > _MAX_ODD_STRETCH


def _has_stray_character(text: str) -> bool:
    """A rare character in a Western word, as the ül of Müller would become."""
    return any(table("bits")[ord(after or before)] >= _RARE_BITS for after, before in _BESIDE_LETTER.findall(text))


@cache
def _pair_bits(codec: str) -> Array:
    """The bits of the character that each two bytes stand for."""
    characters = _pair_characters(codec)
    return np.where(characters > 0, table("bits")[characters], _INVALID_BITS).astype(np.int8)


@stored_table()
def _pair_characters(codec: str) -> Array:
    characters = np.zeros((256, 256), np.uint32)
    for code in range(0x8100, 0xFF00):
        if len(char := code.to_bytes(2).decode(codec, "replace")) == 1 and char != "\ufffd":
            characters[divmod(code, 256)] = ord(char)
    return characters


@kernel
def _lost_a_soft_hyphen(data: Array, pair_bits: Array) -> bool:
    """Whether the bytes read better if some are paired with an AD that is not there (Viterbi's algorithm)."""
    as_is, mended = np.zeros(len(data) + 2, np.int64), np.zeros(len(data) + 2, np.int64)  # the bits from here on
    for at in range(len(data) - 1, -1, -1):
        byte = data[at]
        if byte < 0x80:
            as_is[at], mended[at] = _ASCII_BITS + as_is[at + 1], _ASCII_BITS + mended[at + 1]
            continue
        pair = pair_bits[byte, data[at + 1]] if at + 1 < len(data) else _INVALID_BITS
        alone = min(pair_bits[byte, _SOFT_HYPHEN], pair_bits[_SOFT_HYPHEN, byte]) + _LOSS_BITS
        as_is[at], mended[at] = pair + as_is[at + 2], min(pair + mended[at + 2], alone + mended[at + 1])
    return mended[0] < as_is[0]
