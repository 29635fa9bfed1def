"""One pass over a text's tokens: stop words, advertising phrases and vocabulary.

The word lists are matched as tokens, so case, width and Traditional forms need no entries of their own.
"""

from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from taojin.text.compiled import Array, inline, lean
from taojin.text.tokens import CJK, LETTER, Tokens, folding_table, room_for, tokenize
from taojin.text.utf8 import buffers

WINDOW = 50
SLOTS = 1 << 12
_SHIFT = np.uint64(64 - 12)
_OPENING_SHIFT = np.uint64(64 - 16)


class Lexicon(NamedTuple):
    multiplier: Any
    """Gives each stop word a slot of its own, so that a look-up takes no branch."""
    stop_words: Array
    openings: Array
    """By the hash of two tokens: 1 + the first row of `phrases` that may open with them, or 0."""
    phrases: Array
    """Rows of token hashes that end in 0, sorted by opening."""


class Words(NamedTuple):
    tokens: int
    token_chars: int
    words: int
    word_chars: int
    cjk: int
    stop_words: int
    stop_tokens: int
    fresh_tokens: int
    """Those after the first `WINDOW` that are not among the `WINDOW` before them."""


@cache
def lexicon() -> Lexicon:
    stop_words = np.unique(_hashes(_read("stop-words.txt")))
    multipliers = map(np.uint64, count(1, 2))
    multiplier = next(m for m in multipliers if len(set(stop_words * m >> _SHIFT)) == len(stop_words))
    table = np.zeros(SLOTS, np.uint64)
    table[stop_words * multiplier >> _SHIFT] = stop_words

    lines = [line for line in _read("adverts.txt").splitlines() if not line.startswith("#")]
    listed = [_hashes(phrase) for line in lines for phrase in line.split("|")]
    phrases = np.zeros((len(listed), max(map(len, listed)) + 1), np.uint64)
    for row, hashes in zip(phrases, listed, strict=True):
        row[: len(hashes)] = hashes
    keys = _opening.py_func(phrases[:, 0], phrases[:, 1])  # type: ignore[attr-defined]
    order, openings = np.argsort(keys), np.zeros(1 << 16, np.uint16)
    distinct, first = np.unique(keys[order], return_index=True)
    openings[distinct] = first + 1
    return Lexicon(multiplier, table, openings, phrases[order])


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _hashes(text: str) -> Array:
    data, offsets = buffers(pa.array([text]))
    tokens = room_for(len(data))
    return tokens.hashes[: tokenize(data, 0, offsets[1], folding_table(), tokens)]


@inline
def _opening(first: Any, second: Any) -> Any:
    return (first * np.uint64(31) + second) >> _OPENING_SHIFT


@lean
def count_words(tokens: Tokens, found: int, lexicon: Lexicon, last_seen: Array, origin: int) -> Words:
    """`last_seen` holds two positions for each slot. This text's start at `origin`, a window or more after all others.

    Two words that share a slot count as one for `fresh_tokens`, which lowers it by about one in a hundred.
    """
    hashes, kinds, lengths, _ = tokens
    multiplier, stop_words = lexicon.multiplier, lexicon.stop_words
    chars = words = word_chars = cjk = distinct = stops = fresh = 0
    for i in range(found):
        chars += lengths[i]
        words += kinds[i] == LETTER
        word_chars += lengths[i] if kinds[i] == LETTER else 0
        cjk += kinds[i] == CJK
    for i in range(found):
        slot = hashes[i] * multiplier >> _SHIFT
        is_stop = stop_words[slot] == hashes[i]
        cell = slot + slot + np.uint64(is_stop)  # a stop word shares its cell with no other word
        earlier, last_seen[cell] = last_seen[cell], origin + i
        stops, distinct = stops + is_stop, distinct + (is_stop & (earlier < origin))
        fresh += (origin + i - earlier > WINDOW) & (i >= WINDOW)
    return Words(found, chars, words, word_chars, cjk, distinct, stops, fresh)


@lean
def count_adverts(tokens: Tokens, found: int, lexicon: Lexicon) -> tuple[int, int]:
    """How many phrases occur, without overlap, and how many tokens they cover."""
    hashes, _, lengths, ends = tokens
    openings, phrases = lexicon.openings, lexicon.phrases
    matches = covered = free_from = 0
    for i in range(found - 1):
        key = _opening(hashes[i], hashes[i + 1])
        row = np.int64(openings[key]) - 1
        if row < 0 or i < free_from:
            continue
        longest = 0
        while row < len(phrases) and _opening(phrases[row, 0], phrases[row, 1]) == key:
            size = 0
            while i + size < found and phrases[row, size] and phrases[row, size] == hashes[i + size]:
                if size and ends[i + size] - ends[i + size - 1] > max(lengths[i + size], 3) + 1:
                    break  # punctuation stands between them
                size += 1
            longest = max(longest, 0 if phrases[row, size] else size)
            row += 1
        matches, covered, free_from = matches + (longest > 0), covered + longest, i + longest
    return matches, covered
