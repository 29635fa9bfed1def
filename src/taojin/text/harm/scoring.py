"""Points for each window and category, from terms and the classifier. A text is as bad as its worst window."""

from typing import NamedTuple

import numpy as np

from taojin.text.compiled import Array, inline, kernel, lean
from taojin.text.harm.classifier import (
    HARM,
    WINDOW,
    Classifier,
    damping,
    features,
    fetch_rows,
    total_weight,
    weigh,
    window_end,
)
from taojin.text.harm.lists import CATEGORIES
from taojin.text.harm.symbols import HIDDEN, LINE, Symbols, read, room_for
from taojin.text.harm.terms import BUCKETS, IS_ALLOWED, IS_LURE, IS_REPORTING, Trie, find_terms, merge
from taojin.text.tokens import longest

EVEN = 2.7
"""The points that give a score of 0.5."""

_SHIPPED = len(CATEGORIES)
_ADVERTISED = CATEGORIES.index("advertising") + 1  # the categories up to this one want an answer from the reader
_NEAR = 40  # symbols before a window in which terms count half, for an advertisement of many short lines
_CONTEXT = 200  # symbols around a window, in its line, in which reporting words count against it
WEAK, _WEAK_SHARE = 1.0, 0.7  # terms up to this weight are ordinary words, which the classifier has weighed already
_UNSUPPORTED = 1.6  # taken from a window with neither a plain term nor a lure
_MOST_WEAK, _MOST_LURE, _MOST_REPORTING = 1.5, 2.5, 12.0
_SURELY_REPORTING = 4.0  # beyond this the words count double: a report may quote a whole advertisement
_MOST_AGAINST, _MOST_FOR = 2.0, 5.0  # the classifier's points
_WORTH_A_LOOK = 0.5  # a window with a lower estimate is scored in full only if it is the worst so far
_PAGE, _PER_DOUBLING = 120, 0.35  # a longer text has more chances of a false alarm, and pays for them


class _Room(NamedTuple):
    seen: Array
    """For each term, the stamp of the last sum that counted it."""
    marks: Array
    found: Array
    sums: Array
    votes: Array
    out: Array


@inline
def _classifier_points(log_odds: float) -> float:
    """Bounded, so that it cannot veto plain terms, yet rising throughout, so that it still ranks."""
    points = 1.6 + 0.6 * log_odds
    most = _MOST_FOR if points > 0 else _MOST_AGAINST
    return points / np.sqrt(1 + (points / most) ** 2)


@lean
def _tally(hits: Array, first: int, last: int, start: int, trie: Trie, seen: Array, stamp: int, sums: Array) -> float:
    """Sum the distinct terms of a window and just before it into `sums`, strong and weak apart. Return the lures."""
    lure = 0.0
    for hit in range(last - 1, max(first - _NEAR, 0) - 1, -1):
        term = hits[hit, 0]
        if hits[hit, 1] < start - _NEAR:
            break
        if seen[term] != stamp:
            seen[term], category = stamp, trie.categories[term]
            weight = trie.weights[term] * (1 if hit >= first else 0.5)
            if category == IS_LURE:
                lure += weight
            elif category >= 0:
                sums[category, int(trie.weights[term] <= WEAK)] += weight
    return min(lure, _MOST_LURE)


@lean
def _reporting(
    breaks: Array, hits: Array, first: int, start: int, stop: int, trie: Trie, seen: Array, stamp: int
) -> float:
    low, high, total = start, stop, 0.0
    while low > start - _CONTEXT and breaks[low] != LINE:
        low -= 1
    while high < min(stop + _CONTEXT, len(breaks)) and breaks[high] != LINE:
        high += 1
    while first and hits[first - 1, 1] >= low:
        first -= 1
    for hit in range(first, len(hits)):
        term = hits[hit, 0]
        if hits[hit, 1] >= high:
            break
        if trie.categories[term] == IS_REPORTING and seen[term] != stamp:
            seen[term], total = stamp, total + trie.weights[term]
    return min(total + max(total - _SURELY_REPORTING, 0.0), _MOST_REPORTING)


