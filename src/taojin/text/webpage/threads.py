"""Keep the posts of a forum thread.

The classifier has seen few Chinese threads, and a reply of three words looks like a label. So on a thread the burden
of proof is turned round: text stays unless something speaks against it.
"""

import numpy as np

from taojin.text.compiled import Array
from taojin.text.webpage.features import Description
from taojin.text.webpage.measures import DIGITS, HEADING, LINKED
from taojin.text.webpage.outline import Outline
from taojin.text.webpage.words import place

MIN_SCORE = 0.25
MIN_BODY_SCORE = 0.08
MIN_SIZE = 20
MAX_LABEL_SIZE = 100
_AROUND_POSTS = [place("names", group) for group in "undisplayed trail byline signature teaser controls".split()]


def _looks_written(outline: Outline, page: Description) -> Array:
    """Per block, whether it lacks every sign of the forum program: dates, buttons, signatures and repeats."""
    measures = outline.measures
    is_worded = (page.sizes > MAX_LABEL_SIZE) | ((page.cues == 0) & (measures[DIGITS] < 0.1) & (page.sizes >= MIN_SIZE))
    is_unique = np.bincount(page.copies)[page.copies] == 1
    is_marked = (page.marks[_AROUND_POSTS] > 0.5).any(axis=0)
    return is_worded & is_unique & ~is_marked & (measures[HEADING] == 0)


def choose_posts(outline: Outline, page: Description, scores: Array, is_plain: Array) -> Array:
    """Per block, whether it is the thread's title or part of a post."""
    kept = scores >= MIN_SCORE
    kept |= is_plain & _looks_written(outline, page) & (np.arange(len(scores)) > page.headline)
    # Short replies are marked up as the long ones are.
    is_post_kind = np.bincount(page.kinds, kept * page.sizes) > np.bincount(page.kinds, page.sizes) / 3
    kept |= is_post_kind[page.kinds] & (outline.measures[LINKED] < page.sizes / 2)
    # A site may show some posts elsewhere on the page, but in a body of the same class.
    bodies = outline.tree.styles[outline.tree.parents[outline.blocks.holders]]
    is_post_body = np.bincount(bodies, (scores > 0.5) * page.sizes) > np.bincount(bodies, page.sizes) / 4
    kept |= is_post_body[bodies] & (bodies != 0) & (scores > MIN_BODY_SCORE)
    if page.headline >= 0 and kept.any():  # the title is often the question itself
        kept[page.headline] = True
    return kept
