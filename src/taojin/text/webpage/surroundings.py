"""Features from where a block stands: its neighbours, its containers, the page's core, and blocks that look like it."""

import numpy as np

from taojin.text.compiled import Array, kernel
from taojin.text.webpage.layout import LEVELS, Layout
from taojin.text.webpage.measures import HEADING, IMAGES, INPUTS, LINKED, PROSE, SIZE, STOPS
from taojin.text.webpage.sums import running_sum, totals
from taojin.text.webpage.tree import Tree

_SPAN_FEATURES = 7
_CORE_STEPS = 8  # further up, a common ancestor says nothing


@kernel
def describe_spans(measures: Array, layout: Layout) -> Array:
    """Per container and neighbourhood: its length, and its mix of text, links, sentences, images and headings."""
    starts, ends = layout.starts, layout.ends
    size, prose, linked = running_sum(measures[SIZE]), running_sum(measures[PROSE]), running_sum(measures[LINKED])
    stops, images = running_sum(measures[STOPS]), running_sum(measures[IMAGES])
    headings = running_sum(measures[HEADING])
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
def describe_span_scores(layout: Layout, sizes: Array, kept: Array) -> Array:
    """Per container and neighbourhood: the text kept in it, as a share of its own and of all that is kept."""
    starts, ends, size, mass = layout.starts, layout.ends, running_sum(sizes), running_sum(kept)
    rows = np.empty((2 * len(starts), len(sizes)), np.float32)
    for span in range(len(starts)):
        for block in range(len(sizes)):
            start, end = np.uint64(starts[span, block]), np.uint64(ends[span, block])
            rows[2 * span, block] = (mass[end] - mass[start]) / (size[end] - size[start] + 1)
            rows[2 * span + 1, block] = (mass[end] - mass[start]) / (mass[-1] + 1)
    return rows


@kernel
def describe_core(layout: Layout, weights: Array) -> Array:
    """Each block's place relative to the core: the container with most weight directly inside it."""
    firsts, lasts, wider, _, containers, _, _ = layout
    held, sums = np.zeros(len(firsts)), running_sum(weights)
    for block in range(len(weights)):
        held[containers[0, block]] += weights[block]
        held[containers[1, block]] += weights[block] / 2
    core = np.argmax(held)
    steps, shared = np.full(len(weights), -1), np.zeros(len(weights))
    node, step = core, 0
    while step < _CORE_STEPS:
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
def describe_repeats(measures: Array, kinds: Array, cousins: Array, copies: Array) -> Array:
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
def describe_places(tree: Tree, holders: Array, measures: Array, layout: Layout, headline: int) -> Array:
    """Each block's tags, and its distance from the page's start, from the headline and from a form."""
    tags, parents, count = tree.tags, tree.parents, len(holders)
    prose, inputs = running_sum(measures[PROSE]), running_sum(measures[INPUTS])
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
