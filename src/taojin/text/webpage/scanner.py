"""Read a parsed page back from the HTML that the parser writes for it.

Asking the parser for each node from Python takes longer than parsing. What it writes is regular, and a kernel reads
that quickly: every element but a void one is closed, every value is in double quotes, and there are few entities.
"""

from itertools import count
from typing import Any, NamedTuple

import numpy as np

from taojin.text.compiled import Array, inline, kernel
from taojin.text.utf8 import decode
from taojin.text.webpage.tags import PREFORMATTED, TAGS, TEXT, VOID

_OPEN, _CLOSE, _SLASH, _BANG, _QUESTION, _DASH, _EQUALS, _QUOTE, _AMPERSAND, _SEMICOLON, _SPACE, _NEWLINE = (
    b'<>/!?-="&; \n'
)
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "nbsp": "\N{NO-BREAK SPACE}", "#13": "\r"}
_BASE = 131


def _hash(name: str) -> int:
    """As `_read_until` computes it."""
    return sum(ord(letter) * _BASE**place for place, letter in enumerate(reversed(name))) % 2**63


_CLASS, _ID = _hash("class"), _hash("id")
_ENTITY_TABLE = np.array([(_hash(name), ord(character)) for name, character in _ENTITIES.items()])
_KNOWN = {_hash(tag): (TAGS.get(tag, 0), tag in VOID) for tag in {*TAGS, *VOID}}
_SLOTS = next(size for size in count(len(_KNOWN)) if len({key % size for key in _KNOWN}) == len(_KNOWN))
_TAG_TABLE = np.zeros((_SLOTS, 3), np.int64)  # the name's hash, its number, and whether it is void
for _key, _meaning in _KNOWN.items():
    _TAG_TABLE[_key % _SLOTS] = _key, *_meaning


class Nodes(NamedTuple):
    """The first four are those of `Tree`. A span is a start and an end in the markup, or two zeros."""

    parents: Array
    tags: Array
    characters: Array
    offsets: Array
    classes: Array  # node -> the span of its class
    ids: Array


@inline
def _at(markup: Array, at: int) -> Any:
    """0 past the end, where every loop stops, so that no markup can make a kernel read out of bounds."""
    position = np.uint64(at)  # an unsigned index spares numba's check for negative ones
    return np.int64(markup[position]) if position < np.uint64(len(markup)) else 0


@inline
def _read_until(markup: Array, at: int, one: int, other: int) -> tuple[int, int]:
    """A hash of what comes before either character, and where that character is."""
    digest = 0
    while _at(markup, at) != one and _at(markup, at) != other and at < len(markup):
        digest, at = digest * _BASE + _at(markup, at), at + 1
    return digest & 0x7FFFFFFFFFFFFFFF, at


@inline
def _find(markup: Array, at: int, wanted: int) -> int:
    return min(_read_until(markup, at, wanted, wanted)[1], len(markup))


@inline
def _read_text(markup: Array, at: int, out: Array, end: int) -> tuple[int, int]:
    """Add the text up to the next tag, and a NUL, to `out[:end]`. Return the new `at` and `end`."""
    while at < len(markup) and _at(markup, at) != _OPEN:
        character, at = decode(markup, at)
        if character == _AMPERSAND:
            name, at = _read_until(markup, at, _SEMICOLON, _SEMICOLON)
            at += 1
            for entity in range(len(_ENTITY_TABLE)):
                character = _ENTITY_TABLE[entity, 1] if _ENTITY_TABLE[entity, 0] == name else character
        out[np.uint64(end)] = character
        end += 1
    out[end] = 0
    return at, end + 1


@inline
def _read_attributes(markup: Array, at: int, node: int, classes: Array, ids: Array) -> int:
    """Return where the tag ends. Only a name's first character can be `=`."""
    while _at(markup, at) == _SPACE:
        name, at = _read_until(markup, at + 1 + (_at(markup, at + 1) == _EQUALS), _EQUALS, _CLOSE)
        start, at = at + 2, _find(markup, at + 2, _QUOTE) + 1
        if name == _CLASS:
            classes[node, 0], classes[node, 1] = start, at - 1
        elif name == _ID:
            ids[node, 0], ids[node, 1] = start, at - 1
    return at + 1


@inline
def _skip_comment(markup: Array, at: int) -> int:
    """Or a processing instruction, which the first `>` ends."""
    end = _find(markup, at, _CLOSE)
    while _at(markup, at + 1) == _BANG and end < len(markup) and not markup[end - 1] == markup[end - 2] == _DASH:
        end = _find(markup, end + 1, _CLOSE)
    return end + 1


@kernel
def scan(markup: Array) -> Nodes:
    """`markup` is one element in UTF-8, with no script or other raw text in it."""
    most = 1  # a node for each tag, and a text on either side
    for character in markup:
        most += 2 * (character == _OPEN)
    # Not zeroed, so that the unused part takes no memory.
    parents, tags, names = np.empty(most, np.int32), np.empty(most, np.int32), np.empty(most, np.int64)
    classes, ids = np.empty((most, 2), np.int64), np.empty((most, 2), np.int64)
    characters, offsets = np.empty(len(markup) + 1, np.int32), np.empty(most + 1, np.int64)
    at = node = parent = end = offsets[0] = parents[0] = names[0] = 0
    while at < len(markup):
        if _at(markup, at) == _OPEN and _at(markup, at + 1) == _SLASH:
            name, at = _read_until(markup, at + 2, _CLOSE, _CLOSE)
            at, parent = at + 1, parents[parent] if name == names[parent] else parent  # MathML closes even <input>
            continue
        parents[node] = parent
        tags[node] = classes[node, 0] = classes[node, 1] = ids[node, 0] = ids[node, 1] = 0
        if _at(markup, at) != _OPEN:
            tags[node] = TEXT
            at, end = _read_text(markup, at, characters, end)
        elif _at(markup, at + 1) == _BANG or _at(markup, at + 1) == _QUESTION:
            at = _skip_comment(markup, at)
        else:
            names[node], at = _read_until(markup, at + 1, _SPACE, _CLOSE)
            slot = np.uint64(names[node]) % np.uint64(_SLOTS)
            is_known = _TAG_TABLE[slot, 0] == names[node]
            tags[node] = _TAG_TABLE[slot, 1] if is_known else 0
            parent = parent if is_known and _TAG_TABLE[slot, 2] else node
            at = _read_attributes(markup, at, node, classes, ids)
            at += tags[node] == PREFORMATTED and _at(markup, at) == _NEWLINE  # a first line break is written twice
        node += 1
        offsets[node] = end
    return Nodes(parents[:node], tags[:node], characters[:end], offsets[: node + 1], classes[:node], ids[:node])
