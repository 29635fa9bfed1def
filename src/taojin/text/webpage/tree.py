"""A parsed page as flat arrays, so that kernels can walk it without recursion."""

from itertools import chain, compress, count
from typing import NamedTuple

import numpy as np
from turbohtml import Element, Text

from taojin.text.compiled import Array, kernel
from taojin.text.webpage.tags import LINK, TAGS, TEXT
from taojin.text.webpage.words import code_points, groups_in

_CHILD = 64  # a node is read as one number: its tag plus this for each child, or -1 for a comment
_NAME_REACH = 60  # characters; a longer class is a list of styles
_UNDISPLAYED = '[hidden], [style*="display:none"], [style*="display: none"]'


class Tree(NamedTuple):
    """One entry per node, in document order: a node comes after its parent. Node 0 is the body, and its own parent."""

    parents: Array
    tags: Array
    names: Array  # bits of the word groups in the node's class and id
    styles: Array  # a number that elements share if their classes are the same
    characters: Array  # node `i` holds the text `characters[offsets[i]:offsets[i + 1]]`, which ends in a NUL
    offsets: Array


@kernel
def _decode(codes: Array, characters: Array) -> tuple[Array, Array, Array, Array, Array]:
    """The `parents`, `tags` and `offsets`; and whose names are worth reading, per node and per element.

    Links are many, and their names add little to those around them.
    """
    nodes = len(codes)
    parents, tags, awaited = np.zeros(nodes, np.int32), np.zeros(nodes, np.int32), np.zeros(nodes, np.int32)
    offsets, is_telling, of_elements = (
        np.zeros(nodes + 1, np.int64),
        np.zeros(nodes, np.bool_),
        np.zeros(nodes, np.bool_),
    )
    parent, elements, end = 0, 0, np.uint64(0)
    for node in range(nodes):
        while parent > 0 and awaited[parent] == 0:
            parent = parents[parent]
        parents[node] = parent
        awaited[parent] -= 1
        parent = node
        if codes[node] == TEXT:
            tags[node] = TEXT
            while characters[end]:
                end += np.uint64(1)
            end += np.uint64(1)
        elif codes[node] >= 0:
            tags[node], awaited[node] = codes[node] % _CHILD, codes[node] // _CHILD
            is_telling[node] = of_elements[elements] = node == 0 or (awaited[node] > 0 and tags[node] != LINK)
            elements += 1
        offsets[node + 1] = end
    return parents, tags, offsets, is_telling, of_elements


def _read_names(elements: list[Element]) -> tuple[Array, Array]:
    """The `names` and `styles` of each element."""
    classes: dict[str | None, int] = {None: 0}  # each distinct class -> the first element that has it
    written = [element.attr("class") for element in elements]
    styles = np.fromiter(map(classes.setdefault, written, count()), np.int64, len(elements))
    ids = [element.attr("id") for element in elements]
    groups = groups_in([*filter(None, classes), *filter(None, ids)], "names", _NAME_REACH)
    firsts = np.fromiter(compress(classes.values(), classes), np.int64)
    names = np.zeros(len(elements), np.int64)
    names[firsts] = groups[: len(firsts)]
    names[0] = 0  # the body's classes describe the whole page: "has-sidebar"
    names = names[styles]
    names[np.fromiter(compress(count(), ids), np.int64)] |= groups[len(firsts) :]
    return names, styles


def flatten(body: Element) -> Tree:
    """This is the costliest step of extraction, so it asks each node as little as it can. Changes `body`."""
    for element in body.select(_UNDISPLAYED):
        element.add_class("undisplayed")
    characters = code_points("\0".join(chain(body.strings, [""])))  # the parser lets no NUL into a text
    codes = [
        TAGS.get(node.tag, 0) + _CHILD * len(node) if type(node) is Element else TEXT if type(node) is Text else -1
        for node in chain([body], body.descendants)
    ]
    parents, tags, offsets, is_telling, of_elements = _decode(np.fromiter(codes, np.int64, len(codes)), characters)
    del codes
    names, styles = np.zeros(len(tags), np.int64), np.zeros(len(tags), np.int32)
    telling = list(compress(body.iter_elements(include_self=True), of_elements.tobytes()))
    names[is_telling], styles[is_telling] = _read_names(telling)
    return Tree(parents, tags, names, styles, characters, offsets)
