"""Train the harm classifier: `python -m training.harm DATA`.

Only the first half of each corpus is read, so that the second stays unseen.
"""

import random
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba
import numpy as np
import pyarrow as pa
from corpora import read
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from taojin.text.harm.classifier import MODEL, UNIT, damping, features, window_end
from taojin.text.harm.lists import CATEGORIES, lines, shipped_terms
from taojin.text.harm.symbols import read as read_symbols
from taojin.text.harm.symbols import reading_table, room_for
from taojin.text.harm.terms import BUCKETS
from taojin.text.utf8 import buffers
from training.arguments import argument_parser

SEED = 0
PHRASES = Path(__file__).parent
ORDINARY = ("zh-news", "zh-laws", "zh-wiki", "zh-hant-wiki", "zh-poetry", "zh-tech", "en-articles", "ja-wiki")
POSTS = 5000  # made up per category
EASY, HARD = 90_000, 20_000  # ordinary windows: drawn at random, then those that a first model likes least
ADVERTISED = CATEGORIES[:4]
rng = random.Random(SEED)


def phrases(name: str, chinese: bool) -> list[str]:
    return [each for line in lines(PHRASES / f"{name}.txt") for each in line.split("|") if each.isascii() != chinese]


def made_up(name: str, count: int, filler: list[str]) -> Iterator[str]:
    """Posts of one to three phrases or listed terms, often with a way to answer, or with chatter."""
    listed = [t.text.replace("<number>", "00") for t in shipped_terms() if t.category == name and t.weight >= 2]
    for chinese, share in ((True, 0.75), (False, 0.25)):
        own, lures, chat = (phrases(each, chinese) for each in (name, "lure", "harmless"))
        terms = [term for term in listed if term.isascii() != chinese]
        for _ in range(int(count * share)):
            parts = [rng.choice(terms if terms and rng.random() < 0.35 else own) for _ in range(rng.randint(1, 3))]
            if name not in ("violence", "abuse") and rng.random() < (0.55 if name in ADVERTISED else 0.12):
                parts.append(rng.choice(lures))
            if len(parts) > 1 and rng.random() < 0.25:
                parts.insert(rng.randrange(len(parts)), rng.choice(filler if chinese else chat))
            yield re.sub("0", lambda _: str(rng.randrange(10)), ", ".join(parts))


def labelled_posts(data: Path) -> Iterator[tuple[str, str | None, float]]:
    """Text, category and weight. The large sets weigh less, or their topics would pass for abuse."""
    for row in read(data / "training/harm-zh-cold"):
        if row["split"] != "test":
            yield row["text"], "abuse" if row["label"] else None, 0.15 if row["label"] else 0.6
    for row in read(data / "training/harm-en-davidson"):
        text = re.sub(r"&#?\w+;|@\w+|http\S+|\bRT\b", " ", row["text"])
        yield text, "abuse" if row["label"] else None, 0.15 if row["label"] else 0.6
    for row in read(data / "training/harm-en-hatecheck"):
        yield row["text"], "abuse" if row["label"] else None, 0.4
    for row in read(data / "training/harm-en-moderation"):
        flags = {"S": "pornography", "V": "violence", "H": "abuse", "HR": "abuse"}
        category = next((name for flag, name in flags.items() if row["flags"].get(flag)), None)
        if category or not row["label"]:
            yield row["text"], category, 1.0


def ordinary_texts(data: Path) -> Iterator[str]:
    sets = [read(data / "corpora" / name) for name in ORDINARY]
    sets += [read(data / "training" / name) for name in ("machine-en-fastdetect", "machine-hc3plus")]
    sets.append([row for row in read(data / "corpora/zh-web") if "dureader" in row["id"].lower()])
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    sets.append([{"text": path.read_text(encoding="utf-8")} for path in library])
    return (row["text"] for each in sets for row in each[: len(each) // 2])


@numba.njit
def _windows(data, offsets, table):
    room, buckets = room_for(np.diff(offsets).max()), np.empty(2 * len(data), np.int32)
    marks = np.zeros(BUCKETS, np.bool_)
    ends, owners, scales, size = [0], [0], [0.0], 0
    for text in range(len(offsets) - 1):
        count, stop = read_symbols(data, offsets[text], offsets[text + 1], table, room), 0
        while stop < count:
            start, stop = stop, window_end(room.breaks, stop, count)
            size += features(room.shapes, start, stop, marks, buckets[size:])
            ends.append(size)
            owners.append(text)
            scales.append(damping(stop - start))
    return buckets[:size], np.array(ends), np.array(owners)[1:], np.array(scales)[1:]


def windows(texts: list[str]) -> tuple[Any, np.ndarray]:
    """A row of features per window, and the text that each came from."""
    buckets, ends, owners, scales = _windows(*buffers(pa.array(texts)), reading_table())
    values = np.repeat(scales.astype(np.float32), np.diff(ends))
    return sparse.csr_matrix((values, buckets, ends), (len(owners), BUCKETS)), owners


def fit(matrix: Any, labels: np.ndarray, weights: np.ndarray) -> Any:
    model = LogisticRegression(C=3, solver="liblinear", dual=True, tol=0.01, random_state=SEED)
    return model.fit(matrix, labels, weights)


def quantised(weights: np.ndarray) -> np.ndarray:
    return np.clip(np.round(weights / UNIT), -127, 127).astype(np.int8)


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    posts = list(labelled_posts(arguments.data))
    clauses = [each for text, name, _ in posts if not name for each in re.findall("[一-鿿]{4,12}", text)]
    for name in CATEGORIES:
        posts += [(text, name, 1.0) for text in made_up(name, POSTS, clauses)]
    posts += [(text, None, 1.0) for text in made_up("harmless", 2 * POSTS, clauses)]
    texts, names, weights = zip(*posts, strict=True)
    matrix, owners = windows(list(texts))
    kinds = np.array([CATEGORIES.index(name) if name else -1 for name in names])[owners]
    # Not every window of a long harmful post is harmful.
    weights = np.array(weights)[owners] / np.where(kinds < 0, 1, np.sqrt(np.bincount(owners)[owners]))

    ordinary, _ = windows(list(ordinary_texts(arguments.data)))
    chosen = np.array(rng.sample(range(ordinary.shape[0]), EASY))
    for _ in range(2):
        labels, all_weights = np.append(kinds >= 0, np.zeros(len(chosen))), np.append(weights, np.ones(len(chosen)))
        harm = fit(sparse.vstack([matrix, ordinary[chosen]], "csr"), labels, all_weights)
        chosen = np.union1d(chosen, np.argsort(ordinary @ harm.coef_[0].astype(np.float32), stable=True)[-HARD:])

    harmful = kinds >= 0
    heads = [fit(matrix[harmful], kinds[harmful] == kind, weights[harmful]) for kind in range(len(CATEGORIES))]
    by_kind = quantised(np.array([head.coef_[0] for head in heads]))
    path = arguments.out / MODEL.name
    np.savez_compressed(path, harm=quantised(harm.coef_[0]), kinds=by_kind, bias=harm.intercept_[0])


if __name__ == "__main__":
    main()
