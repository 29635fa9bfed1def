"""Texts as sequences of numbers, which is how the n-gram model and the linear classifier read them."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from taojin.text import blocks
from taojin.text.characters import flag_table
from taojin.text.compiled import Array, lean, stored_table
from taojin.text.packed import PACKED, byte_of, next_letters
from taojin.text.tokens import combine, folding_table
from taojin.text.utf8 import CODE_POINTS, buffers, character_start, decode

WINDOWS = 4
_SPACE, _DIGIT, _LETTER, _MARK = 1, 2, 4, 8
_KIND_BITS = 4
_NUMBER = np.int64(1)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_SAME_MARKS = ("'‘’", '"“”「」『』', "-‐‑")  # which of them a text uses says where it was typed, and no more


class Symbols(NamedTuple):
    """Text `i` is `values[offsets[i]:offsets[i + 1]]`."""

    values: Array
    offsets: Array

    @classmethod
    def of(cls, sequences: Iterable[Array]) -> Self:
        parts = [np.empty(0, np.uint32), *sequences]
        return cls(np.concatenate(parts).astype(np.uint32), np.cumsum([len(part) for part in parts]))

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def split(self) -> list[Array]:
        return np.split(self.values, self.offsets[1:])[:-1]


def characters(texts: Iterable[str]) -> Symbols:
    """Every code point as it stands, for a model that is to give bits per character."""
    return Symbols.of(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4") for text in texts)


def words_and_marks(texts: pa.Array, most: int) -> Symbols:
    """Up to `most` tokens of each text, from four evenly spread windows if it has more.

    A token is a word, a CJK character or a punctuation mark, folded as in `taojin.text.tokens`. All numbers are one
    token, a run of one mark counts twice at most, and white space only ends a word: layout tells nothing.

    >>> first, second = words_and_marks(pa.array(["漢字， Ok 12", "汉\\n字,OK 7"]), 100).split()
    >>> len(first), (first == second).all().item()
    (5, True)
    """
    data, offsets = buffers(texts)
    values, ends = np.empty(np.minimum(np.diff(offsets), most).sum(), np.uint32), np.zeros(len(offsets), np.int64)
    _read_windows(data, offsets, _symbol_table(), most // WINDOWS, values, ends)
    return Symbols(values[: ends[-1]], ends)


@stored_table("opencc", "regex")
def _symbol_table() -> Array:
    """For each code point, a number for its folded form, and its kind."""
    kinds = flag_table(
        (_SPACE, r"[\s\p{Cc}\p{Cf}]"),
        (_DIGIT, r"\p{Nd}"),
        (_LETTER, rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]"),
        (_MARK, r"[\p{P}\p{S}]"),
    )
    folded = folding_table()[:CODE_POINTS].copy()
    for marks in _SAME_MARKS:
        folded[[ord(mark) for mark in marks]] = ord(marks[0])
    return folded << _KIND_BITS | kinds


@lean
def _read_windows(data: Array, offsets: Array, table: Array, per_window: int, values: Array, ends: Array) -> None:
    count = 0
    for text in range(len(offsets) - 1):
        start, stop = offsets[text], offsets[text + 1]
        at = start
        for window in range(WINDOWS):
            at = character_start(data, max(at, start + (stop - start) * window // WINDOWS), stop)
            at, count = _read(data, at, stop, table, values, count, ends[text] + per_window * (window + 1))
        ends[text + 1] = count


@lean
def _read(data: Array, at: int, stop: int, table: Array, values: Array, count: int, enough: int) -> tuple[int, int]:
    """Append tokens until there are `enough`. Return where reading stopped, and how many there are."""
    mark, repeats = np.int64(0), 0
    while at < stop and count < enough:
        code, at = decode(data, at)
        entry = np.int64(table[np.uint64(code)])
        if entry & _SPACE:
            continue
        if entry & _MARK:
            mark, repeats = entry, repeats + 1 if entry == mark else 0
            if repeats > 1:
                continue
        else:
            mark = np.int64(0)
        if entry & (_DIGIT | _LETTER):
            word, kinds = combine(np.uint64(0), entry), entry
            more, packed = next_letters(data, at, stop)
            for step in range(PACKED):
                word = blocks.choose(step < more, combine(word, table[byte_of(packed, step)]), word)
            kinds, at = kinds | _LETTER * (more > 0), at + more
            while at < stop:
                code, after = decode(data, at)
                entry = np.int64(table[np.uint64(code)])
                if not entry & (_DIGIT | _LETTER):
                    break
                word, kinds, at = combine(word, entry), kinds | entry, after
            entry = np.int64(word >> np.uint64(32)) if kinds & _LETTER else _NUMBER
        values[np.uint64(count)] = entry
        count += 1
    return at, count
