"""Features that tell a page's own story from the others on it: teasers, comments and the next article."""

import numpy as np

from taojin.text.compiled import Array, kernel
from taojin.text.webpage.layout import LEVELS, Layout
from taojin.text.webpage.measures import HEADING, IN_SUMMARY, IN_TITLE, LINKED, OF_TITLE, PROSE, SIZE
from taojin.text.webpage.sums import number_alike
from taojin.text.webpage.tags import HEADLINE
from taojin.text.webpage.tree import Tree

_MIN_TITLE_SIZE = 25
_MIN_PARAGRAPH = 40  # of prose


@kernel
def find_headline(tree: Tree, holders: Array, measures: Array) -> int:
    """The block most like the title, or -1."""
    headline, best = -1, 0.3
    for block in range(len(holders)):
        fit = min(measures[OF_TITLE, block], 1) * measures[IN_TITLE, block] * (1 + measures[HEADING, block])
        fit += tree.tags[holders[block]] == HEADLINE
        fit *= 1 - measures[LINKED, block] / measures[SIZE, block] / 4  # a breadcrumb repeats the title as a link
        if fit > best:
            headline, best = block, fit
    return headline


@kernel
def describe_story(tree: Tree, holders: Array, measures: Array, layout: Layout, headline: int) -> Array:
    """What has passed between the headline and each block."""
    tags, styles, starts = tree.tags, tree.styles, layout.starts
    rows = np.empty((7, len(holders)), np.float32)
    own, link, heading = holders[max(headline, 0)], -1000, -1
    rivals = gap = widest = paragraphs = 0
    for block in range(len(holders)):
        holder, size = holders[block], measures[SIZE, block]
        if 0 <= headline < block:
            is_alike = tags[holder] == tags[own] and styles[holder] == styles[own]
            is_telling = styles[own] != 0 or tags[own] == HEADLINE
            rivals += is_alike and is_telling and size >= _MIN_TITLE_SIZE and measures[IN_TITLE, block] < 0.5
            is_paragraph = measures[PROSE, block] >= _MIN_PARAGRAPH
            gap = 0 if is_paragraph or not paragraphs else gap + 1
            widest, paragraphs = max(widest, gap), paragraphs + is_paragraph
        heading = block if measures[HEADING, block] else heading
        level = 0  # of the first container that holds the last linked title too
        while level < LEVELS and starts[level, block] > link:
            level += 1
        rows[0, block] = rivals
        rows[1, block] = widest
        rows[2, block] = paragraphs if block > headline >= 0 else -1
        rows[3, block] = min(block - link, 30)
        rows[4, block] = level
        rows[5, block] = measures[LINKED, heading] / measures[SIZE, heading] if heading >= 0 else -1
        rows[6, block] = heading - headline
        if measures[LINKED, block] >= max(0.9 * size, _MIN_TITLE_SIZE):
            link = block
    return rows


@kernel
def describe_records(measures: Array, layout: Layout) -> Array:
    """For a block's two nearest containers: how many others look alike, and how well they fit title and summary."""
    count, nodes = measures.shape[1], len(layout.paths)
    rows = np.empty((6, count), np.float32)
    for level in range(2):
        containers = layout.containers[level]
        kinds = number_alike(layout.paths[containers])
        alike, topical, summed = np.zeros(count), np.zeros(nodes), np.full(nodes, -1.0)
        best = 0.0
        for block in range(count):
            container, is_prose = containers[block], measures[PROSE, block] > 0
            alike[kinds[block]] += summed[container] < 0
            summed[container] = max(summed[container], measures[IN_SUMMARY, block])
            topical[container] = max(topical[container], measures[OF_TITLE, block] * is_prose)
            best = max(best, summed[container])
        for block in range(count):
            rows[3 * level, block] = alike[kinds[block]]
            rows[3 * level + 1, block] = topical[containers[block]]
            rows[3 * level + 2, block] = summed[containers[block]] - best
    return rows
