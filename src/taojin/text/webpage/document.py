"""Parse a page, read its title and address, and clear away what no reader sees."""

import re

from turbohtml import Document, Element, Text, parse

from taojin.text.webpage.tags import NOT_TEXT

_TAG = re.compile(r"<[a-zA-Z!/?]")
_XHTML = re.compile(r"<\?xml|xhtml", re.IGNORECASE)
# HTML ignores the slash in these, and would take the rest of the page for a script or a title.
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe)(?:\s[^<>]{0,1000})?/>")
_SURROGATE = re.compile("[\ud800-\udfff]")
_PROLOGUE = 1000  # characters within which a page declares itself as XHTML


def parse_page(html: str) -> Document:
    if not _TAG.search(html):
        html = html.replace("\n", "<br>")  # plain text: its lines are its paragraphs
    elif _XHTML.search(html, 0, _PROLOGUE):
        html = _SELF_CLOSED.sub("", html)
    return parse(html.removeprefix("\N{BYTE ORDER MARK}"), positions=False, allow_declarative_shadow_roots=False)


def _one_line(text: str | None) -> str | None:
    return _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", " ".join((text or "").replace("\0", "").split())) or None


def title_and_url(document: Document) -> tuple[str | None, str | None]:
    """The first title and the first absolute address that the page gives for itself."""
    found: dict[str, str | None] = {}
    for element in document.iter_elements(("title", "meta", "link", "h1")):
        if element.tag == "meta":
            found.setdefault(
                "meta " + (element.attr("property") or element.attr("name") or ""), element.attr("content")
            )
        elif element.tag == "link":
            found.setdefault("link " + (element.attr("rel") or "").lower(), element.attr("href"))
        elif element.tag not in found and element.namespace.value == "html":  # an SVG has titles too
            found[element.tag] = element.text
    titles = (_one_line(found.get(key)) for key in ("meta og:title", "title", "h1"))
    urls = (_one_line(found.get(key)) or "" for key in ("link canonical", "meta og:url"))
    return next(filter(None, titles), None), next((url for url in urls if url.startswith(("http:", "https:"))), None)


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


def visible_body(document: Document) -> Element:
    """The body without scripts and their like. Changes `document`."""
    body = next(document.iter_elements("body"), None)
    if body is None:  # a frameset
        return Element("body")
    for element in list(body.iter_elements(["math", *NOT_TEXT])):
        if formula := _formula(element):
            element.replace_with(Text(f"${formula.strip()}$"))
        elif element.tag != "math":
            element.extract()
    return body
