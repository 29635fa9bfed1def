"""The classifier's view of a page: a row per feature and a column per block.

`describe` looks at the page alone. `describe_scores` looks at a first guess, so that a second model can keep a short
line amid main text and drop a long teaser amid links.
"""

from typing import NamedTuple

import numpy as np

from taojin.text.compiled import Array, kernel
from taojin.text.webpage.blocks import Blocks
from taojin.text.webpage.layout import Layout, lay_out, number_alike
from taojin.text.webpage.measures import HEADING, IMAGES, INPUTS, LINKED, OF_TITLE, PROSE, SIZE, STOPS, measure
from taojin.text.webpage.tags import HEADLINE, TAG_COUNT, TAGS
from taojin.text.webpage.tree import Tree
from taojin.text.webpage.words import GROUPS, code_points, find_groups, trie

_NAME_GROUPS, _TEXT_GROUPS = len(GROUPS["names"]), len(GROUPS["text"])
_FIRST_TELLING_TAG = TAGS["li"]
_MARKS = _NAME_GROUPS + TAG_COUNT - _FIRST_TELLING_TAG
_CUE_REACH = 120  # characters at the start of a block that are searched for words
_SPAN_FEATURES = 7


class Description(NamedTuple):
    features: Array
    measures: Array
    layout: Layout
    kinds: Array  # per block: a number shared by blocks with the same path


@kernel
def _running_sum(values: Array) -> Array:
    sums = np.zeros(len(values) + 1)
    for index in range(len(values)):
        sums[index + 1] = sums[index] + values[index]
    return sums


@kernel
def _describe_spans(measures: Array, layout: Layout) -> Array:
    starts, ends = layout.starts, layout.ends
    size, prose, linked = _running_sum(measures[SIZE]), _running_sum(measures[PROSE]), _running_sum(measures[LINKED])
    stops, images = _running_sum(measures[STOPS]), _running_sum(measures[IMAGES])
    headings = _running_sum(measures[HEADING])
    rows = np.empty((len(starts) * _SPAN_FEATURES, starts.shape[1]), np.float32)
    for span in range(len(starts)):
        row = span * _SPAN_FEATURES
        for block in range(starts.shape[1]):
            start, end = starts[span, block], ends[span, block]
            per_block, per_size = 1 / max(end - start, 1), 1 / (size[end] - size[start] + 1)
            rows[row, block] = end - start
            rows[row + 1, block] = (size[end] - size[start]) * per_block
            rows[row + 2, block] = (linked[end] - linked[start]) * per_size
            rows[row + 3, block] = (prose[end] - prose[start]) / (prose[-1] + 1)
            rows[row + 4, block] = (stops[end] - stops[start]) * per_size
            rows[row + 5, block] = (images[end] - images[start]) * per_block
            rows[row + 6, block] = (headings[end] - headings[start]) * per_block
    return rows


@kernel
def _describe_marks(tree: Tree, holders: Array, layout: Layout, prose: Array) -> Array:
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
    sums = _running_sum(prose)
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


@kernel
def _describe_core(layout: Layout, weights: Array) -> Array:
    """Each block's place relative to the core: the container with most weight directly inside it."""
    firsts, lasts, wider, _, containers, _, _ = layout
    held, sums = np.zeros(len(firsts)), _running_sum(weights)
    for block in range(len(weights)):
        held[containers[0, block]] += weights[block]
        held[containers[1, block]] += weights[block] / 2
    core = np.argmax(held)
    steps, shared = np.full(len(weights), -1), np.zeros(len(weights))
    node, step = core, 0
    while step < 8:  # further up, a common ancestor says nothing
        for block in range(firsts[node], lasts[node]):
            if steps[block] < 0:
                steps[block], shared[block] = step, (sums[lasts[node]] - sums[firsts[node]]) / (sums[-1] + 1)
        node, step = wider[node], step + 1
    rows = np.empty((8, len(weights)), np.float32)
    for block in range(len(weights)):
        rows[0, block] = steps[block] if steps[block] >= 0 else step
        rows[1, block] = shared[block]
        rows[2, block] = held[containers[0, block]] / (held[core] + 1)
        rows[3, block] = held[containers[1, block]] / (held[core] + 1)
        rows[4, block] = block - firsts[core]
        rows[5, block] = block - lasts[core]
        rows[6, block] = (sums[lasts[core]] - sums[firsts[core]]) / (sums[-1] + 1)
        rows[7, block] = sums[block] / (sums[-1] + 1)
    return rows


