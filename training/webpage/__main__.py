"""Train the block classifier: `python -m training.webpage DATA`. It needs the extra `training`, for LightGBM."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from corpora import read
from extraction import score

from taojin.text.compiled import Array
from taojin.text.webpage.blocks import block_texts
from taojin.text.webpage.features import describe_scores
from taojin.text.webpage.forest import MODEL, Forest, predict
from taojin.text.webpage.selection import choose
from training.arguments import argument_parser
from training.webpage.examples import FOLDS, SEED, Example, make_example, read_pages
from training.webpage.variants import make_variants

DEPTH = 6
TREES = (30, 75)  # of the first and the second model
SAMPLED_BLOCKS = 300_000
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
    arguments = argument_parser(__doc__).parse_args()
    examples = list(make_examples(arguments.data))
    scores = train(examples, arguments.out / MODEL.name)
    print(f"Cross-validated by site, {FOLDS} folds:")
    report(examples, scores)


if __name__ == "__main__":
    main()
