"""Features from words and tags: the names of the elements around a block, and the words at its start."""

import numpy as np

from taojin.text.compiled import Array, kernel
from taojin.text.webpage.blocks import Blocks
from taojin.text.webpage.layout import Layout
from taojin.text.webpage.measures import LINKED, PROSE
from taojin.text.webpage.sums import running_sum
from taojin.text.webpage.tags import HEADLINE, TAG_COUNT, TAGS
from taojin.text.webpage.tree import Tree
from taojin.text.webpage.words import GROUPS, find_groups, place, trie

_NAME_GROUPS, _TEXT_GROUPS = len(GROUPS["names"]), len(GROUPS["text"])
_FIRST_TELLING_TAG = TAGS["li"]
_MARKS = _NAME_GROUPS + TAG_COUNT - _FIRST_TELLING_TAG
_UNDISPLAYED, _NOSCRIPT = place("names", "undisplayed"), _NAME_GROUPS + TAGS["noscript"] - _FIRST_TELLING_TAG
_CUE_REACH = 50  # characters at the start of a block that are searched for words


@kernel
def describe_marks(tree: Tree, holders: Array, layout: Layout, prose: Array) -> Array:
    """Per word group and telling tag: the share of the page's prose outside the nearest ancestor so marked, or -1.

    The share tells a real sidebar from a wrapper called "with-sidebar".
    """
    parents, tags, names, firsts, lasts = tree.parents, tree.tags, tree.names, layout.firsts, layout.lasts
    marks, marked = np.zeros(len(tags), np.int64), np.zeros(len(tags), np.int64)
    for node in range(len(tags) - 1, 0, -1):
        marks[node] |= names[node]
        if tags[node] >= _FIRST_TELLING_TAG:
            marks[node] |= 1 << (_NAME_GROUPS + tags[node] - _FIRST_TELLING_TAG)
        if tags[node] < HEADLINE and lasts[node] - firsts[node] == 1 == lasts[parents[node]] - firsts[parents[node]]:
            marks[parents[node]] |= marks[node]  # a name inside a line speaks for the line
    for node in range(1, len(tags)):
        marked[node] = node if marks[node] else marked[parents[node]]
    sums = running_sum(prose)
    rows = np.full((_MARKS, len(holders)), -1, np.float32)
    for block in range(len(holders)):
        node, seen = marked[holders[block]], 0
        while node:
            fresh, mark = marks[node] & ~seen, 0
            while fresh >> mark:
                if fresh >> mark & 1:
                    rows[mark, block] = 1 - (sums[lasts[node]] - sums[firsts[node]]) / (sums[-1] + 1)
                mark += 1
            node, seen = marked[parents[node]], seen | fresh
    return rows


def is_out_of_sight(marks: Array) -> Array:
    """Per block, whether it is hidden or shown only without scripts."""
    return (marks[_UNDISPLAYED] >= 0) | (marks[_NOSCRIPT] >= 0)


def find_cues(blocks: Blocks) -> Array:
    """Per block, the bits of the word groups at its start."""
    starts = blocks.offsets[:-1]
    return find_groups(blocks.characters, starts, np.minimum(blocks.offsets[1:], starts + _CUE_REACH), trie("text"))


@kernel
def describe_cues(cues: Array, measures: Array) -> Array:
    """Per group of words: whether the block has one, and how many blocks ago a heading or label had."""
    rows = np.empty((2 * _TEXT_GROUPS, len(cues)), np.float32)
    for group in range(_TEXT_GROUPS):
        last = -1000
        for block in range(len(cues)):
            rows[2 * group, block] = found = cues[block] >> group & 1
            if found and measures[PROSE, block] == 0 == measures[LINKED, block]:
                last = block
            rows[2 * group + 1, block] = min(block - last, 100)
    return rows
