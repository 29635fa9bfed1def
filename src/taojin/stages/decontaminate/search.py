"""Find, in each document, the test item of which it holds most."""

from typing import Any

import numpy as np

from taojin.stages.decontaminate.alignment import overlap_of
from taojin.stages.decontaminate.codes import CODES, code_of
from taojin.stages.decontaminate.seeds import SLOT_BITS, Index, hash_of, item_of_seed, place_of, roll
from taojin.text import blocks
from taojin.text.compiled import Array, inline, kernel
from taojin.text.tokens import Tokens, longest, room_for, tokenize
from taojin.text.utf8 import decode

_MARGIN = 48  # tokens, for labels and numbering
_BLANK_BYTES = 16  # how far beyond a question its blank may reach
_UNDERSCORES = (ord("_"), ord("＿"))
_OPENING, _CLOSING = (ord("("), ord("（")), (ord(")"), ord("）"))
_SPACES = (ord(" "), ord("\N{NO-BREAK SPACE}"), ord("\N{IDEOGRAPHIC SPACE}"))


@kernel
def search(data: Array, offsets: Array, table: Array, index: Index) -> tuple[Array, Array, Array]:
    """For each text: the overlap, the item or -1, and the byte of the text at which the question begins."""
    texts, items = len(offsets) - 1, len(index.needed)
    overlaps, found, places = np.zeros(texts, np.float32), np.full(texts, -1), np.zeros(texts, np.int64)
    tokens, masks = room_for(longest(offsets)), np.zeros(CODES, np.uint64)
    hashes, seeds, buckets, sieve = tokens.hashes, index.seeds, index.buckets, index.sieve
    # For each item: the text and token of its latest seed, which seeds have come, and where to look again.
    states = np.zeros((items, 4), np.int32)
    for text in range(texts):
        count = tokenize(data, offsets[text], offsets[text + 1], table, tokens)
        at, hashed = _next_candidate(hashes, np.int64(0), count, sieve)
        while at < count and overlaps[text] < 1:
            bucket = np.int64(place_of(hashed, len(buckets) - 1))
            for entry in range(buckets[bucket], buckets[bucket + 1]):
                if seeds[entry] >> np.uint64(32) != hashed:
                    continue
                item = item_of_seed(seeds[entry])
                size = index.part_starts[index.first_parts[item + 1]] - index.part_starts[index.first_parts[item]]
                if _note(states, item, seeds[entry], text + 1, at, size) >= index.needed[item]:
                    states[item, 2], states[item, 3] = 0, at + size // 4
                    overlap, place = _look(
                        data, offsets[text], offsets[text + 1], tokens, count, index, item, at, size, masks
                    )
                    if np.float32(overlap) > overlaps[text]:
                        overlaps[text], found[text], places[text] = overlap, item, place - offsets[text]
            at, hashed = _next_candidate(hashes, at + 1, count, sieve)
    return overlaps, found, places


@inline
def _next_candidate(hashes: Array, start: Any, count: int, sieve: Array) -> tuple[int, Any]:
    """The next token that ends a 4-gram which passes the sieve, and that 4-gram's hash."""
    gram, hashed, at = np.uint64(0), np.uint64(0), max(start - 3, 0)
    while at < count:
        gram = roll(gram, code_of(hashes[np.uint64(at)]))
        hashed = hash_of(gram)
        bit = place_of(hashed, 8 * len(sieve))
        if sieve[bit >> np.uint64(3)] >> (bit & np.uint64(7)) & np.uint64(1) and at >= start:
            break
        at += 1
    return at, hashed


@inline
def _note(states: Array, item: int, seed: Any, text: int, at: int, size: int) -> int:
    """Record a seed, and count the different ones that have come close together."""
    if states[item, 0] != text or at - states[item, 1] > size + _MARGIN:
        states[item, 0], states[item, 2], states[item, 3] = text, 0, 0
    states[item, 1] = at
    states[item, 2] |= 1 << np.int64(seed & np.uint64((1 << SLOT_BITS) - 1))
    return blocks.count(states[item, 2]) if at >= states[item, 3] else 0


@kernel
def _look(
    data: Array,
    begin: int,
    end: int,
    tokens: Tokens,
    count: int,
    index: Index,
    item: int,
    at: int,
    size: int,
    masks: Array,
) -> tuple[float, int]:
    """Compare the item with the tokens around `at`, and no others: pieces that lie far apart are no match."""
    reach = 3 * size // 2 + _MARGIN
    start = max(at - reach, 0)
    window = np.empty(min(at + reach, count) - start, np.uint16)
    for i in range(len(window)):
        window[i] = code_of(tokens.hashes[start + i])
    overlap, if_blank, first, last = overlap_of(index, item, window, at - start, masks)
    place = tokens.ends[start + first - 1] if start + first else begin
    if if_blank > overlap and _has_blank(data, place, min(tokens.ends[start + last - 1] + _BLANK_BYTES, end)):
        overlap = if_blank
    return overlap, place


@kernel
def _has_blank(data: Array, at: int, stop: int) -> bool:
    """Two underscores, or empty brackets."""
    previous = 0
    while at < stop:
        char, at = decode(data, at)
        if (previous in _UNDERSCORES and char in _UNDERSCORES) or (previous in _OPENING and char in _CLOSING):
            return True
        previous = previous if char in _SPACES else char
    return False