@lean
def _combine(sums: Array, votes: Array, length: int, points: float, lure: float, discount: float, out: Array) -> None:
    """A window's points per category: -inf unless the category has terms there, or is the likeliest."""
    density = 0.8 + 9 / (length + 10)  # a term says more of a few words than of a paragraph
    likeliest, advertised = 0, 0.0
    for category in range(len(out)):
        out[category] = sums[category, 0] + sums[category, 1]
        if category < _SHIPPED:
            out[category] = sums[category, 0] * density + min(sums[category, 1] * _WEAK_SHARE, _MOST_WEAK)
            advertised += out[category] * (category < _ADVERTISED)
            if votes[category] + out[category] > votes[likeliest] + out[likeliest]:
                likeliest = category
    for category in range(len(out)):
        own, plain = out[category], sums[category, 0] > 0
        if not own and category != likeliest:
            out[category] = -np.inf
        elif category < _SHIPPED:
            if category < _ADVERTISED:  # spam mixes its trades, and a way to answer is nothing without an offer
                own += (advertised - own) * 0.6 * (category == likeliest) + lure * (1 if advertised else 0.5)
                plain |= lure >= 2 * WEAK
            own += points if category == likeliest else min(points, 0)
            out[category] = own - discount - (0 if plain else _UNSUPPORTED)


@lean
def _score_text(
    text: Symbols, count: int, hits: Array, trie: Trie, model: Classifier, room: _Room, stamp: int, best: Array
) -> int:
    """Fill `best` with each category's points and place. Marks in `seen` rise from `stamp`; return the last."""
    shapes, breaks, categories = text.shapes, text.breaks[:count], trie.categories
    harm, rows, bias = model
    seen, marks, found, sums, votes, out = room
    stop, last, worst = 0, 0, -np.inf
    while stop < count:
        start, first, stop, has_terms = stop, last, window_end(breaks, stop, count), False
        while last < len(hits) and hits[last, 1] < stop:
            has_terms, last = has_terms or categories[hits[last, 0]] >= IS_LURE, last + 1
        estimate = _classifier_points(bias + weigh(shapes, start, stop, harm))
        if not has_terms and estimate <= min(worst, _WORTH_A_LOOK):
            continue
        stamp, lure = stamp + 2, 0.0
        sums.fill(0)
        if has_terms:
            lure = _tally(hits, first, last, start, trie, seen, stamp - 1, sums)
            estimate += lure + sums.sum()
            if estimate <= min(worst, _WORTH_A_LOOK) and (len(best) == _SHIPPED or not sums[_SHIPPED:].any()):
                continue
        size, scale = features(shapes, start, stop, marks, found), damping(stop - start)
        fetch_rows(found, size, rows)
        points = _classifier_points(bias + scale * total_weight(found, size, HARM))
        for category in range(_SHIPPED):
            votes[category] = scale * total_weight(found, size, category)
        discount = _reporting(breaks, hits, first, start, stop, trie, seen, stamp)
        _combine(sums, votes, stop - start, points, lure, discount, out)
        worst = max(worst, estimate)
        for category in range(len(best)):
            if out[category] > best[category, 0]:
                best[category, 0], best[category, 1] = out[category], text.starts[start]
    for category in range(_SHIPPED):
        best[category, 0] -= _PER_DOUBLING * np.log2(1 + count / _PAGE)
    return stamp


@kernel
def score(
    data: Array, offsets: Array, table: Array, trie: Trie, own: Trie, model: Classifier, best: Array
) -> tuple[Array, Array]:
    """Fill `best` for each text. Return the distinct terms of each, as values and offsets."""
    most, has_own = longest(offsets), own.openings.any()
    text, hits, own_hits = room_for(most), np.empty((2 * most, 3), np.int32), np.empty((most, 3), np.int32)
    seen, stamp = np.zeros(len(trie.weights), np.int64), 0
    size, marks, buckets = best.shape[1], np.zeros(BUCKETS, np.bool_), np.empty(2 * WINDOW, np.int64)
    room = _Room(
        seen,
        marks,
        buckets,
        np.zeros((size, 2)),
        np.zeros(size),
        np.zeros(size),
    )
    terms, ends = [np.int32(0) for _ in range(0)], np.zeros(len(offsets), np.int32)
    for i in range(len(best)):
        count = read(data, offsets[i], offsets[i + 1], table, text)
        found = find_terms(text, count, trie, hits)
        if has_own:
            found = merge(hits, found, own_hits[: find_terms(text, count, own, own_hits)])
        stamp += 1
        for hit in range(found):
            term = hits[hit, 0]
            if trie.categories[term] == IS_ALLOWED:  # hidden from the classifier too
                for at in range(hits[hit, 1], hits[hit, 2]):
                    text.shapes[at] = HIDDEN
            elif trie.categories[term] >= 0 and seen[term] != stamp:
                seen[term] = stamp
                terms.append(term)
        ends[i + 1] = len(terms)
        stamp = _score_text(text, count, hits[:found], trie, model, room, stamp, best[i])
    return np.array(terms), ends
