"""Remove HTML that was left in a text. Whole pages are ingest's job.

Angle brackets also hold comparisons, generics, ticker symbols and tags that a text is talking about. So a tag
must have a name from HTML, well-formed attributes, and some evidence: a partner, an attribute, or a line break.
In a text about web programming, tags are taken for examples unless they wrap the whole of it.
"""

import re

from ftfy.fixes import unescape_html

from taojin.text.superscripts import raised

_BLOCKS = (
    "article aside blockquote body br caption center dd div dl dt figcaption figure footer form h1 h2 h3 h4 h5 h6 "
    "head header hr html li main nav ol p pre section table tbody tfoot thead title tr ul"
)
_CELLS = "td th"
_INLINE = (
    "a abbr audio b big button cite code col colgroup del em embed font i iframe img input ins label link mark meta "
    "nobr noscript o:p option s select small source span strike strong sub sup time tt u video wbr"
)
_GAP = dict.fromkeys(_INLINE.split(), "") | dict.fromkeys(_CELLS.split(), " ") | dict.fromkeys(_BLOCKS.split(), "\n")

_ATTRIBUTE = r"""\s{1,20}[a-z][\w:.-]{0,40}(?:\s?=\s?(?:"[^"<]{0,2000}"|'[^'<]{0,2000}'|[^\s"'<>]{1,500}))?"""
_TAG = re.compile(rf"<(/?)({'|'.join(_GAP)})((?:{_ATTRIBUTE}){{0,30}}+)\s{{0,20}}(/?)>", re.IGNORECASE | re.ASCII)
_COMMENT = r"!--(?:[^<-]|-(?!->)|<(?!!--))*+-->"
_UNSEEN = re.compile(
    rf"<(?:(?<![^\n]<){_COMMENT}\n+|{_COMMENT}|!doctype html[^<>]*>"
    r"|(script|style)(?:\s[^<>]*)?>(?:[^<]|<(?!/?\1))*+</\1\s*>)",
    re.IGNORECASE,
)
_SUPERSCRIPT = re.compile("<sup>([^<]{1,8})</sup>", re.IGNORECASE)
_MENTIONED = re.compile(r"""[ "'”’」]?(?:标签|標籤|标记|元素|tags?\b|elements?\b)""")
_WEB_WORDS = frozenset("html html5 xhtml xml jsx dom css css3 svg javascript vbscript asp jsp php".split())
_WORD = re.compile(r"[A-Za-z./][\w./-]*", re.ASCII)  # a file's name is one word, so index.html is not "html"
_ASKED = re.compile(r"网页|網頁|标签|標籤|代码|程式|(?i:\b(?:tags?|markup|code|web ?page)\b)")
_FOREIGN_TAG = re.compile(r"</[A-Za-z][\w.-]*>", re.ASCII)
_SPACE_AFTER_BREAK = re.compile(" *\n?")
_BOUNDARY = "\U0010fffe"  # a noncharacter that stands for a block's edge until neighbouring edges are merged
_BOUNDARIES = re.compile(rf"{_BOUNDARY}[\s{_BOUNDARY}]*")
_MAX_ENCODINGS = 3

MARKUP_HINT = rf"(?i)<!|</?(?:{'|'.join(_GAP)}|script|style)[^a-z0-9]|&#?[a-z0-9]+;"
"""An RE2 pattern that is found in every text that `strip_markup` changes."""


def strip_markup(text: str) -> str:
    """
    >>> strip_markup("<p>甲&amp;乙</p><p>a<b 且 c>d</p>").split()
    ['甲&乙', 'a<b', '且', 'c>d']
    """
    stripped = _strip_tags(text)
    decoded = decode_entities(stripped)
    # Among real tags, an escaped one was there to be read. With none, the whole text was escaped once too often.
    return _strip_tags(decoded) if stripped == text and decoded != text else decoded


def decode_entities(text: str) -> str:
    for _ in range(_MAX_ENCODINGS):
        text = unescape_html(text)
    return text


def asks_for_markup(dialogue: str) -> bool:
    """Whether the tags in a dialogue's turns may be the answer itself."""
    bare = _TAG.sub(" ", dialogue)
    return is_about_markup(bare) or bool(_ASKED.search(bare))


def is_about_markup(text: str) -> bool:
    words = set(_WORD.findall(text))
    return bool(_FOREIGN_TAG.search(text)) or any(word.lower().strip(".") in _WEB_WORDS for word in words)


def _strip_tags(text: str) -> str:
    if "<" not in text:
        return text
    visible = _UNSEEN.sub("", text)
    is_wrapped = _TAG.match(visible.lstrip()) and text.rstrip().endswith(">")
    bare = _TAG.sub(" ", visible)
    if bare == text or (not is_wrapped and is_about_markup(bare)):
        return text
    text = _SUPERSCRIPT.sub(lambda found: raised(found[1]), visible)
    tags = [tag for tag in _TAG.finditer(text) if not _MENTIONED.match(text, tag.end())]
    closed = {tag[2].lower() for tag in tags if tag[1]}
    pieces, at = [], 0
    for tag in tags:
        name = tag[2].lower()
        if "=" in tag[3] or (not tag[3] and (name in closed or tag[4] or name == "br" or tag[2] in ("hr", "p"))):
            gap = _GAP[name] if name == "br" else _GAP[name].replace("\n", _BOUNDARY)
            pieces += [text[at : tag.start()], "" if gap == " " and tag[1] else gap]
            at = tag.end()
            if name == "br" and (space := _SPACE_AFTER_BREAK.match(text, at)):
                at = space.end()
    merged = _BOUNDARIES.sub(_BOUNDARY, "".join([*pieces, text[at:]]))
    return merged.replace("\n" + _BOUNDARY, "\n").replace(_BOUNDARY, "\n")
