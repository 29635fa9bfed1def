"""The classifier's view of a page: a row per feature and a column per block.

`describe` looks at the page alone. `describe_scores` looks at a first guess, so that a second model can keep a short
line amid main text and drop a long teaser amid links.
"""

from typing import NamedTuple

import numpy as np

from taojin.text.compiled import Array, kernel
from taojin.text.webpage.layout import LEVELS, Layout, lay_out, number_alike
from taojin.text.webpage.measures import HEADING, IMAGES, INPUTS, LINKED, PROSE, SIZE, STOPS
from taojin.text.webpage.outline import Outline
from taojin.text.webpage.story import describe_records, describe_story, find_headline
from taojin.text.webpage.tags import HEADLINE, TAG_COUNT, TAGS
from taojin.text.webpage.tree import Tree
from taojin.text.webpage.words import GROUPS, bit, find_groups, groups_in, trie

_NAME_GROUPS, _TEXT_GROUPS = len(GROUPS["names"]), len(GROUPS["text"])
_FIRST_TELLING_TAG = TAGS["li"]
_MARKS = _NAME_GROUPS + TAG_COUNT - _FIRST_TELLING_TAG
_POST, _COMMENT, _BOARD = (list(GROUPS["names"]).index(group) for group in ("post", "comment", "board"))
_UNDISPLAYED = list(GROUPS["names"]).index("undisplayed")
_NOSCRIPT = _NAME_GROUPS + TAGS["noscript"] - _FIRST_TELLING_TAG
_FORUM_CUE, _BOARD_CUE = bit("text", "forum"), bit("text", "board")
# Limits for the last features of `_describe_page`. Most training threads pass each, and few articles do.
_THREAD_SIGNS = np.array([0.2, 0.08, 0.02, 0])
_IN_REPLIES = slice(2, 4)  # rows of `_describe_page`
_CUE_REACH = 50  # characters at the start of a block that are searched for words
_SPAN_FEATURES = 7


class Description(NamedTuple):
    features: Array
    sizes: Array
    layout: Layout
    kinds: Array  # per block: a number shared by blocks with the same path
    is_thread: bool
    headline: int  # the block most like the title, or -1
    cues: Array  # per block: bits of the word groups in its text
    marks: Array  # word group or tag, block -> see `_describe_marks`
    copies: Array  # per block: the first block with the same text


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
            start, end = np.uint64(starts[span, block]), np.uint64(ends[span, block])
            per_block, per_size = 1 / max(float(end - start), 1.0), 1 / (size[end] - size[start] + 1)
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
def _describe_cues(cues: Array, measures: Array) -> Array:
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


@kernel
def totals(groups: Array, values: Array) -> Array:
    """For each block, the sum of `values` over the blocks of its group. A group's number is its first block."""
    totals = np.zeros(len(groups))
    for block in range(len(groups)):
        totals[groups[block]] += values[block]
    for block in range(len(groups)):
        totals[block] = totals[groups[block]]
    return totals


@kernel
def _describe_repeats(measures: Array, kinds: Array, cousins: Array, copies: Array) -> Array:
    """Blocks with the same path, or in containers with the same path, are a thread's posts or a feed's teasers."""
    rows, ones = np.empty((10, len(kinds)), np.float32), np.ones(len(kinds))
    all_prose, copy_count = measures[PROSE].sum() + 1, totals(copies, ones)
    for row, groups in ((0, kinds), (4, cousins)):
        count, size = totals(groups, ones), totals(groups, measures[SIZE])
        linked, prose = totals(groups, measures[LINKED]), totals(groups, measures[PROSE])
        for block in range(len(kinds)):
            rows[row, block] = count[block]
            rows[row + 1, block] = size[block] / count[block]
            rows[row + 2, block] = linked[block] / size[block]
            rows[row + 3, block] = prose[block] / all_prose
    for block in range(len(kinds)):
        rows[8, block] = copy_count[block]
        rows[9, block] = copies[block] < block
    return rows


@kernel
def _describe_places(tree: Tree, holders: Array, measures: Array, layout: Layout, headline: int) -> Array:
    tags, parents, count = tree.tags, tree.parents, len(holders)
    prose, inputs = _running_sum(measures[PROSE]), _running_sum(measures[INPUTS])
    rows = np.empty((9, count), np.float32)
    for block in range(count):
        rows[0, block] = tags[holders[block]]
        rows[1, block] = tags[parents[holders[block]]]
        rows[2, block] = measures[LINKED, block] / measures[SIZE, block]
        rows[3, block] = block / count
        rows[4, block] = block - headline
        rows[5, block] = (prose[block] - prose[headline]) / (prose[-1] + 1)
        rows[6, block] = inputs[min(block + 4, count)] - inputs[max(block - 3, 0)]
        rows[7, block] = prose[block] - prose[headline]
        level = 0  # of the first container that holds the headline too
        while level < LEVELS and not layout.starts[level, block] <= headline < layout.ends[level, block]:
            level += 1
        rows[8, block] = level
    return rows


