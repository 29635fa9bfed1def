"""Put texts together again from their lines."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa

from taojin.stages.lines.layout import LETTER, LOWER, UNSPACED, Layout
from taojin.stages.lines.patterns import word_lists
from taojin.text.compiled import Array, lean
from taojin.text.utf8 import from_buffers

BREAK, SPACE, TOUCH, MEND = range(4)
"""What follows a line: a line break, a space, nothing, or nothing and its hyphen goes too."""

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")


def choose_joints(layout: Layout, wraps: Array) -> Array:
    data, lines, rows = layout.data, layout.lines, np.flatnonzero(wraps)
    closes, opens, stops = lines["closes"][rows], lines["opens"][rows + 1], lines["stop"][rows]
    # A figure that the margin cut in two, as in Chinese text, is not given a space either.
    among_han = (lines["wide"][rows] > lines["gaps"][rows] * 4) & ((closes & opens & LETTER) == 0)
    hyphen = (data[stops - 1] == ord("-")) & (data[stops - 2] != ord(" "))
    joints = np.zeros(len(lines), np.uint8)
    joints[rows] = np.where(((closes | opens) & UNSPACED > 0) | among_han | hyphen, TOUCH, SPACE)
    doubtful = rows[hyphen & (opens & LOWER > 0)]
    for group in np.split(doubtful, np.flatnonzero(np.diff(lines["segment"][doubtful])) + 1) if len(doubtful) else ():
        joints[group] = _hyphen_joints(layout, group)
    return joints


def _hyphen_joints(layout: Layout, rows: Array) -> list[int]:
    """The text's own spelling tells `exam-ple` from `state-owned`. Without evidence the hyphen stays."""

    def words(first: int, last: int) -> list[str]:
        return _WORD.findall(layout.data[layout.lines["first"][first] : layout.lines["stop"][last]].tobytes().decode())

    segment, lists = layout.lines["segment"][rows[0]], word_lists()["hyphens"]
    halves = [(["", *words(row, row)][-1].lower(), [*words(row + 1, row + 1), ""][0].lower()) for row in rows]
    known = Counter(map(str.lower, words(layout.offsets[segment], layout.offsets[segment + 1] - 1)))
    known.subtract(half for pair in halves for half in pair)
    splits_words = sum(known[left + right] > 0 or right in lists["endings"] for left, right in halves) >= 2

    def joint(left: str, right: str) -> int:
        if not (left and right) or known[f"{left}-{right}"] > 0:
            return TOUCH
        if known[left + right] > 0 or right in lists["endings"]:
            return MEND
        if right in ("and", "or"):  # pre- and post-war
            return SPACE
        is_compound = left in lists["compounding"] or "-" in left + right or (known[left] > 0 and known[right] > 0)
        return MEND if splits_words and not is_compound else TOUCH

    return [joint(*pair) for pair in halves]


def rewrite(layout: Layout, changed: Array, removed: Array, joints: Array) -> pa.Array:
    """The new text of the segments whose numbers are in `changed`."""
    data, lines, offsets = layout
    sizes = lines["stop"][offsets[changed + 1] - 1] - lines["start"][offsets[changed]]
    out, out_offsets = np.empty(sizes.sum(), np.uint8), np.zeros(len(changed) + 1, np.int64)
    _rewrite(data, lines, offsets, changed, removed, joints, out, out_offsets)
    return from_buffers(out, out_offsets)


@lean
def _rewrite(
    data: Array, lines: Array, offsets: Array, changed: Array, removed: Array, joints: Array, out: Array, ends: Array
) -> None:
    """Of the gaps above and below removed lines, the wider one is left."""
    size = 0
    for index, segment in enumerate(changed):
        blanks = gap = 0
        for row in range(offsets[segment], offsets[segment + 1]):
            line = lines[row]
            if removed[row] or line.first == line.stop:
                blanks = 0 if removed[row] else blanks + 1
                gap = max(gap, blanks)
                continue
            joint = joints[row - 1] if size > ends[index] else TOUCH
            for _ in range(gap + 1 if joint == BREAK else 1 if joint == SPACE else 0):
                out[size] = 0x0A if joint == BREAK else 0x20
                size += 1
            start = line.start if joint == BREAK or size == ends[index] else line.first
            length = line.stop - start - (joints[row] == MEND)
            for at in range(length):
                out[np.uint64(size + at)] = data[np.uint64(start + at)]
            size += length
            blanks = gap = 0
        ends[index + 1] = size
