"""Choose the blocks of main text: by the classifier on an ordinary page, by a plain rule where it has no footing."""

import numpy as np

from taojin.text.compiled import Array, kernel
from taojin.text.webpage.articles import choose_article, choose_brief
from taojin.text.webpage.features import Description, describe, describe_scores
from taojin.text.webpage.forest import load_forests, predict
from taojin.text.webpage.marks import is_out_of_sight
from taojin.text.webpage.measures import ENDING, FULL_STOP, LINKED, SIZE
from taojin.text.webpage.outline import Outline
from taojin.text.webpage.tags import ROW, TAGS
from taojin.text.webpage.threads import choose_posts
from taojin.text.webpage.tree import Tree
from taojin.text.webpage.words import bit, find_groups, trie

MAX_CLASSIFIED_BLOCKS = 50_000  # features take 2 kB a block
MIN_BULK_SIZE = 2000
MAX_NOTICE_SIZE = 250  # about two sentences

_FURNITURE_TAGS = sum(1 << TAGS[tag] for tag in ("nav", "footer", "aside", "noscript", "button"))
_FURNITURE_NAMES = sum(
    bit("names", group) for group in "undisplayed navigation footer side related share advert signup overlay".split()
)


def score_blocks(page: Description) -> Array:
    first, second = load_forests()
    return predict(second, describe_scores(page, predict(first, page.features)))


def _without_spare_copies(page: Description, kept: Array) -> Array:
    """Some pages hold their text twice: on show, and hidden for another screen size or for crawlers."""
    is_unseen = is_out_of_sight(page.marks)
    if not (kept & is_unseen).any():
        return kept
    is_shown = np.bincount(page.copies, kept & ~is_unseen) > 0
    return kept & ~(is_unseen & is_shown[page.copies])


def _complete_tables(outline: Outline, kept: Array) -> Array:
    """A table of which a fifth was chosen stays whole."""
    tree, holders, sizes = outline.tree, outline.blocks.holders, outline.measures[SIZE]
    is_row = tree.tags[holders] == ROW
    if not (is_row & kept).any():
        return kept
    tables = tree.parents[holders]
    return kept | (is_row & (np.bincount(tables, sizes * kept) > np.bincount(tables, sizes) / 5)[tables])


@kernel
def _find_furniture(tree: Tree, written: Array) -> Array:
    """Per node, whether it lies in a menu, footer or the like. A name on most of the text is only a wrapper's."""
    parents, tags, names = tree.parents, tree.tags, tree.names
    held, inside = written.copy(), np.zeros(len(tags), np.bool_)
    for node in range(len(tags) - 1, 0, -1):
        held[parents[node]] += held[node]
    for node in range(1, len(tags)):
        is_named = names[node] & _FURNITURE_NAMES != 0 and held[node] < max(held[0] / 2, MAX_NOTICE_SIZE)
        inside[node] = inside[parents[node]] or is_named or _FURNITURE_TAGS >> tags[node] & 1
    return inside


def _is_notice(outline: Outline, chosen: Array, group: str) -> Array:
    """For each of the `chosen` blocks, whether it is short and has a word of that group."""
    characters, offsets = outline.blocks.characters, outline.blocks.offsets
    starts, is_short = offsets[:-1][chosen], outline.measures[SIZE, chosen] <= MAX_NOTICE_SIZE
    found = find_groups(characters, starts, np.where(is_short, offsets[1:][chosen], starts), trie("verdicts"))
    return found & bit("verdicts", group) != 0


def _plain_text(outline: Outline) -> Array:
    """Per block, whether nothing marks it as boilerplate."""
    is_furniture = _find_furniture(outline.tree, outline.blocks.written)[outline.blocks.holders]
    size, linked = outline.measures[SIZE], outline.measures[LINKED]
    is_sentence = (outline.measures[ENDING] == FULL_STOP) & (linked <= 0.9 * size)
    is_plain = ~is_furniture & (is_sentence | (linked <= size / 2))
    is_plain[is_plain] = ~_is_notice(outline, is_plain, "rights")
    return is_plain


def _misses_the_bulk(outline: Outline, kept: Array) -> bool:
    """A page with next to no links is not boilerplate throughout, though a table of figures may look so."""
    size = outline.measures[SIZE]
    total = size.sum()
    return bool(total > MIN_BULK_SIZE and max(size[kept].sum(), outline.measures[LINKED].sum()) < total / 10)


def _is_wall(outline: Outline, kept: Array) -> bool:
    """Whether little is left but a request to log in, to wait or to switch scripts on."""
    sizes = outline.measures[SIZE, kept]
    return bool(sizes.sum() <= MAX_NOTICE_SIZE and sizes[_is_notice(outline, kept, "wall")].sum() > sizes.sum() / 4)


def choose(outline: Outline, scores: Array | None = None) -> Array:
    """Per block, whether it is main text. Cross-validation passes `scores` of its own."""
    if outline.is_bare or not 0 < len(outline.hashes) <= MAX_CLASSIFIED_BLOCKS:
        kept = _plain_text(outline)
    else:
        page = describe(outline)
        scores = score_blocks(page) if scores is None else scores
        if page.is_thread:
            kept = choose_posts(outline, page, scores, _plain_text(outline))
        else:
            kept = choose_article(outline.measures, page.kinds, page.headline, scores)
        kept = kept if kept.any() else choose_brief(outline, page, scores)
        kept = _complete_tables(outline, _without_spare_copies(page, kept))
        if _misses_the_bulk(outline, kept):
            kept |= _plain_text(outline)
    return kept & (not _is_wall(outline, kept))
