"""Tell a forum's thread from an article. Replies are main text in a forum, and comments under an article are not."""

import numpy as np

from taojin.text.compiled import Array, kernel
from taojin.text.webpage.measures import LINKED, PROSE, SIZE
from taojin.text.webpage.outline import Outline
from taojin.text.webpage.words import bit, groups_in, place

_POST, _COMMENT, _BOARD = (place("names", group) for group in ("post", "comment", "board"))
_FORUM_CUE, _BOARD_CUE = bit("text", "forum"), bit("text", "board")
# Limits for the last features of `_describe`. Most training threads pass each, and few articles do.
_THREAD_SIGNS = np.array([0.2, 0.08, 0.02, 0])
_IN_REPLIES = slice(2, 4)  # rows of `_describe`


@kernel
def _describe(measures: Array, marks: Array, cues: Array, named_forum: int) -> Array:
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


def describe_page(outline: Outline, marks: Array, cues: Array) -> tuple[Array, bool]:
    """The features that are the same for every block, and whether the page is a thread."""
    folder = (outline.url or "").rpartition("/")[0]  # the last part of an address is the title again
    of_name, of_folder = groups_in([f"{outline.title} {outline.url}", folder], "page").tolist()
    in_name, in_folder = of_name != 0, of_folder & bit("page", "folder") != 0
    rows = _describe(outline.measures, marks, cues, in_name + in_folder)
    is_talk = in_name and rows[_IN_REPLIES, 0].sum() > 0.5  # a community whose page is mostly replies
    return rows, bool((rows[-len(_THREAD_SIGNS) :, 0] > _THREAD_SIGNS).sum() + in_folder + is_talk >= 2)


def count_comments_as_posts(marks: Array) -> None:
    marks[_POST] = np.where(marks[_POST] < 0, marks[_COMMENT], marks[_POST])
    marks[_COMMENT] = -1
