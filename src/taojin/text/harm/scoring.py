"""Points for each window and category, from terms and the classifier. A text is as bad as its worst window."""

import numpy as np

from taojin.text.compiled import Array, inline, kernel
from taojin.text.harm.classifier import Classifier, weigh, window_end
from taojin.text.harm.lists import CATEGORIES
from taojin.text.harm.symbols import LINE, Symbols, read, room_for
from taojin.text.harm.terms import IS_ALLOWED, IS_LURE, IS_REPORTING, Trie, find_terms
from taojin.text.tokens import longest

EVEN = 3.2
"""The points that give a score of 0.5."""

_SHIPPED = len(CATEGORIES)
_ADVERTISED = CATEGORIES.index("advertising") + 1  # the categories up to this one want an answer from the reader
_NEAR = 40  # symbols before a window in which terms count half, for an advertisement of many short lines
_CONTEXT = 200  # symbols around a window, in its line, in which reporting words count against it
_WEAK = 1.0
_MOST_WEAK, _MOST_LURE, _MOST_REPORTING = 2.0, 2.5, 4.0
_MOST_AGAINST, _MOST_FOR = 1.5, 5.0  # the classifier's points
_WORTH_NAMING = 1.0  # a window with fewer points is given a category only if it is the worst so far
_PAGE, _PER_DOUBLING = 400, 0.3  # a longer text has more chances of a false alarm, and pays for them


@inline
def _classifier_points(log_odds: float) -> float:
    """Bounded, so that it cannot veto plain terms, yet rising throughout, so that it still ranks."""
    points = 1.0 + 0.7 * log_odds
    most = _MOST_FOR if points > 0 else _MOST_AGAINST
    return points / np.sqrt(1 + (points / most) ** 2)


@kernel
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
                sums[category, int(trie.weights[term] <= _WEAK)] += weight
    return min(lure, _MOST_LURE)


@kernel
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
    return min(total, _MOST_REPORTING)


@kernel
def _score_text(
    text: Symbols, count: int, hits: Array, trie: Trie, model: Classifier, seen: Array, stamp: int, best: Array
) -> int:
    """Fill `best` with each category's points and place. Marks in `seen` rise from `stamp`; return the last."""
    shapes, breaks, harm, kinds = text.shapes, text.breaks[:count], model.harm, model.kinds
    sums, stop, last, worst = np.zeros((len(best), 2)), 0, 0, -np.inf
    while stop < count:
        start, first, stop = stop, last, window_end(breaks, stop, count)
        while last < len(hits) and hits[last, 1] < stop:
            last += 1
        points = _classifier_points(model.bias + weigh(shapes, start, stop, harm))
        has_terms = False
        for hit in range(first, last):
            has_terms |= trie.categories[hits[hit, 0]] >= IS_LURE
        if not has_terms and points <= min(worst, _WORTH_NAMING):
            continue
        stamp, lure = stamp + 2, 0.0
        sums.fill(0)
        if has_terms:
            lure = _tally(hits, first, last, start, trie, seen, stamp - 1, sums)
        likeliest, lead, most = 0, -np.inf, 0.0
        for category in range(len(best)):
            sums[category, 0] += min(sums[category, 1], _MOST_WEAK if category < _SHIPPED else np.inf)
            most = max(most, sums[category, 0])
        if not most and points + lure <= min(worst, _WORTH_NAMING):
            continue
        for category in range(_SHIPPED):
            vote = weigh(shapes, start, stop, kinds[category]) + 1.5 * sums[category, 0]
            if vote > lead:
                likeliest, lead = category, vote
        discount = _reporting(breaks, hits, first, start, stop, trie, seen, stamp)
        advertised = sums[:_ADVERTISED, 0].sum()
        for category in range(len(best)):
            total = sums[category, 0]
            if not total and category != likeliest:
                continue
            if category < _ADVERTISED:  # spam mixes its trades, and a way to answer is nothing without an offer
                total += (advertised - total) * 0.6 * (category == likeliest) + lure * (1 if advertised else 0.4)
            if category < _SHIPPED:
                total += (points if category == likeliest else min(points, 0)) - discount
            if total > best[category, 0]:
                best[category, 0], best[category, 1], worst = total, text.starts[start], max(worst, total)
    for category in range(_SHIPPED):
        best[category, 0] -= _PER_DOUBLING * np.log2(1 + count / _PAGE)
    return stamp


@kernel
def score(data: Array, offsets: Array, table: Array, trie: Trie, model: Classifier, best: Array) -> tuple[Array, Array]:
    """Fill `best` for each text. Return the distinct terms of each, as values and offsets."""
    text, hits = room_for(longest(offsets)), np.empty((longest(offsets), 3), np.int32)
    seen, stamp = np.zeros(len(trie.weights), np.int64), 0
    terms, ends = [np.int32(0) for _ in range(0)], np.zeros(len(offsets), np.int32)
    for i in range(len(best)):
        count = read(data, offsets[i], offsets[i + 1], table, text)
        found = find_terms(text, count, trie, hits)
        stamp += 1
        for hit in range(found):
            term = hits[hit, 0]
            if trie.categories[term] == IS_ALLOWED:  # hidden from the classifier too
                for at in range(hits[hit, 1], hits[hit, 2]):
                    text.shapes[at] = 2
            elif trie.categories[term] >= 0 and seen[term] != stamp:
                seen[term] = stamp
                terms.append(term)
        ends[i + 1] = len(terms)
        stamp = _score_text(text, count, hits[:found], trie, model, seen, stamp, best[i])
    return np.array(terms), ends
