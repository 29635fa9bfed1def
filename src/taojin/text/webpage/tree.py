"""A parsed page as flat arrays, so that kernels can walk it without recursion."""

from typing import NamedTuple

import numpy as np
from turbohtml import Element

from taojin.text.compiled import Array, kernel
from taojin.text.webpage.scanner import Nodes, scan
from taojin.text.webpage.sums import number_alike
from taojin.text.webpage.tags import LINK
from taojin.text.webpage.words import Trie, code_points, find_groups, trie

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
    styles = number_alike(hashes)
    starts, ends = np.zeros(2 * len(tags), np.int64), np.zeros(2 * len(tags), np.int64)  # a class, then an id
    for node in range(len(tags)):
        if node and styles[node] == node:  # each class is searched once
            starts[2 * node], ends[2 * node] = classes[node, 0], min(classes[node, 1], classes[node, 0] + _NAME_REACH)
        if is_telling[node]:
            starts[2 * node + 1], ends[2 * node + 1] = ids[node, 0], min(ids[node, 1], ids[node, 0] + _NAME_REACH)
    groups, names = find_groups(markup, starts, ends, words), np.empty(len(tags), np.int64)
    for node in range(len(tags)):
        names[node] = groups[2 * styles[node]] | groups[2 * node + 1]
    return names, styles


def flatten(body: Element) -> Tree:
    """`body` comes from `visible_body`, and is changed. Texts that stand side by side become one node."""
    for element in body.select(_UNDISPLAYED):
        element.add_class("undisplayed")
    nodes = scan(markup := code_points(body.html))  # the parser lets no NUL into a text
    names, styles = _read_names(markup, nodes, trie("names"))
    return Tree(nodes.parents, nodes.tags, names, styles, nodes.characters, nodes.offsets)
