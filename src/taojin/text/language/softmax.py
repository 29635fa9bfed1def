"""fastText's prediction for a quantized softmax classifier, such as the shipped one, at a fifth of the library's cost.

A line's vector is the mean of those of its words and of their character n-grams. Words recur, so the sum for each is
remembered. The tests hold the answers against the library's.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from taojin.text.compiled import Array, inline, kernel, lean
from taojin.text.hashes import hash_bytes, hash_strings
from taojin.text.language.model_file import Classifier, Weights
from taojin.text.utf8 import buffers, is_continuation

_END_OF_LINE = b"</s>"
_SPACE, _OPENING, _CLOSING = b" <>"
_FNV_START, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)
_REMEMBERED = 1 << 14
_NEGLIGIBLE = -16.0  # a label this far below the best adds less than float32 can hold
_SMOOTHING = 1e-5  # fastText adds it to every probability


class _Vocabulary(NamedTuple):
    hashes: Array
    """Sorted."""
    rows: Array


class _Memory(NamedTuple):
    """The last word that fell in each slot: its hash, the sum of its vectors, and how many they are."""

    hashes: Array
    sums: Array
    counts: Array


class Softmax:
    def __init__(self, classifier: Classifier) -> None:
        words, _, weights = classifier
        hashes = hash_strings(pa.array(words, pa.large_binary()).view(pa.large_string()))
        order = np.argsort(hashes)
        self._weights, self._vocabulary = weights, _Vocabulary(hashes[order], order)
        self._end_row, sums = words.index(_END_OF_LINE), np.zeros((_REMEMBERED, len(weights.output)), np.float32)
        self._memory = _Memory(np.zeros(_REMEMBERED, np.uint64), sums, np.zeros(_REMEMBERED, np.int64))

    def __call__(self, lines: pa.Array, most: int, least: float) -> tuple[Array, Array, Array]:
        """Rows of line, label and probability: for each line not empty, the `most` likeliest that reach `least`."""
        data, offsets = buffers(lines)
        return _predict(data, offsets, self._weights, self._vocabulary, self._memory, self._end_row, most, least)


@kernel
def _predict(
    data: Array,
    offsets: Array,
    weights: Weights,
    vocabulary: _Vocabulary,
    memory: _Memory,
    end_row: int,
    most: int,
    least: float,
) -> tuple[Array, Array, Array]:
    room, found = most * len(offsets), 0
    lines, labels, probabilities = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    vector, chances = np.empty(len(weights.output), np.float32), np.empty(weights.output.shape[1], np.float32)
    for line in range(len(offsets) - 1):
        if offsets[line] == offsets[line + 1]:
            continue
        vector.fill(0)
        _add_row(weights, end_row, vector)
        count = 1 + _add_words(data, offsets[line], offsets[line + 1], weights, vocabulary, memory, vector)
        _softmax(vector, count, weights.output, chances)
        for _ in range(most):
            label = chances.argmax()
            if chances[label] < least:
                break
            lines[found], labels[found], probabilities[found] = line, label, chances[label] + _SMOOTHING
            found, chances[label] = found + 1, -1
    return lines[:found], labels[:found], probabilities[:found]


@lean
def _add_words(
    data: Array, at: int, stop: int, weights: Weights, vocabulary: _Vocabulary, memory: _Memory, vector: Array
) -> int:
    """Add the vectors of these words, and return how many there are."""
    count = 0
    while at < stop:
        start = at
        while at < stop and data[np.uint64(at)] > _SPACE:
            at += 1
        if at > start:
            key = hash_bytes(data, start, at)
            slot = key % np.uint64(_REMEMBERED)
            sums = memory.sums[slot]
            if memory.hashes[slot] != key:
                sums.fill(0)
                memory.hashes[slot] = key
                memory.counts[slot] = _add_word(key, weights, vocabulary, sums) + _add_grams(
                    data[start:at], weights, sums
                )
            for i in range(len(vector)):
                vector[i] += sums[i]
            count += memory.counts[slot]
        at += 1
    return count


@inline
def _add_word(key: Any, weights: Weights, vocabulary: _Vocabulary, vector: Array) -> int:
    place = np.searchsorted(vocabulary.hashes, key)
    if place == len(vocabulary.hashes) or vocabulary.hashes[place] != key:
        return 0
    _add_row(weights, vocabulary.rows[place], vector)
    return 1


@lean
def _add_grams(word: Array, weights: Weights, vector: Array) -> int:
    """The n-grams are those of the word between < and >, but for those two alone."""
    count, size = 0, len(word)
    for start in range(-1, size):
        if start >= 0 and is_continuation(word[start]):
            continue
        value, chars = _FNV_START, 0
        for at in range(start, size + 1):
            byte = _OPENING if at < 0 else _CLOSING if at == size else word[at]
            value = np.uint32((value ^ np.uint32(np.int8(byte))) * _FNV_PRIME)
            if 0 <= at < size - 1 and is_continuation(word[at + 1]):
                continue
            chars += 1
            if chars >= weights.shortest_gram and at >= 0:
                _add_row(weights, weights.words + value % np.uint32(weights.buckets), vector)
                count += 1
            if chars == weights.longest_gram:
                break
    return count


@lean
def _add_row(weights: Weights, row: Any, vector: Array) -> None:
    """A row is stored in parts of two numbers, each as the code of the nearest of 256 centroids."""
    norm = weights.norms[weights.norm_codes[row]]
    for part in range(weights.codes.shape[1]):
        code = weights.codes[row, part]
        vector[2 * part] += norm * weights.centroids[part, code, 0]
        vector[2 * part + 1] += norm * weights.centroids[part, code, 1]


@lean
def _softmax(vector: Array, count: int, output: Array, chances: Array) -> None:
    chances.fill(0)
    for dimension in range(len(vector)):
        mean = vector[dimension] / np.float32(count)
        for label in range(len(chances)):
            chances[label] += mean * output[dimension, label]
    best, total = chances[0], np.float32(0)
    for label in range(len(chances)):
        best = max(best, chances[label])
    for label in range(len(chances)):
        chances[label] = np.exp(chances[label] - best) if chances[label] - best > _NEGLIGIBLE else 0
        total += chances[label]
    for label in range(len(chances)):
        chances[label] /= total
