"""How much of one item stands at one place in a document."""

from typing import Any

import numpy as np

from taojin.stages.decontaminate.codes import CLOZE, NEEDS_EVERY_CHOICE, STANDS_ALONE
from taojin.stages.decontaminate.seeds import Index
from taojin.text.compiled import Array, kernel

_PIECE = 64  # tokens: the bits of an integer
_EDGE = 8  # tokens at each end of a question
_LABEL = 6  # tokens that may come with each choice
_ASIDE = 16  # tokens that may come between a question and its choices


@kernel
def nearest(
    codes: Array, first: int, last: int, text: Array, start: int, stop: int, anchor: int, masks: Array
) -> tuple[int, int]:
    """The fewest edits that turn `codes[first:last]` into a stretch of `text[start:stop]`, and where that ends.

    This is Myers' bit-vector algorithm. Of equal stretches, the last that begins by `anchor` wins, or else the first.
    `masks` is zero before and after.
    """
    one, size = np.uint64(1), last - first
    for at in range(size):
        masks[codes[first + at]] |= one << np.uint64(at)
    top, rises, falls = np.uint64(size - 1), ~np.uint64(0), np.uint64(0)
    edits, fewest, end = size, size, start
    for at in range(start, stop):
        equal = masks[text[at]]
        vertical, horizontal = equal | falls, ((equal & rises) + rises ^ rises) | equal
        up, down = falls | ~(horizontal | rises), rises & horizontal
        edits += np.int64(up >> top & one) - np.int64(down >> top & one)  # type: ignore[assignment]
        rises, falls = down << one | ~(vertical | up << one), up << one & vertical
        if edits < fewest or (edits == fewest and max(at - size + 1, 0) <= anchor):
            fewest, end = edits, at + 1
    for at in range(first, last):
        masks[codes[at]] = 0
    return fewest, end


@kernel
def _match(
    codes: Array, first: int, last: int, text: Array, start: int, stop: int, anchor: int, masks: Array
) -> tuple[float, int, int]:
    """The share of `codes[first:last]` that is found, and from where to where.

    With no anchor, what is found is claimed, so that four similar choices do not all match one phrase.
    """
    pieces = (last - first + _PIECE - 1) // _PIECE
    found, begin, end = 0, stop, start
    for piece in range(pieces):
        left, right = first + (last - first) * piece // pieces, first + (last - first) * (piece + 1) // pieces
        edits, after = nearest(codes, left, right, text, start, stop, anchor, masks)
        if 2 * edits < right - left:  # chance alone gives up to half
            found += right - left - edits
            begin, end = min(begin, max(after - (right - left), start)), max(end, after)
            for at in range(after - (right - left - edits), after if anchor < 0 else 0):
                text[at] = 0
    return found / max(last - first, 1), begin, end


@kernel
def overlap_of(index: Index, item: int, text: Array, anchor: int, masks: Array) -> tuple[float, float, int, int]:
    """The overlap, what it would be if the text shows a blank, and the question's place."""
    codes, starts, traits, question = index.codes, index.part_starts, index.traits[item], index.first_parts[item]
    first, last = starts[question], starts[question + 1]
    zero: Any = np.int64(0)  # for a literal, numba would compile `_match` again
    asked, begin, end = _match(codes, first, last, text, zero, len(text), anchor, masks)
    if not asked:
        return 0.0, 0.0, 0, 0

    alone = 0.0
    if traits & STANDS_ALONE:
        # A source that the question quotes lacks the words that lead in, or those that ask.
        start, stop = max(begin - _EDGE, 0), min(end + _EDGE, len(text))
        head = _match(codes, first, first + _EDGE, text, start, min(begin + 3 * _EDGE, stop), anchor, masks)[0]
        tail = _match(codes, last - _EDGE, last, text, max(end - 3 * _EDGE, start), stop, anchor, masks)[0]
        alone = asked if head and tail else 0.0

    after = index.first_parts[item + 1]
    stop = min(end + _ASIDE + (starts[after] - last) * 5 // 4 + _LABEL * (after - question - 1), len(text))
    choices, chosen, missed = 0, 0.0, 0
    for part in range(question + 1, after):
        if starts[part + 1] > starts[part]:
            share = _match(codes, starts[part], starts[part + 1], text, max(end - 1, 0), stop, zero - 1, masks)[0]
            choices, chosen, missed = choices + 1, chosen + share, missed + (share == 0)
    together = min(asked, chosen / choices) if choices and not (missed and traits & NEEDS_EVERY_CHOICE) else 0.0
    either = max(together, alone)
    if traits & CLOZE:  # a textbook has the same sentence, and may go on to name some of the choices
        return 0.0 if missed else together, either, begin, end
    return either, 0.0, begin, end
