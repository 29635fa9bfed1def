"""Parse a page, read its title and address, and clear away what no reader sees."""

import re
from itertools import islice

from turbohtml import Document, Element, Text, parse

from taojin.text.superscripts import raised
from taojin.text.webpage.nesting import shallow
from taojin.text.webpage.tags import NOT_TEXT

_TAG = re.compile(r"<[a-zA-Z!/?]")
_XHTML = re.compile(r"<\?xml|/xhtml")
# HTML ignores the slash in these, and would take the rest of the page for a script or a title.
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe)(?:\s[^<>]{0,1000})?/>")
_SURROGATE = re.compile("[\ud800-\udfff]")
# An unclosed <nav> may hold the article, so one with a headline or paragraphs is left to the classifier.
_MENUS = ", ".join(
    f"{menu}:has(a):not(:has(h1, main, article, p + p, br + br))"
    for menu in ("nav", "footer", "ul[class*=menu]", "ul[class*=nav]", "div[class*=menu]")
)
_RAW_CODE = ("xmp", "plaintext", "listing")  # as <pre>, they are written with their text escaped
_NOT_PLAIN = ["math", *_RAW_CODE, *NOT_TEXT]
_MAX_BARE_LINKS = 3
_PARSER_DEPTH = 512
_PROLOGUE = 1000  # characters within which a page declares itself as XHTML


def _parse(html: str) -> Document:
    return parse(html.removeprefix("\N{BYTE ORDER MARK}"), positions=False, allow_declarative_shadow_roots=False)


def parse_page(html: str) -> Document:
    if not _TAG.search(html):
        return _parse(html.replace("\n", "<br>"))  # plain text: its lines are its paragraphs
    html = shallow(html)
    if not _XHTML.search(html, 0, _PROLOGUE) and (document := _parse(html)).select_one("body:not(:empty)"):
        return document
    return _parse(_SELF_CLOSED.sub("", html))


def _one_line(text: str | None) -> str | None:
    return _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", " ".join((text or "").replace("\0", "").split())) or None


def _attribute(document: Document, selector: str, name: str) -> str | None:
    element = document.select_one(selector)
    return _one_line(element.attr(name)) if element else None


def _text(document: Document, selector: str) -> str | None:
    element = document.select_one(selector)
    return _one_line(element.text) if element else None


def find_title(document: Document) -> str | None:
    """og:title comes first, because it seldom has the site's name attached."""
    return (
        _attribute(document, 'meta[property="og:title"]', "content")
        or _text(document, "title:not(svg title)")
        or _text(document, "h1")
    )


def find_summary(document: Document) -> str | None:
    """What the page tells search engines, which is often its first paragraph."""
    return _attribute(document, 'head > meta[name="description" i]', "content")


def find_url(document: Document) -> str | None:
    """The absolute address that the page gives for itself."""
    for selector, name in (('link[rel="canonical" i]', "href"), ('meta[property="og:url"]', "content")):
        if (url := _attribute(document, selector, name)) and url.lower().startswith(("http://", "https://")):
            return url
    return None


def _formula(element: Element) -> str | None:
    """The TeX source that MathJax, KaTeX and MediaWiki leave beside a drawn formula."""
    if element.tag == "script":
        return element.text if (element.attr("type") or "").startswith("math/tex") else None
    if element.tag != "math":
        return None
    # Only at its usual place, so that nested formulas are not searched again and again.
    source = element[0][-1] if len(element) and len(element[0]) else None
    is_tex = isinstance(source, Element) and source.attr("encoding") == "application/x-tex"
    return source.text if source and is_tex else element.attr("alttext")


def _spilled_source(element: Element) -> Text | None:
    """At its greatest depth the parser puts an element's content after it, where a script would pass for text."""
    if len(element) or "src" in element.attrs:
        return None
    after = element.next_sibling
    return after if isinstance(after, Text) and len(list(element.ancestors)) >= _PARSER_DEPTH else None


def visible_body(document: Document) -> Element:
    """The body without scripts and their like. Changes `document`."""
    body = next(document.iter_elements("body"), None)
    if body is None:  # a frameset
        return Element("body")
    for element in list(body.iter_elements(_NOT_PLAIN)):
        if element.tag in _RAW_CODE:
            element.tag = "pre"
        elif element.tag not in ("math", "script", "style"):
            element.extract()
        elif formula := _formula(element):
            element.replace_with(Text(f"${formula.strip()}$"))
        elif element.tag != "math":
            if source := _spilled_source(element):
                source.extract()
            element.extract()
    for element in list(body.iter_elements("sup")):
        if len(element) == 1 and isinstance(element[0], Text):
            element.replace_with(Text(raised(element.text)))
    return body


def is_bare(body: Element) -> bool:
    """Whether the page has so few links that it is a fragment or a document, with no site around its text."""
    return next(islice(body.iter_elements("a"), _MAX_BARE_LINKS, None), None) is None


def remove_menus(body: Element) -> None:
    """The classifier would drop them too, but they are a quarter of a page's nodes, and each node costs time."""
    body.remove(f"{_MENUS}, a.headerlink")  # and the ¶ after each heading of a manual
