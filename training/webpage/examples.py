"""Pages with gold text, as blocks with labels and weights."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np
from corpora import read
from extraction import GRAM, grams, tokens

from taojin.text.compiled import Array
from taojin.text.webpage.blocks import block_texts, cut_blocks
from taojin.text.webpage.document import parse_page, visible_body
from taojin.text.webpage.features import Description, describe
from taojin.text.webpage.outline import Outline, read_outline
from taojin.text.webpage.tree import read_tree, write_markup

SEED = 0
FOLDS = 4
LABELS = Path(__file__).with_name("model-labelled.jsonl")
# How much a page counts. Chinese pages are few, and shop and listing pages have the least certain gold text.
PAGE_WEIGHTS = defaultdict(
    lambda: 0.5,
    dict.fromkeys(("en article", "zh recent"), 2.0)
    | dict.fromkeys(("en forum", "zh older", "zh rewritten thread", "zh emptied"), 1.0)
    | {"zh made-up thread": 0.7}
    | dict.fromkeys(
        ("en collection", "en listing", "en product", "en shortened", "en shortened, with a list", "zh one line"), 0.25
    )
    | dict.fromkeys(("en emptied", "zh teasers, emptied"), 0.15)
    | {"en teasers, emptied": 0.05},
)


class Example(NamedTuple):
    id: str
    kind: str
    fold: int
    gold: str
    outline: Outline
    page: Description
    labels: Array  # per block: the share of its tokens that are main text
    weights: Array


def label_blocks(texts: list[str], gold: str) -> tuple[Array, Array]:
    """Per block, the share of its tokens that lie in a 4-gram of the gold text, and the number of its tokens.

    Where the page repeats a 4-gram more often than the gold text does, the copies amid most other matches count.
    """
    lines = [tuple(tokens(text)) for text in texts]
    lengths = np.array([len(line) for line in lines])
    found, wanted = grams([word for line in lines for word in line]), Counter(grams(tokens(gold)))
    if lengths.sum() < GRAM:
        return np.zeros(len(texts)), lengths
    matches = np.array([gram in wanted for gram in found])
    density = np.convolve(matches, np.bartlett(401))[200:-200]
    covered = np.zeros(lengths.sum())
    for at in sorted(np.flatnonzero(matches), key=lambda at: -density[at]):
        if wanted[found[at]] > 0:
            wanted[found[at]] -= 1
            covered[at : at + GRAM] = 1
    labels = np.bincount(np.repeat(np.arange(len(texts)), lengths), covered, len(texts)) / np.maximum(lengths, 1)
    on_page, in_gold = Counter(lines), Counter(tuple(tokens(line)) for line in gold.splitlines())
    labels[[bool(line) and in_gold[line] >= on_page[line] for line in lines]] = 1  # a short post has no 4-gram
    return labels, lengths


def with_every_post(labels: Array, page: Description) -> Array:
    """The gold text of a thread often stops after some posts. The others are known by their markup."""
    kept = np.bincount(page.kinds, page.sizes * (labels > 0.8))
    return np.where(kept[page.kinds] > 0.15 * kept.sum(), 1, labels)


def make_example(row: dict[str, str]) -> Example | None:
    outline = read_outline(row["html"])
    blocks = outline.blocks
    if not len(blocks.holders):
        return None
    labels, lengths = label_blocks(block_texts(blocks), row["gold"])
    page = describe(outline)
    if row["kind"] == "en forum":
        labels = with_every_post(labels, page)
    # F1 is a mean over pages, so a block counts by its share of its page's main text.
    # A brief loses everything with its one paragraph, whereas no single extra block costs a page that much.
    main_tokens = labels @ lengths if row["gold"] else 300  # a page without main text counts as a short article
    gain, loss = (lengths + 2) / max(main_tokens, 20), np.minimum((lengths + 2) / max(main_tokens, 100), 0.15)
    weights = PAGE_WEIGHTS[row["kind"]] * np.where(labels > 0.5, np.minimum(gain, 0.6), loss)
    if labels @ lengths < 0.5 * len(tokens(row["gold"])):  # the gold text came from scripts, so the labels mislead
        weights *= 0
    fold = zlib.crc32(row["site"].encode()) % FOLDS
    return Example(row["id"], row["kind"], fold, row["gold"], outline, page, labels, weights)


def labelled_text(html: str, keep: list[int], drop: list[int]) -> str:
    """The text of the elements `keep` without the elements `drop`, both counted in document order."""
    elements = list(parse_page(html).iter_elements())
    for index in drop:
        elements[index].extract()
    parts = (visible_body(parse_page(f"<div>{elements[index].inner_html}</div>")) for index in keep)
    return "\n".join(line for part in parts for line in block_texts(cut_blocks(read_tree(write_markup(part)))))


def read_pages(folder: Path) -> Iterator[dict[str, str]]:
    for row in read(folder / "html-en"):
        yield row | {"kind": f"en {row['kind']}", "site": urlsplit(row["url"] or "").netloc or row["id"]}
    for row in read(folder / "html-zh"):
        yield row | {"kind": "zh older", "site": urlsplit(row["url"] or "").netloc or row["id"]}
    pages = {row["id"]: row["html"] for row in read(folder / "html-zh-no-gold")}
    for label in map(json.loads, LABELS.read_text().splitlines()):
        html = pages[label["id"]]
        gold = labelled_text(html, label["keep"], label["drop"])
        yield {"id": label["id"], "kind": "zh recent", "site": label["site"], "html": html, "gold": gold}
