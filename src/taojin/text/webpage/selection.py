"""From the classifier's scores to the blocks that stay."""

import numpy as np

from taojin.text.compiled import Array
from taojin.text.webpage.blocks import Blocks
from taojin.text.webpage.features import Description, describe_scores
from taojin.text.webpage.forest import load_forests, predict
from taojin.text.webpage.measures import LINKED, SIZE
from taojin.text.webpage.words import find_groups, trie

MIN_SCORE = 0.45
_MAX_WALL_SIZE = 300  # about two sentences


def score_blocks(page: Description) -> Array:
    first, second = load_forests()
    return predict(second, describe_scores(page, predict(first, page.features)))


def _is_wall(blocks: Blocks, page: Description, kept: Array) -> bool:
    """Whether all that is left is a request to log in, to wait or to switch scripts on."""
    if page.measures[SIZE, kept].sum() > _MAX_WALL_SIZE:
        return False
    return bool(
        find_groups(blocks.characters, blocks.offsets[:-1][kept], blocks.offsets[1:][kept], trie("walls")).any()
    )


def select_blocks(blocks: Blocks, page: Description, scores: Array) -> Array:
    """The indexes of the blocks of main text."""
    kept = scores >= MIN_SCORE
    if not page.measures[LINKED].any():
        kept[:] = True
    return np.flatnonzero(kept & (not _is_wall(blocks, page, kept)))
