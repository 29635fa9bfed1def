"""Train the quality stage's three models: `python training/quality.py DATA`.

Every other document of each set is held out. It sets the models' levels, and gives the printed scores.
"""

import argparse
import dataclasses
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from taojin.stages.quality.machine import FLAG, MachineModel
from taojin.stages.quality.scorers import SHIPPED, certainty, tokens
from taojin.stages.quality.trusted import train_ngram, typical_bits
from taojin.text.compiled import Array
from taojin.text.linear import training as linear
from taojin.text.linear.model import BUCKETS, features
from taojin.text.ngram.symbols import Symbols
from taojin.text.webpage.blocks import block_texts
from taojin.text.webpage.outline import read_outline

WRITTEN = Path(__file__).with_suffix("")
PASSAGE = {"zh": 300, "en": 1200}  # characters
SHORT_PASSAGE = {"zh": 160, "en": 600}
HUMANS_FLAGGED = 0.008  # of the held-out set that is flagged most
SET_WEIGHTS = (
    {"plain": 5, "answers": 3, "essays": 3, "zh-news": 2},  # human text that is easily mistaken counts for more,
    {"model-written": 10, "phrases": 2, "briefs": 0.3},  # and so does model text in today's styles
)
FRAGMENTS = ("answers", "briefs")  # not ordinary documents, so they do not set that level
Sets = dict[tuple[str, str], list[str]]
"""Texts by language and name."""


def read(data: Path, name: str) -> list[dict]:
    with pa.input_stream(data / f"{name}.jsonl.zst") as file:
        return [json.loads(line) for line in file.read().split(b"\n") if line]


def texts(rows: list[dict], key: str = "text", **wanted: object) -> list[str]:
    return [row[key] for row in rows if all(row[name] == value for name, value in wanted.items())]


def written(name: str) -> list[str]:
    return [line for line in (WRITTEN / name).read_text(encoding="utf-8").splitlines() if not line.startswith("#")]


def grouped(lines: list[str], size: int) -> list[str]:
    return [" ".join(lines[at : at + size]) for at in range(0, len(lines), size)]


