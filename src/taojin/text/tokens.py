"""Tokens, as rules and dedup both count them.

A token is one CJK character, or a run of other letters and digits. It is folded for width, case and Traditional
forms, and stands for itself as a 64-bit hash.
"""

import unicodedata
from typing import Any, NamedTuple

import numpy as np
import regex

from taojin.text import blocks
from taojin.text.compiled import Array, inline, kernel, lean, stored_table
from taojin.text.packed import PACKED, byte_of, packed_at
from taojin.text.utf8 import CODE_POINTS, decode

# What a folded character is.
GAP, DIGIT, LETTER, CJK = 0, 1, 2, 3
_KIND_SHIFT = 21
CHARACTER = (1 << _KIND_SHIFT) - 1
SEVERAL = 1 << 23  # it folds to several characters, as ﬁ does; the entry points at them
_LAST = 1 << 24

_IS_CJK = regex.compile(r"[[\p{Han}\p{Hiragana}\p{Katakana}\uac00-\ud7af\u30fc]&&[\p{L}\p{N}]]", regex.V1).match
_IS_LETTER = regex.compile(r"[\p{L}\p{M}--\p{Variation_Selector}--\p{Me}]", regex.V1).match

_LOWER_CASE = 0x20  # ASCII digits have this bit already
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Tokens(NamedTuple):
    """Room for one text's tokens. A kernel makes it once and uses it for each text in turn."""

    hashes: Array
    kinds: Array
    """DIGIT for a number, LETTER for a word, or CJK."""
    lengths: Array
    """In characters."""
    ends: Array
    """The byte after each token."""


@stored_table("opencc", "regex")
def folding_table() -> Array:
    """For each code point, its kind and its folded form. Longer forms follow the code points."""
    table = np.arange(CODE_POINTS, dtype=np.uint32)
    several: list[int] = []
    simplify = _simplifier()
    for code in range(CODE_POINTS):
        if unicodedata.category(char := chr(code)) in ("Cs", "Co") or not (char.isprintable() or _IS_CJK(char)):
            continue
        folded = unicodedata.normalize("NFKC", char).casefold()
        entries = [ord(part) | _kind(part) << _KIND_SHIFT for part in map(simplify, folded)]
        if len(entries) == 1:
            table[code] = entries[0]
        elif any(part.isalnum() for part in folded):
            table[code] = SEVERAL | CODE_POINTS + len(several)
            several += [*entries[:-1], entries[-1] | _LAST]
    return np.append(table, np.array(several, np.uint32))


def _kind(char: str) -> int:
    return CJK if _IS_CJK(char) else LETTER if _IS_LETTER(char) else DIGIT if char.isalnum() else GAP


def _simplifier() -> Any:
    import opencc

    simple, taiwan, from_hong_kong = (opencc.OpenCC(name).convert for name in ("t2s", "t2tw", "hk2t"))
    # By way of Taiwan's forms, so that pairs such as 着 and 著, which only Taiwan merges, fold together.
    return lambda char: simple(taiwan(simple(from_hong_kong(char))))[0] if _IS_CJK(char) else char


@inline
def mix(value: Any) -> Any:
    """The finaliser of SplitMix64: a bijection in which every bit affects every other."""
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


@inline
def combine(state: Any, value: Any) -> Any:
    """Add one value to a running hash."""
    state = (state ^ np.uint64(value)) * _MULTIPLIER
    return state ^ state >> np.uint64(29)


@inline
def longest(offsets: Array) -> int:
    most = 0
    for i in range(len(offsets) - 1):
        most = max(most, offsets[i + 1] - offsets[i])
    return most


@kernel
def room_for(size: int) -> Tokens:
    """Room for the tokens of `size` bytes. No character gives more than two tokens a byte: ㌖ gives six."""
    size = 2 * size + 1
    return Tokens(
        np.empty(size, np.uint64), np.empty(size, np.uint8), np.empty(size, np.int32), np.empty(size, np.int64)
    )


@lean
def tokenize(data: Array, start: int, stop: int, table: Array, tokens: Tokens) -> int:
    """Fill `tokens` from the UTF-8 in `data[start:stop]`, and return how many there are."""
    hashes, kinds, lengths, ends = tokens
    count, at, pending = np.uint64(0), start, np.uint64(0)
    one = np.uint64(1)
    word, length, word_kind, word_end = _MULTIPLIER, 0, GAP, start
    while at < stop or pending:
        if pending:
            entry = table[pending]
            pending = np.uint64(0) if entry & _LAST else pending + one
        else:
            code, at = decode(data, at)
            entry = table[np.uint64(code)]
            if entry & SEVERAL:
                pending = np.uint64(entry & CHARACTER)
                continue
        kind = entry >> _KIND_SHIFT & 3
        if kind in (DIGIT, LETTER):
            if kind == LETTER and not (length or pending) and data[np.uint64(at - 1)] < 0x80:
                after, count = _ascii_words(data, at - 1, stop, tokens, count)
                if after >= at:
                    at = after
                    continue
            word, length, word_kind = combine(word, entry & CHARACTER), length + 1, max(word_kind, kind)
            word_end = at
            continue
        if length:
            hashes[count], kinds[count], lengths[count], ends[count] = word, word_kind, length, word_end
            count += one
            word, length, word_kind = _MULTIPLIER, 0, GAP
        if kind == CJK:
            hashes[count], kinds[count], lengths[count], ends[count] = combine(word, entry & CHARACTER), CJK, 1, at
            count += one
    if length:
        hashes[count], kinds[count], lengths[count], ends[count] = word, word_kind, length, word_end
        count += one
    return int(np.int64(count))


@lean
def _ascii_words(data: Array, at: int, stop: int, tokens: Tokens, count: Any) -> tuple[int, Any]:
    """Add the whole words before the next character that is not ASCII. Return where they end, and the new count."""
    hashes, kinds, lengths, ends = tokens
    known, last = count, len(data) - PACKED
    while at < min(stop, last):
        block = blocks.block_at(data, at, stop)
        letters = blocks.letters(block)
        inside = letters | blocks.digits(block)
        size = blocks.past_last(~inside & blocks.before(min(blocks.first(blocks.beyond_ascii(block)), last - at)))
        if not size:
            break
        edges = (inside ^ inside << 1) & blocks.before(size)
        while edges:
            begin, edges = blocks.first(edges), blocks.without_first(edges)
            end, edges = blocks.first(edges), blocks.without_first(edges)
            hashes[count], lengths[count], ends[count] = packed_at(data, at + begin), end - begin, at + end
            kinds[count] = DIGIT + (blocks.first(letters >> begin) < end - begin)
            count += np.uint64(1)
        at = min(at + size, stop)
    _hash_words(data, tokens, known, count)
    return at, count


@inline
def _hash_words(data: Array, tokens: Tokens, known: Any, count: Any) -> None:
    """Until now `hashes` holds each word's first bytes. Those are hashed for many words at once, and then the rest."""
    hashes, _, lengths, ends = tokens
    for token in range(known, count):
        word, packed = _MULTIPLIER, hashes[token]
        for step in range(PACKED):
            longer = combine(word, byte_of(packed, step) | np.uint64(_LOWER_CASE))
            word = blocks.choose(step < lengths[token], longer, word)
        hashes[token] = word
    for token in range(known, count):
        for place in range(ends[token] - lengths[token] + PACKED, ends[token]):
            hashes[token] = combine(hashes[token], data[np.uint64(place)] | _LOWER_CASE)