@kernel
def _describe_cues(cues: Array, is_heading: Array) -> Array:
    """Per group of words: whether the block has one, and how many blocks ago a heading or label had."""
    rows = np.empty((2 * _TEXT_GROUPS, len(cues)), np.float32)
    for group in range(_TEXT_GROUPS):
        last = -1000
        for block in range(len(cues)):
            rows[2 * group, block] = found = cues[block] >> group & 1
            if found and is_heading[block]:
                last = block
            rows[2 * group + 1, block] = min(block - last, 100)
    return rows


def _totals(groups: Array, values: Array | None = None) -> Array:
    """For each block, the sum of `values` over the blocks of its group."""
    return np.bincount(groups, values)[groups]


def _describe_repeats(layout: Layout, measures: Array, kinds: Array, copies: Array) -> list[Array]:
    """Blocks with the same path are the posts of a thread, or the teasers of a feed."""
    count, size = _totals(kinds), _totals(kinds, measures[SIZE])
    cousins = number_alike(layout.paths[layout.containers[0]])
    cousin_size = _totals(cousins, measures[SIZE])
    prose = measures[PROSE].sum() + 1
    return [
        count,
        size / count,
        _totals(kinds, measures[LINKED]) / size,
        _totals(kinds, measures[PROSE]) / prose,
        _totals(kinds, _totals(copies) > 1) / count,
        _totals(cousins, 1 / (layout.ends[0] - layout.starts[0])),
        _totals(cousins, measures[LINKED]) / cousin_size,
        _totals(cousins, measures[PROSE]) / prose,
        _totals(copies),
        copies < np.arange(len(copies)),
    ]


def _describe_places(tree: Tree, holders: Array, measures: Array) -> list[Array]:
    tags, order, prose = tree.tags[holders], np.arange(len(holders)), _running_sum(measures[PROSE])
    headline = np.argmax(np.minimum(measures[OF_TITLE], 1) * (1 + measures[HEADING]) + (tags == HEADLINE))
    return [
        tags,
        tree.tags[tree.parents[holders]],
        measures[LINKED] / measures[SIZE],
        order / len(order),
        order - headline,
        (prose[:-1] - prose[headline]) / (prose[-1] + 1),
        np.full(len(order), prose[-1]),
        np.full(len(order), measures[LINKED].sum() / measures[SIZE].sum()),
        np.convolve(measures[INPUTS], np.ones(7))[3:-3],
    ]


def describe(tree: Tree, blocks: Blocks, title: str) -> Description:
    measures, hashes = measure(tree, blocks, code_points(title))
    layout = lay_out(tree, blocks)
    kinds, starts = number_alike(layout.paths[blocks.holders]), blocks.offsets[:-1]
    cues = find_groups(blocks.characters, starts, np.minimum(blocks.offsets[1:], starts + _CUE_REACH), trie("text"))
    parts = [
        measures,
        _describe_spans(measures, layout),
        _describe_marks(tree, blocks.holders, layout, measures[PROSE]),
        _describe_core(layout, measures[PROSE]),
        _describe_cues(cues, (measures[PROSE] == 0) & (measures[LINKED] == 0)),
        _describe_repeats(layout, measures, kinds, number_alike(hashes)),
        _describe_places(tree, blocks.holders, measures),
    ]
    return Description(np.concatenate(parts, dtype=np.float32), measures, layout, kinds)


@kernel
def _describe_span_scores(layout: Layout, sizes: Array, kept: Array) -> Array:
    starts, ends, size, mass = layout.starts, layout.ends, _running_sum(sizes), _running_sum(kept)
    rows = np.empty((2 * len(starts), len(sizes)), np.float32)
    for span in range(len(starts)):
        for block in range(len(sizes)):
            start, end = starts[span, block], ends[span, block]
            rows[2 * span, block] = (mass[end] - mass[start]) / (size[end] - size[start] + 1)
            rows[2 * span + 1, block] = (mass[end] - mass[start]) / (mass[-1] + 1)
    return rows


def describe_scores(page: Description, scores: Array) -> Array:
    """The features of the second model: those of the first, and what it thought of each block's surroundings."""
    sizes = page.measures[SIZE]
    kept = sizes * scores
    of_kind, total = _totals(page.kinds, kept), kept.sum() + 1
    own = [scores, scores / scores.max(), of_kind / _totals(page.kinds, sizes), of_kind / total, kept / total]
    parts = [
        page.features,
        own,
        _describe_span_scores(page.layout, sizes, kept),
        _describe_core(page.layout, kept * scores),
    ]
    return np.concatenate(parts, dtype=np.float32)
