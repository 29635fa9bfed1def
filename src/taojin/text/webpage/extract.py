"""The main text of a web page."""

from typing import NamedTuple

from taojin.text.webpage.blocks import block_texts, cut_blocks
from taojin.text.webpage.document import parse_page, title_and_url, visible_body
from taojin.text.webpage.features import describe
from taojin.text.webpage.selection import score_blocks, select_blocks
from taojin.text.webpage.tags import PREFORMATTED
from taojin.text.webpage.tree import flatten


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
    document = parse_page(html)
    title, url = title_and_url(document)
    tree = flatten(visible_body(document))
    blocks = cut_blocks(tree)
    if not len(blocks.holders):
        return Page("", title, url)
    page = describe(tree, blocks, title or "")
    texts, is_code = block_texts(blocks), (tree.tags[blocks.holders] == PREFORMATTED).tolist()
    kept = select_blocks(blocks, page, score_blocks(page)).tolist()
    lines = (
        fenced(texts[block]) if is_code[block] else texts[block] for block in kept if keep_code or not is_code[block]
    )
    return Page("\n".join(filter(None, lines)), title, url)
