"""Where each block stands: among its neighbours, inside its containers, and beside blocks that look like it.

An element's blocks are consecutive. So a container, like a neighbourhood, is a span of blocks, and any total over
it is the difference of two running sums.
"""

from typing import NamedTuple

import numpy as np

from taojin.text.compiled import Array, kernel
from taojin.text.webpage.blocks import Blocks
from taojin.text.webpage.tree import Tree

NEIGHBOURHOODS = np.array([(-1, 0), (1, 2), (-3, 0), (1, 4), (-10, 0), (1, 11)])
LEVELS = 4  # containers per block; wrappers that add no block are skipped


class Layout(NamedTuple):
    firsts: Array  # per node: its blocks are `firsts[node]:lasts[node]`
    lasts: Array
    wider: Array  # per node: the nearest ancestor with more blocks, or the body
    paths: Array  # per node: a hash of the tags and classes down to it
    containers: Array  # level, block -> node
    starts: Array  # span, block -> first block of the span; the containers come before the neighbourhoods
    ends: Array


@kernel
def _find_extents(tree: Tree, blocks: Blocks) -> tuple[Array, Array]:
    parents, block_of, written = tree.parents, blocks.block_of, blocks.written
    firsts, lasts = np.full(len(parents), len(blocks.holders)), np.zeros(len(parents), np.int64)
    for node in range(len(parents) - 1, 0, -1):
        if written[node]:
            firsts[node], lasts[node] = min(firsts[node], block_of[node]), max(lasts[node], block_of[node] + 1)
        parent = parents[node]
        firsts[parent], lasts[parent] = min(firsts[parent], firsts[node]), max(lasts[parent], lasts[node])
    return firsts, lasts


@kernel
def lay_out(tree: Tree, blocks: Blocks) -> Layout:
    parents, tags, styles, count = tree.parents, tree.tags, tree.styles, len(blocks.holders)
    firsts, lasts = _find_extents(tree, blocks)
    wider, paths = np.zeros(len(parents), np.int64), np.zeros(len(parents), np.int64)
    tag_paths = np.zeros(len(parents), np.int64)
    for node in range(1, len(parents)):
        parent = parents[node]
        is_wrapped = firsts[parent] == firsts[node] and lasts[parent] == lasts[node]
        wider[node] = wider[parent] if is_wrapped else parent
        # Only the two nearest classes count: further up, each post of a thread often has a class of its own.
        tag_paths[node] = tag_paths[parent] * 1_000_003 + tags[node] + 1
        paths[node] = (tag_paths[node] * 1_000_003 + styles[parent]) * 1_000_003 + styles[node]

    containers = np.zeros((LEVELS, count), np.int64)
    starts = np.zeros((LEVELS + len(NEIGHBOURHOODS), count), np.int64)
    ends = np.zeros((LEVELS + len(NEIGHBOURHOODS), count), np.int64)
    for block in range(count):
        node = blocks.holders[block]
        node = node if lasts[node] - firsts[node] > 1 else wider[node]
        for level in range(LEVELS):
            containers[level, block], starts[level, block], ends[level, block] = node, firsts[node], lasts[node]
            node = wider[node]
        for index in range(len(NEIGHBOURHOODS)):
            starts[LEVELS + index, block] = min(max(block + NEIGHBOURHOODS[index, 0], 0), count)
            ends[LEVELS + index, block] = min(max(block + NEIGHBOURHOODS[index, 1], 0), count)
    return Layout(firsts, lasts, wider, paths, containers, starts, ends)
