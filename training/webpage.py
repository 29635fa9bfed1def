"""Train the block classifier: `python training/webpage.py DATA`. docs/web-pages.md says what the folder holds."""

import argparse
import json
import re
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from html import escape
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import lightgbm
import numpy as np
from turbohtml import Element, Node, Text

from taojin.text.compiled import Array
from taojin.text.webpage.blocks import block_texts, cut_blocks
from taojin.text.webpage.document import parse_page, remove_menus, visible_body
from taojin.text.webpage.features import Description, describe, describe_scores
from taojin.text.webpage.forest import MODEL, Forest, predict
from taojin.text.webpage.layout import lay_out
from taojin.text.webpage.outline import Outline, read_outline
from taojin.text.webpage.selection import choose
from taojin.text.webpage.tree import flatten

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
sys.path.insert(0, str(Path(__file__).with_suffix("")))
from extraction import GRAM, grams, read, score, tokens
from markup import MARKUP, Writer

SEED = 0
FOLDS = 4
DEPTH = 6
TREES = (30, 75)  # of the first and the second model
SAMPLED_BLOCKS = 300_000
LABELS = Path(__file__).with_suffix("") / "model-labelled.jsonl"
SETTINGS = {
    "objective": "cross_entropy",
    "learning_rate": 0.22,
    "max_depth": DEPTH,
    "num_leaves": 2**DEPTH,
    "min_data_in_leaf": 80,
    "lambda_l2": 30,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "use_missing": False,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "seed": SEED,
    "verbose": -1,
}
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
    return "\n".join(line for part in parts for line in block_texts(cut_blocks(flatten(part))))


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


def copy_nodes(row: dict[str, str]) -> list[Node]:
    """The nodes of a fresh copy of the page, in the order of its tree."""
    body = visible_body(parse_page(row["html"]))
    remove_menus(body)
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
    """Kinds of page that the training sets lack, made from an article. They stay in its fold."""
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


def make_examples(data: Path) -> Iterator[Example]:
    rows, news = list(read_pages(data / "training")), read(data / "corpora" / "zh-news")[:500]
    articles = [row["gold"] for row in rows if row["kind"] == "en article"]
    sentences = {
        "zh": [sentence for row in news for sentence in re.findall("[^。]{6,80}。", row["text"])],
        "en": [sentence for text in articles for sentence in re.findall(r"[A-Z][a-z ,]{40,200}\. ", text)],
    }
    for row in rows:
        if example := make_example(row):
            yield example
            yield from filter(None, map(make_example, make_variants(row, example, sentences)))


def to_forest(booster: lightgbm.Booster) -> Forest:
    trees, width = booster.dump_model()["tree_info"], 2**DEPTH
    forest = Forest(*(np.zeros((len(trees), width), kind) for kind in (np.uint16, np.float32, np.float32)))

    def fill(tree: int, at: int, node: dict[str, Any]) -> None:
        if at >= width:
            forest.leaves[tree, at - width] = node["leaf_value"]
            return
        forest.features[tree, at], forest.thresholds[tree, at] = node.get("split_feature", 0), node.get("threshold", 0)
        fill(tree, 2 * at, node.get("left_child", node))  # an early leaf fills every leaf below it
        fill(tree, 2 * at + 1, node.get("right_child", node))

    for index, tree in enumerate(trees):
        fill(index, 1, tree["tree_structure"])
    return forest


def fit(examples: list[Example], features: list[Array], trees: int) -> tuple[Forest, list[Array]]:
    """A forest trained on all pages, and each page's scores from a forest that never saw its site."""
    random = np.random.default_rng(SEED)
    unit = sum(example.weights.sum() for example in examples) / SAMPLED_BLOCKS
    # Most blocks are menu items of little weight. Drawing by weight leaves the loss as it is and saves minutes.
    drawn = [random.random(len(example.weights)) * unit < example.weights for example in examples]
    rows = np.concatenate([table.T[mask] for table, mask in zip(features, drawn, strict=True)])
    pairs = list(zip(examples, drawn, strict=True))
    labels = np.concatenate([example.labels[mask] for example, mask in pairs])
    weights = np.concatenate([np.maximum(example.weights[mask] / unit, 1) for example, mask in pairs])
    folds = np.concatenate([np.full(mask.sum(), example.fold) for example, mask in pairs])
    data = lightgbm.Dataset(rows, labels, weight=weights, params=SETTINGS).construct()
    subsets = [data.subset(np.flatnonzero(folds != fold).tolist()) for fold in range(FOLDS)]
    *blind, whole = (to_forest(lightgbm.train(SETTINGS, subset, trees)) for subset in [*subsets, data])
    return whole, [predict(blind[example.fold], table) for example, table in zip(examples, features, strict=True)]


def report(examples: list[Example], scores: list[Array]) -> None:
    pairs = defaultdict(list)
    for example, own in zip(examples, scores, strict=True):
        texts = block_texts(example.outline.blocks, choose(example.outline, own))
        pairs[example.kind].append((example.gold, "\n".join(texts)))
        if example.kind == "en forum":
            every_post = block_texts(example.outline.blocks, example.labels > 0.5)
            pairs["en forum, all posts"].append(("\n".join(every_post), "\n".join(texts)))
    for kind, found in sorted(pairs.items()):
        if kind.endswith("emptied"):
            print(f"{kind:26} {len(found):4} pages  found empty {sum(not text for _, text in found)}")
            continue
        print("{:26} {:4} pages  precision {:.3f}  recall {:.3f}  F1 {:.3f}".format(kind, len(found), *score(found)))


def train(examples: list[Example], out: Path) -> list[Array]:
    first, guesses = fit(examples, [example.page.features for example in examples], TREES[0])
    features = [describe_scores(example.page, guess) for example, guess in zip(examples, guesses, strict=True)]
    second, scores = fit(examples, features, TREES[1])
    forests = {"first": first, "second": second}
    arrays = {f"{name}_{part}": array for name, forest in forests.items() for part, array in forest._asdict().items()}
    np.savez_compressed(out, **arrays)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds training/html-* and corpora/zh-news")
    parser.add_argument("--out", type=Path, default=MODEL)
    arguments = parser.parse_args()
    examples = list(make_examples(arguments.data))
    scores = train(examples, arguments.out)
    print(f"Cross-validated by site, {FOLDS} folds:")
    report(examples, scores)


if __name__ == "__main__":
    main()
