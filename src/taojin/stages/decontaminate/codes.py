"""Test items as kernels see them. A token is cut to a 16-bit code, so that four in a row fill one integer."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from taojin.stages.decontaminate.fields import Item
from taojin.stages.decontaminate.words import WORDS
from taojin.text.compiled import Array, inline, kernel
from taojin.text.tokens import CJK, folding_table, longest, room_for, tokenize
from taojin.text.utf8 import buffers

CODES = 1 << 16
MOST_CHARS = 10_000  # of one question or choice, from its end: comparing is quadratic in its length

# An item's size is what it says beyond stock phrases. A CJK character counts 1, and a word or number 2.
SMALLEST = 12
SMALL = 26
# An item's traits.
STANDS_ALONE = 1  # the question is large enough to count without choices
CLOZE = 2  # the question is a plain sentence with a gap
NEEDS_EVERY_CHOICE = 4
TOO_GENERIC = 8

_BLANK = re.compile(r"[_＿]{2}|[(（]\s*[)）]")
_QUESTION_MARK = re.compile("[?？]")


class Coded(NamedTuple):
    codes: Array
    part_lengths: Array
    """In tokens. An item's parts are its question, and then its choices."""
    part_counts: Array
    traits: Array


def encode(items: Sequence[Item]) -> Coded:
    _, _, sizes, asks = _measured([item.question for item in items])
    parts, counts, traits = [], [], []
    for item, size, asking in zip(items, sizes.tolist(), asks.tolist(), strict=True):
        has_gap = bool(item.choices or _BLANK.search(item.question))
        cloze = has_gap and not asking and not _QUESTION_MARK.search(item.question)
        # The longest choice claims its place first, since it may hold a shorter one.
        choices = sorted(item.choices, key=len, reverse=True)
        if not choices and item.answer and size < SMALL and not cloze:
            choices = [item.answer]
        parts += [item.question, *choices]
        counts.append(1 + len(choices))
        traits.append(STANDS_ALONE * (size >= SMALL) | CLOZE * cloze)
    codes, lengths, sizes, _ = _measured(parts)
    part_counts = np.array(counts, np.int32)
    whole = np.add.reduceat(sizes, np.cumsum(part_counts) - part_counts)
    generic = whole < np.where(part_counts > 1, SMALLEST, SMALL)
    all_traits = np.array(traits) | NEEDS_EVERY_CHOICE * (whole < SMALL) | TOO_GENERIC * generic
    return Coded(codes, lengths, part_counts, all_traits.astype(np.uint8))


def _measured(texts: list[str]) -> tuple[Array, Array, Array, Array]:
    codes, weights, starts = _coded([text[-MOST_CHARS:] for text in texts])
    return codes, np.diff(starts).astype(np.int32), *_sizes(codes, weights, starts, *_phrases())


@cache
def _phrases() -> tuple[Array, Array, int]:
    asking, stock = (WORDS[name].split(",") for name in ("asking", "stock"))
    codes, _, starts = _coded(asking + stock)
    return codes, starts, len(asking)


def _coded(texts: list[str]) -> tuple[Array, Array, Array]:
    encoded = pa.array([text.encode(errors="replace") for text in texts], pa.large_binary())
    return _code_texts(*buffers(encoded), folding_table())


@inline
def code_of(token: int) -> int:
    """Never 0, which marks a token that a choice has claimed."""
    return max(np.int64(np.uint64(token) >> np.uint64(48)), 1)  # type: ignore[return-value]


@kernel
def _code_texts(data: Array, offsets: Array, table: Array) -> tuple[Array, Array, Array]:
    tokens = room_for(longest(offsets))
    codes, weights = np.empty(2 * len(data), np.uint16), np.empty(2 * len(data), np.uint8)
    starts, total = np.zeros(len(offsets), np.int64), 0
    for text in range(len(offsets) - 1):
        for at in range(tokenize(data, offsets[text], offsets[text + 1], table, tokens)):
            codes[total], weights[total] = code_of(tokens.hashes[at]), 1 if tokens.kinds[at] == CJK else 2
            total += 1
        starts[text + 1] = total
    return codes[:total].copy(), weights, starts


@kernel
def _sizes(
    codes: Array, weights: Array, starts: Array, phrases: Array, phrase_starts: Array, asking: int
) -> tuple[Array, Array]:
    """Each text's weight outside the phrases, and whether it has one of the first `asking` of them."""
    begins_one = np.zeros(CODES, np.uint8)
    for phrase in range(len(phrase_starts) - 1):
        begins_one[phrases[phrase_starts[phrase]]] = 1
    sizes, asks = np.zeros(len(starts) - 1, np.int64), np.zeros(len(starts) - 1, np.uint8)
    for text in range(len(starts) - 1):
        covered, stop = 0, starts[text + 1]
        for at in range(starts[text], stop):
            for phrase in range(len(phrase_starts) - 1 if begins_one[codes[at]] else 0):
                here, there = at, phrase_starts[phrase]
                while here < stop and there < phrase_starts[phrase + 1] and codes[here] == phrases[there]:
                    here, there = here + 1, there + 1
                if there == phrase_starts[phrase + 1]:
                    covered = max(covered, here)
                    asks[text] |= phrase < asking
            if at >= covered:
                sizes[text] += weights[at]
    return sizes, asks
