"""A parsed page as flat arrays, so that kernels can walk it without recursion."""

from typing import NamedTuple

import numpy as np
from turbohtml import Element, Text

from taojin.text.compiled import Array, kernel
from taojin.text.webpage.tags import TAGS, TEXT
from taojin.text.webpage.words import code_points, find_groups, trie

_MARKED = '[role], [itemprop], [hidden], [style*="none"]'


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


def _copy_marks_to_class(body: Element) -> None:
    """Few elements have these attributes, so one search is quicker than asking every element."""
    for element in body.select(_MARKED):
        hidden = "hidden" in element.attrs or "display:none" in (element.attr("style") or "").replace(" ", "")
        marks = [element.attr(name) or "" for name in ("class", "role", "itemprop")]
        element.attrs["class"] = " ".join(marks) + (" undisplayed" if hidden else "")


def _lengths(strings: list[str]) -> Array:
    return np.fromiter(map(len, strings), np.int64, len(strings))


def _name_groups(names: list[str]) -> Array:
    ends = (lengths := _lengths(names)).cumsum()
    return find_groups(code_points("".join(names)), ends - lengths, ends, trie("names"))


def flatten(body: Element) -> Tree:
    _copy_marks_to_class(body)
    nodes = [body, *body.descendants]
    elements = [node for node in nodes if type(node) is Element]
    texts = [node.data for node in nodes if type(node) is Text]
    kinds = np.frombuffer(
        bytes([1 if type(node) is Element else 2 if type(node) is Text else 0 for node in nodes]), "u1"
    )
    at_elements, at_texts = np.flatnonzero(kinds == 1), np.flatnonzero(kinds == 2)

    child_counts, tags, names, styles = np.zeros((4, len(nodes)), np.int64)
    child_counts[at_elements] = list(map(len, elements))
    tags[at_elements] = [TAGS.get(element.tag, 0) for element in elements]
    tags[at_texts] = TEXT
    classes: dict[str, int] = {"": 0}
    styles[at_elements] = [classes.setdefault(element.attr("class") or "", len(classes)) for element in elements]
    names[at_elements] = _name_groups([element.attr("id") or "" for element in elements])
    names |= _name_groups(list(classes))[styles]
    names[0] = 0  # the body's classes describe the whole page: "has-sidebar"
    offsets = np.zeros(len(nodes) + 1, np.int64)
    offsets[at_texts + 1] = _lengths(texts)
    return Tree(_find_parents(child_counts), tags, names, styles, code_points("".join(texts)), offsets.cumsum())
