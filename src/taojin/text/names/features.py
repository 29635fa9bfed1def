"""What the tagger sees of each token: its neighbours, and what a lexicon knows of them, as hashed features.

The lexicon is an open hash table. An entry holds 24 bits of its key and a value of 8. For one token the value says
how like a surname, given name or transliteration it is; for two to four, what kind of word they make.
"""

from typing import Any

import numpy as np

from taojin.text.compiled import Array, inline, kernel
from taojin.text.names.sentences import HAN, LONGEST, MARGIN, Sentence
from taojin.text.tokens import mix

ROWS = 1 << 19  # of the weights
LEXICON_SLOTS = 1 << 19
LONGEST_WORD = 4
FEATURES = 27
WORD, FREQUENT_WORD, PLACE, PERSON, FOREIGN = range(1, 6)

_STEP = np.uint64(0x9E3779B97F4A7C15)
_ROW_SHIFT = np.uint64(64 - 19)


@inline
def join(left: Any, right: Any) -> Any:
    return mix(np.uint64(left) * _STEP + np.uint64(right))


@inline
def probe(lexicon: Array, key: Any) -> tuple[Any, Any]:
    """The slot that holds `key` or that would, and the bits of the key that go there."""
    slot, check = np.int64(key & np.uint64(LEXICON_SLOTS - 1)), np.int64(key >> np.uint64(40))
    while lexicon[slot] and lexicon[slot] >> 8 != check:
        slot = (slot + 1) % LEXICON_SLOTS
    return slot, check


@kernel
def _look_up(sentence: Sentence, size: int, lexicon: Array, known: Array) -> None:
    """Per token: its own class, and the longest word that starts at it, that ends at it and that runs through it."""
    hashes, shapes = sentence.hashes, sentence.shapes
    for at in range(size + 2 * MARGIN):
        for column in range(4):
            known[at, column] = 0
    for at in range(MARGIN, size + MARGIN):
        key = hashes[at]
        known[at, 0] = np.int64(shapes[at]) << 8 | lexicon[probe(lexicon, key)[0]] & 0xFF
        for last in range(at + 1, at + LONGEST_WORD):
            if shapes[at] != HAN or shapes[last] != HAN:
                break
            key = join(key, hashes[last])
            value = lexicon[probe(lexicon, key)[0]] & 0xFF
            if value:
                word = (last - at) << 3 | value
                known[at, 1], known[last, 2] = word, max(known[last, 2], word)
                for inner in range(at + 1, last):
                    known[inner, 3] = max(known[inner, 3], word)


@kernel
def new_features() -> tuple[Array, Array]:
    """Room for `describe`."""
    return np.zeros((LONGEST + 2 * MARGIN, 4), np.uint64), np.zeros((LONGEST, FEATURES), np.int32)


@kernel
def describe(sentence: Sentence, size: int, lexicon: Array, known: Array, rows: Array) -> None:
    """Write to `rows[i]` the rows of the weights that apply to token `i`."""
    _look_up(sentence, size, lexicon, known)
    hashes, shapes = sentence.hashes, sentence.shapes
    for index in range(size):
        at = index + MARGIN
        far_left, left, own, right, far_right = (
            hashes[at - 2],
            hashes[at - 1],
            hashes[at],
            hashes[at + 1],
            hashes[at + 2],
        )
        before, after = far_left * _STEP + left, right * _STEP + far_right
        is_left, is_own, is_right = known[at - 1, 0], known[at, 0], known[at + 1, 0]
        shape, wide = np.uint64(shapes[at]), np.uint64(1 << 12)
        words = (known[at, 1] * wide + known[at, 2]) * wide + known[at, 3]
        neighbours = known[at - 1, 2] * wide + known[at + 1, 1]
        near_shapes = (np.uint64(shapes[at - 1]) * wide + shape) * wide + np.uint64(shapes[at + 1])
        values = (
            own + shape,
            far_left + shape,
            left + shape,
            right + shape,
            far_right + shape,
            before + shape,
            after + shape,
            left * _STEP + own,
            own * _STEP + right,
            (left * _STEP + own) * _STEP + right,
            before * _STEP + own,
            after * _STEP + own,
            is_own,
            is_left * wide + is_own,
            is_own * wide + is_right,
            (is_left * wide + is_own) * wide + is_right,
            (is_own * wide + is_right) * wide + known[at + 2, 0],
            (known[at - 2, 0] * wide + is_left) * wide + is_own,
            left + is_own,
            right + is_own,
            words,
            words * wide + is_own,
            words + own,
            words * wide * wide + neighbours,
            (known[at + 1, 1] * wide + known[at + 2, 1]) * wide + known[at + 3, 1] + is_own * _STEP,
            (known[at - 1, 2] * wide + known[at - 2, 2]) * wide + known[at - 1, 1] + is_own * _STEP,
            (near_shapes * wide + np.uint64(shapes[at + 2])) * wide + np.uint64(shapes[at - 2]),
        )
        for feature in range(FEATURES):
            rows[index, feature] = join(feature + 1, values[feature]) >> _ROW_SHIFT
