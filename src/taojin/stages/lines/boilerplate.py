"""Decide which lines are boilerplate, from their words, their place and their recurrence."""

import numpy as np

from taojin.stages.lines.layout import CLOSER, PAUSE, STOP, Layout
from taojin.stages.lines.params import LinesParams
from taojin.stages.lines.patterns import KINDS, NONE, found, has_hint, known_kinds
from taojin.stages.lines.recurrence import WIDESPREAD, line_hashes, look_up
from taojin.text.compiled import Array

BODY_WIDTH = 60  # columns; what lies outside the first and the last such line is a document's margin
NOTICE_WIDTH = 400
LABELS_IN_A_MENU = 3


def candidates(layout: Layout, wraps: Array, wanted: Array) -> Array:
    """The short lines of the `wanted` segments that are not code, table rows or parts of a wrapped paragraph."""
    lines = layout.lines
    is_fixed = lines["verbatim"] | ((lines["indent"] >= 4) & (lines["wide"] == 0)) | wraps | np.roll(wraps, 1)
    return wanted[lines["segment"]] & ~layout.blank & ~is_fixed & (lines["width"] <= NOTICE_WIDTH)


def classify(
    layout: Layout, wraps: Array, editable: Array, surveyed: Array, findings: Array, params: LinesParams
) -> Array:
    """Each line's index in `KINDS`, or `NONE`. `editable` and `surveyed` mark segments."""
    kinds = np.full(len(layout.lines), NONE, np.int8)
    rows = np.flatnonzero(candidates(layout, wraps, editable))
    if params.remove_known:
        is_label = np.zeros(len(kinds), bool)
        kinds[rows], is_label[rows] = known_kinds(layout.texts(rows))
        if is_label.any():
            kinds[_stray_labels(layout, kinds != NONE, is_label, surveyed)] = NONE
    if params.remove:
        asked = np.flatnonzero(editable[layout.lines["segment"]] & ~layout.blank & ~layout.lines["verbatim"])
        kinds[asked[found(layout.texts(asked), params.remove)]] = KINDS.index("custom")
    if len(findings):
        rows = rows[(kinds[rows] == NONE) & surveyed[layout.lines["segment"][rows]]]
        entries = look_up(findings, line_hashes(layout, rows))
        kinds[_recurring(layout, rows[entries > 0], entries[entries > 0], kinds != NONE)] = KINDS.index("recurring")
    rows = np.flatnonzero(kinds != NONE)
    kinds[rows[found(layout.texts(rows), params.keep)]] = NONE
    return kinds


def _in_margin(layout: Layout, suspect: Array) -> Array:
    is_body = ~suspect & (layout.lines["width"] >= BODY_WIDTH)
    is_body |= ~suspect & ~layout.blank & (layout.total(is_body) == 0)
    return (layout.before(is_body) == 0) | (layout.after(is_body) == 0)


def _stray_labels(layout: Layout, matched: Array, is_label: Array, surveyed: Array) -> Array:
    """`Home` or `评论` may be a heading or an item. It goes beside sure boilerplate, or in a menu in the margin."""
    rows, segments = np.flatnonzero(matched), layout.lines["segment"]
    _, runs = np.unique(np.cumsum(~matched & ~layout.blank)[rows] + segments[rows], return_inverse=True)
    has_sure = np.bincount(runs, ~is_label[rows])[runs] > 0
    is_menu = (np.bincount(runs)[runs] >= LABELS_IN_A_MENU) & _in_margin(layout, matched)[rows]
    return rows[is_label[rows] & ~((has_sure | is_menu) & surveyed[segments[rows]])]


def _recurring(layout: Layout, rows: Array, entries: Array, known: Array) -> Array:
    """Which of the recurring lines at `rows` go. The less a line sounds like a site, the more its place must show."""

    def marks(chosen: Array) -> Array:
        marked = np.zeros(len(known), bool)
        marked[rows[chosen]] = True
        return marked

    lines, texts = layout.lines[rows], layout.texts(rows)
    below = np.minimum(rows + 1, len(known) - 1)
    recurs = marks(np.ones(len(rows), bool))
    heads_table = (lines["gaps"] >= 2) & (lines["gaps"] == layout.lines["gaps"][below]) & ~(recurs | known)[below]
    is_content = has_hint(texts, "content") | (heads_table & (layout.lines["closes"][below] & STOP == 0))
    is_site, is_address = has_hint(texts, "site") & ~is_content, has_hint(texts, "address") & ~is_content
    is_plain = ~(is_site | is_address)
    is_sentence = lines["closes"] & (STOP | CLOSER | PAUSE) > 0

    # Several ordinary lines that recur together are a quoted or reprinted passage.
    in_passage = layout.total(marks(is_plain & is_sentence)) + layout.total(marks(is_plain)) // 2 >= 2
    widths = layout.lines["width"]
    outweighs = 2 * layout.total(widths * marks(~is_site)) > layout.total(widths * ~known)
    suspect = known | marks(~is_content)
    is_last = layout.after(~suspect & ~layout.blank)[rows] == 0
    _, twins, counts = np.unique(entries + lines["segment"].astype(np.uint64), return_inverse=True, return_counts=True)
    is_sign_off = is_last & ~is_content & (entries & WIDESPREAD > 0)
    by_place = (is_address & _in_margin(layout, suspect)[rows]) | is_sign_off
    is_refrain = counts[twins] > 1
    return rows[is_site | (by_place & ~is_refrain & ~(in_passage | outweighs)[rows])]
