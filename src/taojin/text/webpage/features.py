"""The classifier's view of a page: a row per feature and a column per block.

`describe` looks at the page alone. `describe_scores` looks at a first guess, so that a second model can keep a short
line amid main text and drop a long teaser amid links.
"""

from typing import NamedTuple

import numpy as np

from taojin.text.compiled import Array
from taojin.text.webpage.forums import count_comments_as_posts, describe_page
from taojin.text.webpage.layout import Layout, lay_out
from taojin.text.webpage.marks import describe_cues, describe_marks, find_cues
from taojin.text.webpage.measures import PROSE, SIZE
from taojin.text.webpage.outline import Outline
from taojin.text.webpage.story import describe_records, describe_story, find_headline
from taojin.text.webpage.sums import number_alike, totals
from taojin.text.webpage.surroundings import (
    describe_core,
    describe_places,
    describe_repeats,
    describe_span_scores,
    describe_spans,
)


class Description(NamedTuple):
    features: Array
    sizes: Array
    layout: Layout
    kinds: Array  # per block: a number shared by blocks with the same path
    is_thread: bool
    headline: int  # the block most like the title, or -1
    cues: Array  # per block: bits of the word groups in its text
    marks: Array  # word group or tag, block -> see `describe_marks`
    copies: Array  # per block: the first block with the same text


def describe(outline: Outline) -> Description:
    tree, blocks, measures = outline.tree, outline.blocks, outline.measures
    layout, cues = lay_out(tree, blocks), find_cues(blocks)
    kinds, cousins = number_alike(layout.paths[blocks.holders]), number_alike(layout.paths[layout.containers[0]])
    copies, headline = number_alike(outline.hashes), find_headline(tree, blocks.holders, measures)
    marks = describe_marks(tree, blocks.holders, layout, measures[PROSE])
    whole, is_thread = describe_page(outline, marks, cues)
    if is_thread:
        count_comments_as_posts(marks)
    parts = [
        measures,
        marks,
        describe_spans(measures, layout),
        describe_core(layout, measures[PROSE]),
        describe_cues(cues, measures),
        describe_repeats(measures, kinds, cousins, copies),
        describe_places(tree, blocks.holders, measures, layout, max(headline, 0)),
        describe_story(tree, blocks.holders, measures, layout, headline),
        describe_records(measures, layout),
        whole,
    ]
    features = np.concatenate(parts, dtype=np.float32)
    return Description(features, measures[SIZE], layout, kinds, is_thread, headline, cues, marks, copies)


def describe_scores(page: Description, scores: Array) -> Array:
    """The features of the second model: those of the first, and what it thought of each block's surroundings."""
    sizes = page.sizes
    kept = sizes * scores
    of_kind, total = totals(page.kinds, kept), kept.sum() + 1
    own = [scores, scores / scores.max(), of_kind / totals(page.kinds, sizes), of_kind / total, kept / total]
    parts = [
        page.features,
        np.array(own),
        describe_span_scores(page.layout, sizes, kept),
        describe_core(page.layout, kept * scores),
    ]
    return np.concatenate(parts, dtype=np.float32)
