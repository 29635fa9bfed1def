"""Unicode's composed form, NFC, in time that grows no faster than the text."""

import unicodedata
from itertools import groupby

import regex

_PILE_OF_MARKS = regex.compile(r"\p{M}{32,}")


def compose(text: str) -> str:
    """By line, because one character that may compose sends all that is passed with it the slow way."""
    lines = _PILE_OF_MARKS.sub(_in_order, text).split("\n")
    return "\n".join(unicodedata.normalize("NFC", line) for line in lines)


def _in_order(pile: regex.Match[str]) -> str:
    """`unicodedata` would put these in canonical order by insertion, which is quadratic."""
    marks = "".join(unicodedata.normalize("NFD", mark) for mark in pile[0])
    runs = groupby(marks, lambda mark: unicodedata.combining(mark) > 0)
    return "".join(mark for _, run in runs for mark in sorted(run, key=unicodedata.combining))
