"""Find terms among symbols, with a trie whose nodes are hashes in one table.

A walk starts only where the first two shapes could begin a term, and terms are cut to `LONGEST`, so the time is
linear in the text and all but independent of the number of terms.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.text.compiled import Array, inline, kernel, lean
from taojin.text.harm.lists import ALLOWED, LURE, REPORTING, Term
from taojin.text.harm.symbols import LINE, PAUSE, SHAPES, Symbols, read, reading_table, room_for
from taojin.text.tokens import combine, longest
from taojin.text.utf8 import buffers

LONGEST = 32
BUCKETS = 1 << 18
IS_LURE, IS_REPORTING, IS_ALLOWED = -1, -2, -3
_ROOT = np.uint64(0x243F6A8885A308D3)
_NONE = -1


class Trie(NamedTuple):
    openings: Array
    """For each bucket, whether a term starts with that shape alone or with that pair."""
    nodes: Array
    ends: Array
    """The term that ends at each node."""
    categories: Array
    """For each term: its category's position, or one of the `IS_` values."""
    weights: Array


def build_trie(terms: Sequence[Term], categories: Sequence[str], chosen: Sequence[bool]) -> Trie:
    """A trie of the chosen terms, which keep their numbers among all. Of terms that read alike, the last one counts."""
    texts = pa.array([term.text if wanted else "" for term, wanted in zip(terms, chosen, strict=True)])
    for name, shape in SHAPES.items():
        texts = pc.replace_substring(texts, name, chr(shape))
    data, offsets = buffers(texts)
    codes = {LURE: IS_LURE, REPORTING: IS_REPORTING, ALLOWED: IS_ALLOWED} | {c: i for i, c in enumerate(categories)}
    size = 1 << (pc.sum(pc.utf8_length(texts)).as_py() * 3 // 2 + 1).bit_length()
    trie = Trie(
        np.zeros(BUCKETS, np.bool_),
        np.zeros(size, np.uint64),
        np.full(size, _NONE, np.int32),
        np.array([codes[term.category] for term in terms], np.int32),
        np.array([term.weight for term in terms], np.float64),
    )
    _insert(data, offsets, reading_table(), trie)
    return trie


@inline
def bucket(before: Any, shape: Any) -> Any:
    """Of a pair of shapes, or of one alone if `before` is 0."""
    return (np.uint64(before) << np.uint64(32) | np.uint64(shape)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(46)


@inline
def _slot(nodes: Array, node: Any) -> Any:
    mask = np.uint64(len(nodes) - 1)
    slot = node & mask
    while nodes[slot] and nodes[slot] != node:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def _insert(data: Array, offsets: Array, table: Array, trie: Trie) -> None:
    room = room_for(longest(offsets))
    for term in range(len(offsets) - 1):
        count = min(read(data, offsets[term], offsets[term + 1], table, room), LONGEST)
        if count:
            trie.openings[bucket(room.shapes[0] if count > 1 else 0, room.shapes[min(count - 1, 1)])] = True
            node = _ROOT
            for i in range(count):
                node = combine(node, room.values[i])
                trie.nodes[_slot(trie.nodes, node)] = node
            trie.ends[_slot(trie.nodes, node)] = term


@inline
def _longest_at(
    values: Array, shapes: Array, breaks: Array, start: int, count: int, nodes: Array, ends: Array
) -> tuple[int, int]:
    """The longest term that starts here, and where it stops.

    Spaces and symbols inside a term are passed over. Punctuation is too, but only if it parts every one of three or
    more symbols, as in 百，家，乐. Any other is a real boundary.
    """
    node, term, stop, pauses = _ROOT, _NONE, start, 0
    for i in range(start, count):
        if i > start:
            pauses += breaks[i] >= PAUSE
            if breaks[i] == LINE or 0 < pauses < i - start:
                break
        slot = _slot(nodes, combine(node, values[i]))
        if shapes[i] != values[i] and not nodes[slot]:
            slot = _slot(nodes, combine(node, shapes[i]))
        node = nodes[slot]
        if not node:
            break
        if ends[slot] != _NONE and pauses != 1:
            term, stop = ends[slot], i + 1
    return term, stop


@lean
def find_terms(text: Symbols, count: int, trie: Trie, hits: Array) -> int:
    """Fill rows of `hits` with term, start and stop, leftmost and longest first, and return how many there are.

    An allowed phrase cancels the term that it overlaps.
    """
    openings, nodes, ends, categories, _ = trie
    values, shapes, breaks, _ = text
    candidates = found = free = allowed_until = 0
    for i in range(count):  # without a branch, into rows that are read before a hit takes their place
        shape, following = shapes[np.uint64(i)], shapes[np.uint64(min(i + 1, count - 1))]
        hits[np.uint64(candidates), 1] = i
        candidates += openings[bucket(0, shape)] | openings[bucket(shape, following)]
    for candidate in range(candidates):
        i = hits[candidate, 1]
        term, stop = _longest_at(values, shapes, breaks, i, count, nodes, ends)
        if term == _NONE or stop <= free:
            continue
        if categories[term] == IS_ALLOWED:
            found -= allowed_until <= i < free
            allowed_until = stop
        elif i < free:
            continue
        hits[found, 0], hits[found, 1], hits[found, 2] = term, i, stop
        found, free = found + 1, stop
    return found


@lean
def merge(hits: Array, count: int, others: Array) -> int:
    """Add `others` to the first `count` of `hits`, in the order of their starts, and return the new count."""
    mine, theirs = count, len(others)
    while theirs:
        is_later = mine > 0 and hits[mine - 1, 1] > others[theirs - 1, 1]
        for field in range(3):
            hits[mine + theirs - 1, field] = hits[mine - 1, field] if is_later else others[theirs - 1, field]
        mine, theirs = (mine - 1, theirs) if is_later else (mine, theirs - 1)
    return count + len(others)
