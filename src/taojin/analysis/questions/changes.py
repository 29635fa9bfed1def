"""Where two versions of a text differ. Both are masked first, so a diff shows no more than an excerpt does."""

from itertools import islice

from taojin.analysis.differences import edit_spans
from taojin.analysis.questions.answer import Changes
from taojin.text.excerpt import excerpt

_TEXT_CHARS = 200_000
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
