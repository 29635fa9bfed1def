"""Where two versions of a text differ. Both are masked first, so a diff shows no more than an excerpt does."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice

from taojin.analysis.questions.answer import Changes
from taojin.text.excerpt import excerpt

_TEXT_CHARS = 200_000
_FINE_CHARS = 3000  # comparing characters takes quadratic time, so longer changed blocks are shown whole
_CONTEXT, _SHOWN = 25, 120
_VISIBLE = str.maketrans({"\n": "↵", "\t": "→"})


def changes(before: str, after: str, most: int = 12) -> Changes:
    """
    >>> changes("山不在高<br>有仙则名", "山不在高\\n有仙则名").places
    [[('', '山不在高'), ('-', '<br>'), ('+', '↵'), ('', '有仙则名')]]
    """
    old, new = excerpt(before, _TEXT_CHARS), excerpt(after, _TEXT_CHARS)
    places = []
    for start, stop, inserted in islice(edit_spans(old, new), most):
        parts = [("", old[max(start - _CONTEXT, 0) : start]), ("-", old[start:stop]), ("+", inserted)]
        parts.append(("", old[stop : stop + _CONTEXT]))
        places.append([(mark, _shortened(text, mark)) for mark, text in parts if text])
    return Changes(places)


def _shortened(text: str, mark: str) -> str:
    if mark and text.isspace():
        text = "".join("·" if char == " " else char if char.isascii() else f"⟨{ord(char):04X}⟩" for char in text)
    return (text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…").translate(_VISIBLE)


def edit_spans(old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """Each span of `old` that changed, and what took its place: first by lines, then within them."""
    old_lines, new_lines, at = old.splitlines(keepends=True), new.splitlines(keepends=True), 0
    for kind, i, j, k, m in SequenceMatcher(None, old_lines, new_lines).get_opcodes():
        left, right = "".join(old_lines[i:j]), "".join(new_lines[k:m])
        if kind != "equal":
            fine = SequenceMatcher(None, left[:_FINE_CHARS], right[:_FINE_CHARS], autojunk=False)
            groups = list(fine.get_grouped_opcodes(1)) or [[("replace", 0, len(left), 0, len(right))]]
            cut = max(len(left), len(right)) > _FINE_CHARS  # then the last difference is only where the cuts fell
            for group in groups[: -1 if cut and len(groups) > 1 else None]:
                edits = [code for code in group if code[0] != "equal"]
                yield at + edits[0][1], at + edits[-1][2], right[edits[0][3] : edits[-1][4]]
        at += len(left)
