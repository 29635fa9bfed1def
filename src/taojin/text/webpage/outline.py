"""Everything that is read from a page before anything is judged."""

from typing import NamedTuple

from taojin.text.compiled import Array
from taojin.text.webpage.blocks import Blocks, cut_blocks
from taojin.text.webpage.document import (
    find_summary,
    find_title,
    find_url,
    is_bare,
    parse_page,
    remove_menus,
    visible_body,
)
from taojin.text.webpage.measures import measure
from taojin.text.webpage.tree import Tree, read_tree, write_markup
from taojin.text.webpage.words import code_points


class Outline(NamedTuple):
    title: str | None
    url: str | None
    tree: Tree
    blocks: Blocks
    measures: Array  # measure, block -> value
    hashes: Array  # of each block's text
    is_bare: bool


def read_outline(html: str) -> Outline:
    document = parse_page(html)
    title, url, summary = find_title(document), find_url(document), find_summary(document)
    body = visible_body(document)
    bare = is_bare(body)
    remove_menus(body)
    markup = write_markup(body)
    del document, body  # on a huge page the parser's tree is a third of the memory
    tree = read_tree(markup)
    blocks = cut_blocks(tree)
    measures, hashes = measure(tree, blocks, code_points(title or ""), code_points(summary or ""))
    return Outline(title, url, tree, blocks, measures, hashes, bare)
