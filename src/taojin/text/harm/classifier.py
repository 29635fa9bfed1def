"""A linear classifier over a window's shapes and pairs of shapes, and how a text is cut into windows."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from taojin.hashing import PACKAGE
from taojin.text.compiled import Array, inline, lean
from taojin.text.harm.symbols import LINE, PAUSE, STOP
from taojin.text.harm.terms import bucket

MODEL = PACKAGE / "models" / "harm.npz"
UNIT = 1 / 12
"""What one step of a stored 8-bit weight is worth."""

HARM = 7

# A window ends with its line, or else at the first sentence end, pause or symbol after this many symbols.
_SENTENCE, _CLAUSE, WINDOW = 24, 56, 80


class Classifier(NamedTuple):
    harm: Array
    """A weight per bucket: harmful or not. Small enough to stay in the processor's cache."""
    rows: Array
    """For each bucket, eight weights in one number: one for each category, and that for harm at `HARM`."""
    bias: float


@cache
def load_classifier(path: Path = MODEL) -> Classifier:
    with np.load(path) as stored:
        harm, kinds, bias = stored["harm"], stored["kinds"], float(stored["bias"])
    rows = np.zeros((len(harm), 8), np.int8)
    rows[:, : len(kinds)], rows[:, HARM] = kinds.T, harm
    return Classifier(harm, rows.view("<i8").ravel(), bias)


@inline
def window_end(breaks: Array, start: int, count: int) -> int:
    stop = min(start + WINDOW, count)
    for i in range(start + 1, stop):
        if breaks[np.uint64(i)] >= (LINE if i - start < _SENTENCE else STOP if i - start < _CLAUSE else PAUSE):
            return i
    return stop


@inline
def damping(length: int) -> float:
    """Between a sum, which grows with length, and a mean, which makes much of two words."""
    return 1 / np.sqrt(length + 4.0)


@inline
def weigh(shapes: Array, start: int, stop: int, weights: Array) -> float:
    """A quick estimate, in which a repeat counts again."""
    total, before = 0, np.uint32(1)
    for i in range(start, stop):
        shape = shapes[np.uint64(i)]
        total += weights[bucket(0, shape)] + weights[bucket(before, shape)]
        before = shape
    return total * UNIT * damping(stop - start)


@lean
def features(shapes: Array, start: int, stop: int, marks: Array, found: Array) -> int:
    """Fill `found` with a window's distinct buckets, and return how many. `marks` is all false before and after."""
    count = 0
    for i in range(start, stop):
        for each in (bucket(0, shapes[i]), bucket(shapes[i - 1] if i > start else 1, shapes[i])):
            found[count] = each
            count += not marks[each]
            marks[each] = True
    for i in range(count):
        marks[found[i]] = False
    return count


@inline
def fetch_rows(found: Array, count: int, rows: Array) -> None:
    """Replace each bucket by its row. In so short a loop the processor overlaps many cache misses."""
    for i in range(count):
        found[i] = rows[np.uint64(found[i])]


@inline
def total_weight(rows: Array, count: int, column: int) -> float:
    total = 0
    for i in range(count):
        total += np.int8(rows[i] >> 8 * column)  # type: ignore[assignment]
    return total * UNIT
