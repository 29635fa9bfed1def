"""A parsed page as flat arrays, so that kernels can walk it without recursion."""

from typing import NamedTuple

import numpy as np
from turbohtml import Element

from taojin.text.compiled import Array, inline, kernel
from taojin.text.webpage.scanner import Nodes, scan
from taojin.text.webpage.sums import number_alike
from taojin.text.webpage.tags import LINK
from taojin.text.webpage.words import Trie, groups_between, trie

_NAME_REACH = 60  # bytes; a longer class is a list of styles
_UNDISPLAYED = '[hidden], [style*="display:none"], [style*="display: none"]'


class Tree(NamedTuple):
    """One entry per node, in document order: a node comes after its parent. Node 0 is the body, and its own parent."""

    parents: Array
    tags: Array
    names: Array  # bits of the word groups in the node's class and id
    styles: Array  # a number that elements share if their classes are the same
    characters: Array  # node `i` holds the text `characters[offsets[i]:offsets[i + 1]]`, which ends in a NUL
    offsets: Array


@inline
def _reach(spans: Array, node: int) -> int:
    return min(spans[node, 1], spans[node, 0] + _NAME_REACH)


@kernel
def _read_names(markup: Array, nodes: Nodes, words: Trie) -> tuple[Array, Array]:
    """Each node's `names` and `styles`.

    Links are many, and their names add little to those around them. Nor do the names of an empty element count, or
    the body's classes, which describe the whole page: "has-sidebar".
    """
    parents, tags, _, _, classes, ids = nodes
    hashes, is_telling = np.zeros(len(tags), np.int64), np.zeros(len(tags), np.bool_)
    for node in range(len(tags) - 1):
        is_telling[node] = parents[node + 1] == node and tags[node] != LINK
        if is_telling[node] and node and classes[node, 0]:
            digest = 1
            for at in range(np.uint64(classes[node, 0]), np.uint64(classes[node, 1])):
                digest = digest * 1_000_003 + markup[at]
            hashes[node] = digest
    styles, names = number_alike(hashes), np.zeros(len(tags), np.int64)
    for node in range(len(tags)):
        if node and styles[node] == node:  # each class is searched once
            names[node] = groups_between(markup, classes[node, 0], _reach(classes, node), words)
    for node in range(len(tags) - 1, -1, -1):  # backwards, so that no id is passed on with its element's class
        names[node] = names[styles[node]]
        if is_telling[node] and ids[node, 0]:
            names[node] |= groups_between(markup, ids[node, 0], _reach(ids, node), words)
    return names, styles


def write_markup(body: Element) -> bytes:
    """`body` comes from `visible_body`, and is changed."""
    for element in body.select(_UNDISPLAYED):
        element.add_class("undisplayed")
    return body.html.encode("utf-8", "surrogatepass")


def read_tree(markup: bytes) -> Tree:
    """Texts that stood side by side are one node."""
    nodes = scan(data := np.frombuffer(markup, np.uint8))  # the parser lets no NUL into a text
    names, styles = _read_names(data, nodes, trie("names"))
    return Tree(nodes.parents, nodes.tags, names, styles, nodes.characters, nodes.offsets)
