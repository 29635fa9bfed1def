"""The good, junk and model-written texts that the quality models learn from."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from corpora import read

from taojin.stages.quality.scorers import tokens
from taojin.text.ngram.symbols import Symbols
from taojin.text.webpage.blocks import block_texts
from taojin.text.webpage.outline import read_outline

WRITTEN = Path(__file__).parent
PASSAGE = {"zh": 300, "en": 1200}  # characters
Sets = dict[tuple[str, str], list[str]]
"""Texts by language and name."""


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
    sets = {(name[:2], name): texts(read(data / f"corpora/{name}")) for name in names}
    ntrex, uner = read(data / "training/language-ntrex"), read(data / "training/names-uner")
    answers, pages = read(data / "training/machine-hc3plus"), read(data / "training/html-en")
    web, essays = (  # the openly licensed parts: DuReader and FlagData
        [row["text"] for row in read(data / "corpora/zh-web") if row["id"].startswith(source)]
        for source in ("zh_web_dureader", "zh_qa_zhihu")
    )
    return sets | {
        ("zh", "web"): web + texts(read(data / "training/html-zh"), "gold"),
        ("zh", "essays"): essays,
        ("zh", "posts"): grouped(texts(read(data / "training/harm-zh-cold"), label=0), 3),
        ("zh", "answers"): texts(answers, label=0, subset="zh/val_hc3_QA"),
        ("zh", "briefs"): grouped(texts(answers, label=0, subset="zh/test_hc3_si"), 4),
        ("zh", "sentences"): grouped(texts(ntrex, lang="zho-TW") + texts(uner, lang="zh"), 6),
        ("en", "sentences"): grouped(texts(ntrex, lang="eng") + texts(uner, lang="en"), 8),
        ("en", "briefs"): grouped(texts(answers, label=0, lang="en"), 3),
        ("en", "stories"): texts(read(data / "training/machine-en-fastdetect"), label=0),
        ("en", "posts"): texts(read(data / "training/harm-en-moderation"), label=0),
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
    english, spam = read(data / "training/html-en"), [line.split("|") for line in written("junk.txt")]
    chinese = read(data / "training/html-zh") + read(data / "training/html-zh-no-gold")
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
    answers = read(data / "training/machine-hc3plus")
    return {
        ("zh", "answers"): texts(answers, label=1, subset="zh/val_hc3_QA"),
        ("zh", "briefs"): grouped(texts(answers, label=1, subset="zh/test_hc3_si"), 4),
        ("en", "briefs"): grouped(texts(answers, label=1, lang="en"), 2),
        ("en", "stories"): texts(read(data / "training/machine-en-fastdetect"), label=1),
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
