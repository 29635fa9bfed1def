"""Bound a page's nesting before it is parsed.

HTML5 has the parser search its open elements at each tag, so thousands of them make parsing quadratic.
"""

import re
from collections import Counter

from taojin.text.webpage.tags import FIRST_BLOCK, NOT_TEXT, TAGS, VOID

_MAX_OPEN = 100  # of one name; a table takes four levels, and the parser slows down at 512
_HARMLESS_TAGS = 20_000  # so few take under a second, however they nest
_WINDOW, _THINNING = 1000, 10  # tags are counted in a tenth of the page
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)[^<>]*+>")
_SELF_ENDING = {*VOID, *"a p li dd dt td th tr thead tbody tfoot option rt rp".split()}
_KNOWN = {*TAGS, *NOT_TEXT, "math", "sup", "span", "font"}


def shallow(html: str) -> str:
    """Without the start tags of an element of which too many are open. A block leaves a line break."""
    sampled = sum(html.count("<", at, at + _WINDOW) for at in range(0, len(html), _WINDOW * _THINNING))
    if sampled * _THINNING <= _HARMLESS_TAGS:
        return html
    depths = Counter[str]()

    def keep_or_drop(tag: re.Match[str]) -> str:
        if (name := tag[2].lower()) in _SELF_ENDING:
            return tag[0]
        name = name if name in _KNOWN else ""
        if not tag[1] and depths[name] > _MAX_OPEN:
            return "<br>" if TAGS.get(name, 0) >= FIRST_BLOCK else ""
        depths[name] = max(depths[name] + (-1 if tag[1] else 1), 0)
        return tag[0]

    return _TAG.sub(keep_or_drop, html)
