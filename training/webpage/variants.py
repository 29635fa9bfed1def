"""Kinds of page that the training sets lack, made from those that they have."""

from collections.abc import Iterator
from html import escape
from random import Random

import numpy as np
from extraction import tokens
from turbohtml import Element, Node, Text

from taojin.text.webpage.blocks import block_texts
from taojin.text.webpage.document import parse_page, remove_menus, visible_body
from taojin.text.webpage.layout import lay_out
from training.webpage.examples import SEED, Example
from training.webpage.markup import MARKUP, Writer


def copy_nodes(row: dict[str, str]) -> list[Node]:
    """The nodes of a fresh copy of the page, in the order of its tree."""
    body = visible_body(parse_page(row["html"]))
    remove_menus(body)
    body.normalize()
    return [body, *body.descendants]


def main_element(row: dict[str, str], example: Example) -> Element:
    """The innermost element with nearly all of the main text."""
    layout = lay_out(example.outline.tree, example.outline.blocks)
    sums = np.r_[0, np.cumsum(example.labels * example.page.sizes)]
    holding = np.flatnonzero(sums[layout.lasts] - sums[layout.firsts] >= 0.98 * sums[-1])
    nodes = copy_nodes(row)
    return next(node for index in holding[::-1] if isinstance(node := nodes[index], Element))


def rewrite_thread(row: dict[str, str], example: Example, writer: Writer) -> dict[str, str]:
    """An English thread with short Chinese posts: real markup, around text as terse as in Chinese forums."""
    random, nodes, blocks = writer.random, copy_nodes(row), example.outline.blocks
    texts = block_texts(blocks)
    is_post = (example.labels > 0.5) & (example.page.sizes > 40)
    fresh = {block: writer.line() * (random.random() < 0.8) for block in np.flatnonzero(is_post)}
    gold = [fresh.get(block, texts[block]) for block in np.flatnonzero(example.labels > 0.5)]
    for node, block, written in zip(nodes, blocks.block_of, blocks.written, strict=True):
        if written and is_post[block] and isinstance(node, Text):
            node.data = fresh.pop(block, "")
    return row | {"kind": "zh rewritten thread", "html": list(nodes[0].ancestors)[-1].html, "gold": "\n".join(gold)}


def with_next_story(row: dict[str, str], example: Example, writer: Writer) -> Iterator[dict[str, str]]:
    """Endless pages load a second article after the first, in the same markup."""
    headline, main = example.page.headline, np.flatnonzero(example.labels > 0.5)
    if not len(main) or not 0 <= headline <= main[0]:
        return
    layout, nodes, blocks = example.page.layout, copy_nodes(row), example.outline.blocks
    story = nodes[np.flatnonzero((layout.firsts <= headline) & (layout.lasts > main[-1]))[-1]]
    if not isinstance(story, Element) or story.tag == "body":
        return
    original, page = story.html, list(story.ancestors)[-1]
    fresh = {block: writer.paragraph(4) for block in main} | {headline: writer.title()}
    for node, block, written in zip(nodes, blocks.block_of, blocks.written, strict=True):
        if written and isinstance(node, Text) and (block in main or block == headline):
            node.data = fresh.pop(block, "")
    story.insert_adjacent_html("beforebegin", original)
    yield row | {"kind": f"{row['kind'][:2]} two stories", "html": page.html}


def with_appendix(row: dict[str, str], element: Element, markup: str, random: Random) -> dict[str, str]:
    """The page with `markup` after `element` or after one of its nearest ancestors."""
    *around, page = element.ancestors
    places = [node for node in (element, *around[:-2]) if isinstance(node, Element)][:4]
    appendix = Element("div")
    appendix.set_inner_html(markup)
    random.choice(places).insert_after(appendix)
    html = page.html
    appendix.extract()
    return row | {"html": html}


def make_variants(row: dict[str, str], example: Example, sentences: dict[str, list[str]]) -> Iterator[dict[str, str]]:
    """They stay in the fold of the page that they were made from."""
    random, language = Random(f"{SEED} {row['id']}"), row["kind"][:2]
    writer = Writer(random, sentences[language])
    if row["kind"] == "en forum" and example.weights.any():
        yield rewrite_thread(row, example, Writer(random, sentences["zh"]))
    if not example.labels.any() or not (language == "zh" or (row["kind"] == "en article" and random.random() < 0.2)):
        return
    element = main_element(row, example)
    page = list(element.ancestors)[-1]

    def variant(kind: str, gold: str, appendix: str = "") -> dict[str, str]:
        changed = row | {"kind": f"{language} {kind}", "gold": gold}
        return with_appendix(changed, element, appendix, random) if appendix else changed | {"html": page.html}

    yield row | {"kind": f"{language} fragment", "html": element.html}
    if random.random() < 0.5:
        yield from with_next_story(row, example, writer)
    if element.tag not in ("div", "td", "article", "section", "main"):
        return
    lines = [line for line in row["gold"].splitlines() if len(tokens(line)) > 25]
    if brief := lines[: random.choice([1, 1, 2, 3])]:
        refill(element, paragraphs(brief))
        yield variant("shortened", "\n".join(brief))
        appendix = writer.items("comments" if language == "zh" and random.random() < 0.3 else "feeds")
        yield variant("shortened, with a list", "\n".join(brief), appendix)
    if language == "zh":
        notice = writer.paragraph(1)[:40]
        refill(element, paragraphs([notice]))
        yield variant("one line", notice)
    element.clear()
    yield variant("emptied", "")
    element.set_inner_html(writer.items("feeds"))
    yield variant("teasers, emptied", "")
    if language == "zh":
        element.attrs.clear()
        lines = row["gold"].splitlines()[: random.choice([2, 5, 30])]
        element.set_inner_html(writer.article(example.outline.title or "", lines))
        yield variant("made-up article", "\n".join(lines))
        if (title := page.select_one("title")) and random.random() < 0.7:
            title.text += random.choice(MARKUP["title_endings"])
        for _ in range(2):
            markup, gold = writer.thread()
            element.set_inner_html(markup)
            yield variant("made-up thread", gold)


def refill(element: Element, markup: str) -> None:
    """Replace the element's content by `markup`, but leave it its headline."""
    headline = element.select_one("h1")
    element.set_inner_html((headline.html if headline else "") + markup)


def paragraphs(lines: list[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in lines)
