"""The main text of a web page."""

from typing import NamedTuple

from taojin.text.webpage.blocks import block_texts
from taojin.text.webpage.outline import read_outline
from taojin.text.webpage.selection import choose
from taojin.text.webpage.tags import PREFORMATTED


class Page(NamedTuple):
    text: str  # empty if the page has no main text
    title: str | None
    url: str | None


def fenced(code: str) -> str:
    """`code` between fences that it cannot close itself, or nothing if it is blank."""
    if not code.strip():
        return ""
    fence = "~~~" if "```" in code and "~~~" not in code else "```"
    while fence in code:
        fence *= 2
    return "\n".join((fence, code.rstrip().lstrip("\n"), fence))


def extract(html: str, keep_code: bool = True) -> Page:
    """One line per paragraph, list item or table row, and preformatted text in fences.

    >>> extract("<title>淘金</title><p>千淘万漉虽辛苦，<b>吹尽狂沙</b>始到金。</p>")
    Page(text='千淘万漉虽辛苦，吹尽狂沙始到金。', title='淘金', url=None)
    """
    outline = read_outline(html)
    is_code = outline.tree.tags[outline.blocks.holders] == PREFORMATTED
    kept = choose(outline) & (keep_code | ~is_code)
    texts = zip(block_texts(outline.blocks, kept), is_code[kept].tolist(), strict=True)
    lines = [fenced(text) if code else text for text, code in texts]
    return Page("\n".join(filter(None, lines)), outline.title, outline.url)