def passages(documents: list[str], size: int, most: int, rng: random.Random) -> list[str]:
    cut = [text[at : at + size] for text in documents for at in range(0, len(text) - size // 4, size)]
    return rng.sample(cut, min(most, len(cut)))


def good_sets(data: Path) -> Sets:
    names = ("zh-news", "zh-laws", "zh-wiki", "zh-hant-wiki", "zh-poetry", "zh-tech", "en-articles")
    sets = {(name[:2], name): texts(read(data, f"corpora/{name}")) for name in names}
    ntrex, uner = read(data, "training/language-ntrex"), read(data, "training/names-uner")
    answers, pages = read(data, "training/machine-hc3plus"), read(data, "training/html-en")
    web, essays = (  # the openly licensed parts
        [row["text"] for row in read(data, "corpora/zh-web") if row["id"].startswith(source)]
        for source in ("zh_web_dureader", "zh_qa_zhihu")
    )
    return sets | {
        ("zh", "web"): web + texts(read(data, "training/html-zh"), "gold"),
        ("zh", "essays"): essays,
        ("zh", "posts"): grouped(texts(read(data, "training/harm-zh-cold"), label=0), 3),
        ("zh", "answers"): texts(answers, label=0, subset="zh/val_hc3_QA"),
        ("zh", "briefs"): grouped(texts(answers, label=0, subset="zh/test_hc3_si"), 4),
        ("zh", "sentences"): grouped(texts(ntrex, lang="zho-TW") + texts(uner, lang="zh"), 6),
        ("en", "sentences"): grouped(texts(ntrex, lang="eng") + texts(uner, lang="en"), 8),
        ("en", "briefs"): grouped(texts(answers, label=0, lang="en"), 3),
        ("en", "stories"): texts(read(data, "training/machine-en-fastdetect"), label=0),
        ("en", "posts"): texts(read(data, "training/harm-en-moderation"), label=0),
        ("en", "forums"): texts(pages, "gold", kind="forum"),
        ("en", "manuals"): texts(pages, "gold", kind="documentation"),
    }


def furniture(pages: list[dict]) -> Iterator[str]:
    """The short lines of each page that are not its main text."""
    for page in pages:
        lines = block_texts(read_outline(page["html"]).blocks)
        yield "\n".join(line for line in lines if len(line) < 60 and line not in page.get("gold", ""))


def spoil(text: str, language: str, spam: list[str], rng: random.Random) -> str:
    """One of the ways in which generated pages go wrong.

    Shuffled characters are left to the n-gram model. From them the classifier would learn that any rare pair is junk.
    """
    gap = "" if language == "zh" else " "
    words = re.findall(r"(?s).{1,3}", text) if language == "zh" else text.split()
    phrases = re.findall(r"\w{2,6}" if language == "zh" else r"\w+(?: \w+)?", text) or spam
    parting, kind = rng.choice([" ", ",", "_", " | ", " - ", " "]), rng.randrange(1, 8)
    if kind in (1, 2):
        return gap.join(rng.sample(words, len(words)))
    if kind == 3:
        return parting.join(rng.choices(phrases[: rng.randint(5, 60)], k=70))
    if kind == 4:
        return " ".join(
            f"{phrase} {rng.random() * 100:.{rng.randrange(3)}f} {rng.randrange(999)}" for phrase in phrases
        )
    keywords = rng.sample(spam, rng.randint(4, 40))
    if kind == 5:
        return parting.join(gap.join(rng.choices(keywords, k=rng.randint(1, 4))) for _ in range(40))
    return gap.join(rng.choice(keywords) if rng.random() < 0.35 else word for word in words)


def junk_sets(data: Path, good: Sets, rng: random.Random) -> Sets:
    english, spam = read(data, "training/html-en"), [line.split("|") for line in written("junk.txt")]
    chinese = read(data, "training/html-zh") + read(data, "training/html-zh-no-gold")
    sets = {
        ("en", "furniture"): list(furniture(english)),
        ("zh", "furniture"): list(furniture(chinese)),
        ("en", "shop listings"): texts(english, "gold", kind="collection"),
    }
    for language, size in PASSAGE.items():
        own = [words for words in spam if words[0].isascii() == (language == "en")]
        sources = (documents for key, documents in good.items() if key[0] == language and key[1] != "zh-poetry")
        sound = [text for documents in sources for text in passages(documents[::2], size, 1500, rng)]
        sets[language, "spoilt"] = [spoil(text, language, rng.choice(own), rng) for text in sound]
    return sets


def machine_sets(data: Path) -> Sets:
    answers = read(data, "training/machine-hc3plus")
    return {
        ("zh", "answers"): texts(answers, label=1, subset="zh/val_hc3_QA"),
        ("zh", "briefs"): grouped(texts(answers, label=1, subset="zh/test_hc3_si"), 4),
        ("en", "briefs"): grouped(texts(answers, label=1, lang="en"), 2),
        ("en", "stories"): texts(read(data, "training/machine-en-fastdetect"), label=1),
        ("zh", "model-written"): written("assistant-zh.txt"),
        ("en", "model-written"): written("assistant-en.txt"),
    }


def read_tokens(documents: list[str]) -> Symbols:
    return tokens(pa.array(documents, pa.large_string()))


def training_half(sets: Sets, sizes: dict[str, int], most: int, rng: random.Random) -> Sets:
    return {key: passages(documents[::2], sizes[key[0]], most, rng) for key, documents in sets.items()}


def held_out(sets: Sets) -> dict[tuple[str, str], Symbols]:
    return {key: read_tokens(documents[1::2][:3000]) for key, documents in sets.items()}


def flat(sets: Sets) -> list[str]:
    return [text for documents in sets.values() for text in documents]


def ngram_model(good: Sets, rng: random.Random) -> None:
    model = train_ngram(read_tokens(flat(training_half(good, PASSAGE, 12_000, rng))))
    held = {key: documents[1::2][:300] for key, documents in good.items()}
    languages = np.array([key[0] for key, documents in held.items() for _ in documents])
    model = dataclasses.replace(model, typical_bits=typical_bits(model, read_tokens(flat(held)), languages))
    model.save(SHIPPED["perplexity"])
    for key, symbols in held_out(good).items():
        print("perplexity", *key, f"{2 ** model.bits_per_symbol(symbols):.0f}")


def classifier(good: Sets, junk: Sets, rng: random.Random) -> None:
    yes, no = flat(training_half(good, PASSAGE, 2500, rng)), flat(training_half(junk, PASSAGE, 8000, rng))
    sentences = re.findall("[^。！？]+.", "".join(written("classical-zh.txt")))
    yes += ["".join(rng.sample(sentences, 6)) for _ in range(500)]
    model = linear.train(read_tokens(yes + no), np.arange(len(yes + no)) < len(yes))
    dataclasses.replace(model, languages=dict.fromkeys(PASSAGE, 0.0)).save(SHIPPED["classifier"])
    for kind, sets in (("good", good), ("junk", junk)):
        for key, symbols in held_out(sets).items():
            print("classifier", kind, *key, f"{np.mean(model.log_odds(symbols) > 0):.1%} called good")


def fit_machine(human: Sets, machine: Sets, rng: random.Random) -> MachineModel:
    """Logistic regression. A set weighs as the root of its size, and each language has as much of both labels."""
    sets = [(0, *item) for item in human.items()] + [(1, *item) for item in machine.items()]
    for line in written("assistant-phrases.txt"):
        language = "en" if line[0].isascii() else "zh"
        sets.append((1, (language, "phrases"), [" ".join(rng.sample(line.split("|"), 40)) for _ in range(40)]))
    sizes = [len(part) for _, _, part in sets]
    labels = np.repeat([label for label, _, _ in sets], sizes)
    groups = labels + 2 * np.repeat([key[0] == "zh" for _, key, _ in sets], sizes)
    weights = np.repeat([SET_WEIGHTS[label].get(key[1], 1) / len(part) ** 0.5 for label, key, part in sets], sizes)
    weights /= np.bincount(groups, weights)[groups]
    found = features(read_tokens([text for _, _, part in sets for text in part]))
    shares = np.repeat(1 / np.maximum(found.lengths, 1), found.lengths)
    means = sparse.csr_array((shares, found.values, found.offsets), (len(labels), BUCKETS))
    # A bucket may weigh more if it is telling, and less if it is so common that it would drown the others.
    rates = [means.T @ (weights * (labels == label)) + 1e-5 for label in (0, 1)]
    scale = np.abs(np.log(rates[1] / rates[0])) ** 0.5 * (rates[0] + rates[1]) ** -0.3
    scale /= np.sqrt(np.mean((means**2) @ scale**2))
    fitted = LogisticRegression(C=2000, max_iter=60).fit(means @ sparse.diags_array(scale), labels, weights)
    return MachineModel.of(fitted.coef_[0] * scale, float(fitted.intercept_[0]))


def fit_blend(model: MachineModel, language: str, human: Sets, machine: Sets, rng: random.Random) -> Array:
    """Weigh wording against the habits, on passages that `model` has not seen."""
    rows, labels, weights = [], [], []
    for label, sets in enumerate((human, machine)):
        for (own, name), documents in sets.items():
            if own == language:
                symbols = read_tokens(passages(documents[1::2], SHORT_PASSAGE[language], 500, rng))
                rows.append(model.evidence(symbols).T)
                labels += [label] * len(rows[-1])
                weights += [SET_WEIGHTS[label].get(name, 1) / len(rows[-1])] * len(rows[-1])
    balanced = np.array(weights) / np.bincount(labels, weights)[labels]
    fitted = LogisticRegression(C=1e4, fit_intercept=False).fit(np.vstack(rows), labels, balanced)
    return fitted.coef_[0]


def machine_model(good: Sets, machine: Sets, rng: random.Random) -> None:
    # Many recent English articles and manuals were drafted by models, so they set the level but do not teach.
    human = {key: documents for key, documents in good.items() if key[1] not in ("en-articles", "manuals")}
    seen = training_half(human, SHORT_PASSAGE, 3000, rng) | {("zh", "plain"): written("plain-zh.txt")}
    model = fit_machine(seen, training_half(machine, SHORT_PASSAGE, 3000, rng), rng)
    blends = {language: fit_blend(model, language, human, machine, rng) for language in PASSAGE}

    def log_odds(sets: Sets) -> dict[tuple[str, str], Array]:
        return {key: blends[key[0]] @ model.evidence(part) * certainty(part) for key, part in held_out(sets).items()}

    odds = log_odds(good)
    for key, values in log_odds(machine).items():
        scores = np.concatenate([values, *(other for (language, _), other in odds.items() if language == key[0])])
        print("machine", *key, f"AUROC {linear.auroc(scores, np.arange(len(scores)) < len(values)):.3f}")
    # Text in today's styles is scarce, so the model that ships learns from all of it.
    newest = {key: documents for key, documents in machine.items() if key[1] == "model-written"}
    model = fit_machine(seen, training_half(machine, SHORT_PASSAGE, 3000, rng) | newest, rng)

    odds, flag, shifts = log_odds(good), np.log(FLAG / (1 - FLAG)), {}
    for language in PASSAGE:
        own = {name: values for (of, name), values in odds.items() if of == language}
        level = max(np.quantile(values, 1 - HUMANS_FLAGGED) for name, values in own.items() if name not in FRAGMENTS)
        # Stretched so that a typical human text scores about 0.1, and shifted so that the level falls on the flag.
        stretch = 2 * flag / (level - np.mean([np.median(values) for values in own.values()]))
        blends[language], shifts[language] = (stretch * blends[language]).tolist(), flag - stretch * level
        for name, values in own.items():
            print("human", language, name, f"{np.mean(values > level):.1%} flagged")
    dataclasses.replace(model, languages=shifts, blends=blends).save(SHIPPED["machine"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=list(SHIPPED))
    arguments = parser.parse_args()
    good = good_sets(arguments.data)
    if arguments.only in (None, "perplexity"):
        ngram_model(good, random.Random(0))
    if arguments.only in (None, "classifier"):
        classifier(good, junk_sets(arguments.data, good, random.Random(0)), random.Random(0))
    if arguments.only in (None, "machine"):
        machine_model(good, machine_sets(arguments.data), random.Random(0))


if __name__ == "__main__":
    main()