@kernel
def _describe_page(measures: Array, marks: Array, cues: Array, named_forum: int) -> Array:
    """The same for every block. Replies are main text in a forum, and comments under an article are not."""
    count = len(cues)
    prose = in_posts = in_comments = in_boards = forum_cues = board_cues = 0.0
    for block in range(count):
        prose += measures[PROSE, block]
        in_posts += measures[PROSE, block] * (marks[_POST, block] > 0.3)
        in_comments += measures[PROSE, block] * (marks[_COMMENT, block] >= 0)
        in_boards += marks[_BOARD, block] >= 0
        forum_cues += cues[block] & _FORUM_CUE != 0
        board_cues += cues[block] & _BOARD_CUE != 0
    values = (
        prose,
        measures[LINKED].sum() / measures[SIZE].sum(),
        in_posts / (prose + 1),
        in_comments / (prose + 1),
        in_boards / count,
        forum_cues / count,
        board_cues / count,
        1.0 * named_forum,
    )
    rows = np.empty((len(values), count), np.float32)
    for row in range(len(values)):
        rows[row] = values[row]
    return rows


def is_out_of_sight(page: Description) -> Array:
    """Per block, whether it is hidden or shown only without scripts."""
    return (page.marks[_UNDISPLAYED] >= 0) | (page.marks[_NOSCRIPT] >= 0)


def describe(outline: Outline) -> Description:
    tree, blocks, measures = outline.tree, outline.blocks, outline.measures
    layout, starts = lay_out(tree, blocks), blocks.offsets[:-1]
    kinds, cousins = number_alike(layout.paths[blocks.holders]), number_alike(layout.paths[layout.containers[0]])
    cues = find_groups(blocks.characters, starts, np.minimum(blocks.offsets[1:], starts + _CUE_REACH), trie("text"))
    marks = _describe_marks(tree, blocks.holders, layout, measures[PROSE])
    copies, headline = number_alike(outline.hashes), find_headline(tree, blocks.holders, measures)
    folder = (outline.url or "").rpartition("/")[0]  # the last part of an address is the title again
    of_name, of_folder = groups_in([f"{outline.title} {outline.url}", folder], "page").tolist()
    in_name, in_folder = of_name != 0, of_folder & bit("page", "folder") != 0
    whole = _describe_page(measures, marks, cues, in_name + in_folder)
    is_talk = in_name and whole[_IN_REPLIES, 0].sum() > 0.5  # a community whose page is mostly replies
    is_thread = bool((whole[-len(_THREAD_SIGNS) :, 0] > _THREAD_SIGNS).sum() + in_folder + is_talk >= 2)
    if is_thread:  # what a thread calls comments are its posts
        marks[_POST] = np.where(marks[_POST] < 0, marks[_COMMENT], marks[_POST])
        marks[_COMMENT] = -1
    parts = [
        measures,
        marks,
        _describe_spans(measures, layout),
        _describe_core(layout, measures[PROSE]),
        _describe_cues(cues, measures),
        _describe_repeats(measures, kinds, cousins, copies),
        _describe_places(tree, blocks.holders, measures, layout, max(headline, 0)),
        describe_story(tree, blocks.holders, measures, layout, headline),
        describe_records(measures, layout),
        whole,
    ]
    features = np.concatenate(parts, dtype=np.float32)
    return Description(features, measures[SIZE], layout, kinds, is_thread, headline, cues, marks, copies)


@kernel
def _describe_span_scores(layout: Layout, sizes: Array, kept: Array) -> Array:
    starts, ends, size, mass = layout.starts, layout.ends, _running_sum(sizes), _running_sum(kept)
    rows = np.empty((2 * len(starts), len(sizes)), np.float32)
    for span in range(len(starts)):
        for block in range(len(sizes)):
            start, end = np.uint64(starts[span, block]), np.uint64(ends[span, block])
            rows[2 * span, block] = (mass[end] - mass[start]) / (size[end] - size[start] + 1)
            rows[2 * span + 1, block] = (mass[end] - mass[start]) / (mass[-1] + 1)
    return rows


def describe_scores(page: Description, scores: Array) -> Array:
    """The features of the second model: those of the first, and what it thought of each block's surroundings."""
    sizes = page.sizes
    kept = sizes * scores
    of_kind, total = totals(page.kinds, kept), kept.sum() + 1
    own = [scores, scores / scores.max(), of_kind / totals(page.kinds, sizes), of_kind / total, kept / total]
    parts = [
        page.features,
        np.array(own),
        _describe_span_scores(page.layout, sizes, kept),
        _describe_core(page.layout, kept * scores),
    ]
    return np.concatenate(parts, dtype=np.float32)
