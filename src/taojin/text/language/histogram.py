"""How much of each text is written in each script.

Amounts are in thirds of a word, so that scripts compare. A CJK character is a whole word. Elsewhere a letter is a
third, and a word stops counting at three letters, which gives little weight to the x and y of a formula.
"""

from typing import Any, NamedTuple

import numpy as np

from taojin.text import blocks
from taojin.text.compiled import Array, inline, lean
from taojin.text.language.alphabet import (
    CANTONESE,
    CHINESE,
    ENDS_SENTENCE,
    ENDS_WORD,
    NO_SCRIPT,
    SCRIPT,
    SHINJITAI,
    SIMPLIFIED,
    TRADITIONAL,
    UNSPACED,
    alphabet,
)
from taojin.text.language.tables import HAN, JAPANESE, KOREAN, LATIN, SCRIPTS
from taojin.text.utf8 import decode

WORD = 3
# Even Japanese statutes have more than one kana to four kanji, and seldom run this long without.
HAN_PER_KANA = 4
LONG_SENTENCE = 20


class Histogram(NamedTuple):
    amounts: Array  # texts by SCRIPTS; kanji count as Japanese and hanja as Korean
    traditional: Array  # whether Traditional forms outnumber Simplified ones
    cantonese: Array  # the amount of characters typical of Cantonese


def histogram(data: Array, offsets: Array) -> Histogram:
    """Count the texts of `utf8.buffers`."""
    size = len(offsets) - 1
    counts = Histogram(np.zeros((size, len(SCRIPTS)), np.int64), np.zeros(size, np.bool_), np.zeros(size, np.int64))
    _count_texts(data, offsets, alphabet(), *counts)
    return counts


@lean
def _count_texts(
    data: Array, offsets: Array, table: Array, amounts: Array, traditional: Array, cantonese: Array
) -> None:
    for row in range(len(offsets) - 1):
        at, end, counts = offsets[row], offsets[row + 1], amounts[row]
        undecided = leaning = 0
        while at < end:
            at = _count_ascii(data, at, end, counts)
            at, han, kana, hangul, chinese, lean, markers = _count_sentence(data, at, end, table, counts)
            counts[JAPANESE] += WORD * kana
            counts[KOREAN] += WORD * hangul
            owner = _owner_of_han(han, kana, hangul, chinese)
            if owner == NO_SCRIPT:
                undecided += WORD * han
            else:
                counts[owner] += WORD * han
            leaning += lean
            cantonese[row] += WORD * markers
        counts[_owner_of_undecided(counts, undecided)] += undecided
        traditional[row] = leaning > 0


@inline
def _count_ascii(data: Array, at: int, end: int, counts: Array) -> int:
    """Count the words before the first character that is not ASCII, a block at a time. Return where they end."""
    while True:
        block = blocks.block_at(data, at, end)
        spaces = blocks.equal(block, ord(" ")) | blocks.between(block, ord("\t"), ord("\r"))
        gaps = spaces | blocks.equal(block, ord("!")) | blocks.equal(block, ord("?"))
        size = blocks.past_last(gaps & blocks.before(blocks.first(blocks.beyond_ascii(block))))
        if not size:
            return at
        letters = blocks.letters(block) & blocks.before(size)
        signs = ~(letters | gaps)
        nth = (blocks.next_after(gaps, signs) | 1 << blocks.first(letters | gaps)) & letters  # each word's first
        for _ in range(WORD):
            counts[LATIN] += blocks.count(nth)
            nth = blocks.next_after(nth, signs) & letters
        at += size


@inline
def _count_sentence(
    data: Array, at: int, end: int, table: Array, counts: Array
) -> tuple[int, int, int, int, int, int, int]:
    """Add a sentence's words to `counts`, and return its end and its CJK characters, whose language is still open."""
    han = kana = hangul = chinese = lean = cantonese = latin = letters = 0
    while at < end:
        point, at = decode(data, at)
        flags = np.int64(table[np.uint64(point)])
        script = flags & SCRIPT
        if point < 0x80:  # free of branches, which would be mispredicted at every word
            letters = (letters + (script == LATIN)) * (flags & ENDS_WORD == 0)
            latin += (script == LATIN) & (letters <= WORD)
        elif script == HAN:
            han += 1
            chinese += _evidence_of_chinese(flags)
            lean += int(flags & TRADITIONAL != 0) - int(flags & SIMPLIFIED != 0)
            cantonese += flags & CANTONESE != 0
            letters = 0
        elif script == NO_SCRIPT:
            chinese += _evidence_of_chinese(flags)
            letters = 0 if flags & ENDS_WORD else letters
        elif script > KOREAN:
            letters = 1 if flags & UNSPACED else letters + 1
            counts[np.uint64(script)] += letters <= WORD
        else:
            kana += script == JAPANESE
            hangul += script == KOREAN
            letters = 0
        if flags & ENDS_SENTENCE:
            break
    counts[LATIN] += latin
    return at, han, kana, hangul, chinese, lean, cantonese


@inline
def _evidence_of_chinese(flags: Any) -> int:
    """How many kana a character outweighs. Japanese may have a rare Traditional form, but never a Simplified one."""
    return (flags & CHINESE != 0) * (6 if flags & SIMPLIFIED else 2) - (flags & SHINJITAI != 0)


@inline
def _owner_of_han(han: int, kana: int, hangul: int, chinese: int) -> int:
    """The script that a sentence's Han characters belong with, or NO_SCRIPT if it could be a heading in any."""
    native = max(kana, hangul)
    if native * HAN_PER_KANA >= han and native > chinese:
        return JAPANESE if kana >= hangul else KOREAN
    if chinese > 0 or han >= LONG_SENTENCE:
        return HAN
    return JAPANESE if chinese < 0 else NO_SCRIPT


@inline
def _owner_of_undecided(counts: Array, undecided: int) -> int:
    """Headings follow the rest of the text, unless there is next to no rest."""
    other = JAPANESE if counts[JAPANESE] >= counts[KOREAN] else KOREAN
    return other if counts[other] > counts[HAN] and counts[other] * 2 * HAN_PER_KANA >= undecided else HAN
