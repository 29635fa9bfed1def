"""The shipped tagger: a linear-chain conditional random field over hashed features, decoded by Viterbi."""

import functools
from typing import NamedTuple

import numpy as np

from taojin.hashing import PACKAGE
from taojin.text.compiled import Array, kernel
from taojin.text.names.features import FEATURES, describe, new_features
from taojin.text.names.sentences import CAPITALISED, HAN, LONGEST, MARGIN, new_sentence, read_sentence, tables

MODEL = PACKAGE / "models" / "names.npz"
OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
TAGS = 5
IMPOSSIBLE = -1e9


class Model(NamedTuple):
    weights: Array
    """Per feature, the score of each tag but OUTSIDE, which scores 0."""
    transitions: Array
    """From tag to tag, on the same scale."""
    lexicon: Array


@functools.cache
def shipped_model() -> Model:
    with np.load(MODEL) as arrays:
        return Model(*(arrays[name] for name in Model._fields))


def find_names(data: Array, offsets: Array, model: Model | None = None) -> list[tuple[int, int, int]]:
    """The start and end of each name in bytes, and the text that it is in."""
    return _tag(data, offsets, *tables(), model or shipped_model())


@kernel
def best_tags(scores: Array, size: int, transitions: Array, came_from: Array, tags: Array) -> None:
    """Write to `tags` the best path that starts and ends outside a name. It uses up `scores`."""
    for tag in range(TAGS):
        scores[0, tag] += transitions[OUTSIDE, tag]
    for at in range(1, size):
        for tag in range(TAGS):
            best, origin = scores[at - 1, 0] + transitions[0, tag], 0
            for previous in range(1, TAGS):
                score = scores[at - 1, previous] + transitions[previous, tag]
                if score > best:
                    best, origin = score, previous
            scores[at, tag] += best
            came_from[at, tag] = origin
    last = OUTSIDE
    for tag in range(TAGS):
        if scores[size - 1, tag] + transitions[tag, OUTSIDE] > scores[size - 1, last] + transitions[last, OUTSIDE]:
            last = tag
    for at in range(size - 1, -1, -1):
        tags[at], last = last, came_from[at, last]


@kernel
def _tag(data: Array, offsets: Array, flags: Array, folding: Array, model: Model) -> list[tuple[int, int, int]]:
    found = [(0, 0, 0)][:0]  # empty, but with a type for numba
    sentence, (known, rows), weights = new_sentence(), new_features(), model.weights
    scores, came_from, tags = (
        np.zeros((LONGEST, TAGS)),
        np.zeros((LONGEST, TAGS), np.int64),
        np.zeros(LONGEST, np.int64),
    )
    for text in range(len(offsets) - 1):
        at, end = offsets[text], offsets[text + 1]
        while at < end:
            size, at = read_sentence(data, at, end, flags, folding, sentence)
            if size == 0:
                continue
            describe(sentence, size, model.lexicon, known, rows)
            for index in range(size):
                begin = inside = last = single = 0
                for feature in range(FEATURES):
                    row = np.uint32(rows[index, feature])
                    begin, inside = begin + weights[row, 0], inside + weights[row, 1]
                    last, single = last + weights[row, 2], single + weights[row, 3]
                shape = sentence.shapes[index + MARGIN]
                edge = 0.0 if shape == HAN or shape >= CAPITALISED else IMPOSSIBLE
                scores[index, OUTSIDE], scores[index, BEGIN], scores[index, INSIDE] = 0, begin + edge, inside
                scores[index, END], scores[index, SINGLE] = last + edge, single + edge
            best_tags(scores, size, model.transitions, came_from, tags)
            start = 0
            for index in range(size):
                if tags[index] == BEGIN or tags[index] == SINGLE:
                    start = sentence.starts[index + MARGIN]
                if tags[index] == END or tags[index] == SINGLE:
                    found.append((start, sentence.ends[index + MARGIN], text))
    return found
