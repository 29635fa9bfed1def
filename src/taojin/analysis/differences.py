"""Where two texts differ. Mask both first: a mark inside a phone number would hide it from the mask."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import accumulate

_FINE_CHARS = 3000  # comparing pieces takes quadratic time, so longer changed blocks are shown whole

words: Callable[[str], list[str]] = re.compile(r"[A-Za-z0-9]+\s*|\s+|.").findall
"""Cuts a text so that a difference covers whole words and numbers."""


def edit_spans(old: str, new: str, pieces: Callable[[str], list[str]] = list) -> Iterator[tuple[int, int, str]]:
    """Each span of `old` that changed, and what took its place: first by lines, then by pieces of them.

    >>> list(edit_spans("rose 15 pct", "rose 18 pct")), list(edit_spans("rose 15 pct", "rose 18 pct", words))
    ([(6, 7, '8')], [(5, 8, '18 ')])
    """
    old_lines, new_lines, at = old.splitlines(keepends=True), new.splitlines(keepends=True), 0
    for kind, i, j, k, m in SequenceMatcher(None, old_lines, new_lines).get_opcodes():
        left, right = "".join(old_lines[i:j]), "".join(new_lines[k:m])
        if kind != "equal":
            yield from ((at + start, at + stop, text) for start, stop, text in _within(left, right, pieces))
        at += len(left)


def _within(old: str, new: str, pieces: Callable[[str], list[str]]) -> Iterator[tuple[int, int, str]]:
    left, right = pieces(old[:_FINE_CHARS]), pieces(new[:_FINE_CHARS])
    groups = list(SequenceMatcher(None, left, right, autojunk=False).get_grouped_opcodes(1))
    if not groups:
        yield 0, len(old), new
    starts = list(accumulate(map(len, left), initial=0))
    cut = max(len(old), len(new)) > _FINE_CHARS  # then the last difference is only where the cuts fell
    for group in groups[: -1 if cut and len(groups) > 1 else None]:
        edits = [code for code in group if code[0] != "equal"]
        yield starts[edits[0][1]], starts[edits[-1][2]], "".join(right[edits[0][3] : edits[-1][4]])
