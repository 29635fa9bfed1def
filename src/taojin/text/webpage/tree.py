"""A parsed page as flat arrays, so that kernels can walk it without recursion."""

from collections import defaultdict
from itertools import chain, compress, count, repeat
from typing import NamedTuple

import numpy as np
from turbohtml import Element, Text

from taojin.text.compiled import Array, kernel
from taojin.text.webpage.tags import LINK, TAG_COUNT, TAGS, TEXT
from taojin.text.webpage.words import code_points, groups_in, lengths

_KINDS: dict[type, int] = defaultdict(int, {Element: 1, Text: 2})
_TELLING = np.arange(TAG_COUNT) != LINK  # links are many, and their names add little to those around them
_UNDISPLAYED = '[hidden], [style*="display:none"], [style*="display: none"]'


class Tree(NamedTuple):
    """One entry per node, in document order: a node comes after its parent. Node 0 is the body, and its own parent."""

    parents: Array
    tags: Array
    names: Array  # bits of the word groups in the node's class and id
    styles: Array  # a number that elements share if their classes are the same
    characters: Array  # node `i` holds the text `characters[offsets[i]:offsets[i + 1]]`
    offsets: Array


@kernel
def _find_parents(child_counts: Array) -> Array:
    parents = np.zeros(len(child_counts), np.int64)
    awaited = child_counts.copy()
    parent = 0
    for node in range(1, len(parents)):
        while parent > 0 and awaited[parent] == 0:
            parent = parents[parent]
        parents[node] = parent
        awaited[parent] -= 1
        parent = node
    return parents


def _other_names(body: Element) -> dict[Element, str]:
    """Few elements have an id or are hidden, so a search is quicker than asking every element."""
    names = {element: element.attr("id") or "" for element in body.select("[id]")}
    for element in body.select(_UNDISPLAYED):
        names[element] = f"{names.get(element, '')} undisplayed"
    return names


def _read_names(elements: list[Element]) -> tuple[Array, Array]:
    """The `names` and `styles` of each element."""
    classes: dict[str | None, int] = {"": 0}  # each distinct class -> the first element that has it
    written = map(Element.attr, elements, repeat("class"), repeat(""))
    styles = np.fromiter(map(classes.setdefault, written, count()), np.int64, len(elements))
    others = _other_names(elements[0])
    is_named = np.frombuffer(bytes(map(others.__contains__, elements)), np.bool_)
    named = map(others.__getitem__, compress(elements, is_named.data))
    groups = groups_in([*(name or "" for name in classes), *named], "names")
    names = np.zeros(len(elements), np.int64)
    names[np.fromiter(classes.values(), np.int64)] = groups[: len(classes)]
    names[0] = 0  # the body's classes describe the whole page: "has-sidebar"
    names = names[styles]
    names[is_named] |= groups[len(classes) :]
    return names, styles


def flatten(body: Element) -> Tree:
    """This is the costliest step of extraction, so its loops run in `map` and not in Python."""
    kinds = np.frombuffer(bytes(map(_KINDS.__getitem__, map(type, chain([body], body.descendants)))), np.uint8)
    is_element, is_text = kinds == _KINDS[Element], kinds == _KINDS[Text]
    elements, texts = list(body.iter_elements(include_self=True)), list(body.strings)
    child_counts, tags, names, styles = np.zeros((4, len(kinds)), np.int64)
    child_counts[is_element] = np.fromiter(map(len, elements), np.int64, len(elements))
    tags[is_element] = np.frombuffer(bytes([TAGS.get(element.tag, 0) for element in elements]), np.uint8)
    tags[is_text] = TEXT
    is_telling = _TELLING[tags] & is_element & (child_counts > 0)
    is_telling[0] = True
    names[is_telling], styles[is_telling] = _read_names(list(compress(elements, is_telling[is_element].tobytes())))
    offsets = np.zeros(len(kinds) + 1, np.int64)
    offsets[1:][is_text] = lengths(texts)
    return Tree(_find_parents(child_counts), tags, names, styles, code_points("".join(texts)), offsets.cumsum())
