"""The one way that corpus text reaches a report, a notebook, a log or MLflow: decode, mask, cut, escape."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from urllib.parse import unquote

import regex
from ftfy import fix_encoding
from ftfy.fixes import fix_surrogates

from taojin.text import names, pii

_MARGIN = 2000  # read past the cut, so that what it would split is still recognised
_ENCODINGS = 3
_ESCAPE = re.compile(r"\\{1,8}u([0-9a-fA-F]{4})")
_BREAK_ESCAPE = re.compile(r"\\{1,8}[nrt]")
_SINGLE_BYTE = re.compile("[\x80-\xb6\xb8-\u04ff]")  # mojibake needs one of these, and most Chinese has none
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_INVISIBLE = regex.compile(r"[[\p{Cc}\p{Cf}\p{Cs}]--[\n\t]]", regex.V1)
_PLACEHOLDER = "|".join(map(pii.placeholder, (*pii.KINDS, names.KIND)))
_TAG = re.compile(rf"(?!{_PLACEHOLDER})" r"</?[a-zA-Z][a-zA-Z\d:]*(?:[\s/][^<>]{0,500})?>|<!--[^<>]{0,500}-->")

_mask_names: Callable[[str], str] = str


def set_name_masking(enabled: bool, model: str | None = None) -> None:
    """Whether excerpts mask personal names from now on, as a notebook needs across its cells."""
    global _mask_names
    _mask_names = partial(names.mask, model=model) if enabled else str


@contextmanager
def masking_names(enabled: bool = True, model: str | None = None) -> Iterator[None]:
    """The same for one block."""
    global _mask_names
    before = _mask_names
    set_name_masking(enabled, model)
    try:
        yield
    finally:
        _mask_names = before


def excerpt(text: str, chars: int = 200, start: int = 0) -> str:
    """`chars` characters from about `start` on, fit for a terminal or a log.

    >>> excerpt("电话138&#48;0000000，请回电", 10)
    '电话<PHONE>，…'
    """
    stop = start + chars + _MARGIN
    masked = _masked(text[:stop], _mask_names)
    at = max(len(masked) - len(_masked(text[start:stop], _mask_names)), 0) if start else 0  # masking shifts positions
    cut = "…" * (at > 0) + masked[at : at + chars] + "…" * (len(masked) > at + chars or len(text) > stop)
    return _INVISIBLE.sub(lambda char: f"⟨{ord(char[0]):04X}⟩", cut)


def excerpt_html(text: str, chars: int = 200, start: int = 0) -> str:
    """The same for a web page."""
    return html.escape(excerpt(text, chars, start))


@lru_cache(maxsize=512)  # a report shows each text in two languages, and each file's name many times
def _masked(text: str, mask_names: Callable[[str], str]) -> str:
    """Peel off each disguise and mask what it hid. Dirt that hid nothing is left in view, as evidence."""
    peeled = pii.mask(bare := fix_surrogates(text))
    shown = text if peeled == bare else peeled
    for peel in (_unescape, _repair, _strip_tags):
        if (bare := peel(peeled)) != peeled:
            peeled = pii.mask(bare)
            shown = shown if peeled == bare else peeled
    nameless = mask_names(peeled)  # only now, because half of a disguised name can pass for a whole one
    return mask_names(shown) if nameless == peeled else nameless


def _unescape(text: str) -> str:
    for _ in range(_ENCODINGS):
        text = html.unescape(_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text))
    return fix_surrogates(unquote(_BREAK_ESCAPE.sub("\n", text)))


def _repair(text: str) -> str:
    if _SINGLE_BYTE.search(text):
        text = "\n".join(map(fix_encoding, text.split("\n")))
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", _COLOUR.sub("", text)))


def _strip_tags(text: str) -> str:
    return _TAG.sub("", text)
