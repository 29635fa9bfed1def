"""Turn the classifier's scores into the blocks of an article."""

import numpy as np

from taojin.text.compiled import Array, kernel
from taojin.text.webpage.features import Description
from taojin.text.webpage.measures import ENDING, FULL_STOP, LINKED, PROSE, SIZE
from taojin.text.webpage.outline import Outline
from taojin.text.webpage.sums import totals

MIN_SCORE = 0.38
MIN_SUPPORTED_SCORE = 0.15  # for a block among kept ones, or marked up as they are
MIN_ANCHOR_SCORE = 0.7
MIN_BRIEF_SCORE = 0.1
LEAD_BLOCKS = 12  # after the headline, within which a story begins


@kernel
def choose_article(measures: Array, kinds: Array, headline: int, scores: Array) -> Array:
    """Per block, whether it is main text. Without one sure paragraph, doubtful scraps make no article."""
    sizes, count = measures[SIZE], len(scores)
    kept, likely, has_anchor = np.zeros(count, np.bool_), np.zeros(count), False
    for block in range(count):
        kept[block], likely[block] = scores[block] >= MIN_SCORE, sizes[block] * (scores[block] > 0.5)
        is_lead = 0 <= headline < block <= headline + LEAD_BLOCKS
        has_anchor |= scores[block] > MIN_ANCHOR_SCORE and (is_lead or measures[PROSE, block] > 0)
        has_anchor |= kept[block] and is_lead and measures[ENDING, block] == FULL_STOP
    if not has_anchor:
        return np.zeros(count, np.bool_)
    likely, of_kind = totals(kinds, likely), totals(kinds, sizes)
    for block in range(count):
        is_alike = likely[block] > of_kind[block] / 2 and measures[LINKED, block] < sizes[block] / 2
        is_enclosed = 0 < block < count - 1 and kept[block - 1] and kept[block + 1]
        kept[block] |= scores[block] > MIN_SUPPORTED_SCORE and (is_alike or is_enclosed)
    return kept


def choose_brief(outline: Outline, page: Description, scores: Array) -> Array:
    """Where nothing else was found: a sentence, or a post of a few words, just under the headline."""
    distance = np.arange(len(scores)) - page.headline
    is_lead = (page.headline >= 0) & (distance > 0) & (distance <= LEAD_BLOCKS)
    is_text = (page.cues == 0) & (page.is_thread | (outline.measures[ENDING] == FULL_STOP))
    return is_lead & is_text & (scores >= MIN_BRIEF_SCORE)
