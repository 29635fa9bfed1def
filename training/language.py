"""Train the language detector: `python -m training.language DATA DEBIAN`."""

import gettext
import random
import re
import tempfile
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import fasttext
import numpy as np
import opencc
import pyarrow as pa
from corpora import read

from taojin.text.language.codes import language_code
from taojin.text.language.histogram import histogram
from taojin.text.language.model import DEFAULT_MODEL
from taojin.text.language.tables import CANTONESE_MARKERS, HAN, SCRIPTS, prior
from taojin.text.language.windows import cut_windows
from taojin.text.utf8 import buffers
from training.arguments import argument_parser

SEED = 0
HELD_OUT = 200  # the last sentences of each NTREX language and of the Cantonese treebank, kept for measuring
MAX_MESSAGES = 14000  # common languages get more text, so that their rare words are known too
CARELESS = 0.15  # the share of examples spelt as on a keyboard that lacks the language's letters
ONLY_IN_DEBIAN = ("as", "eo", "la")
LEFT_OUT = ("mey", "shi")  # NTREX's Hassaniya and Tachelhit are hard to tell from Standard Arabic
Texts = dict[str, list[str]]


def first_half(path: Path) -> list[str]:
    """The second half of each corpus stays unseen."""
    rows = read(path)
    return [row["text"] for row in rows[: len(rows) // 2]]


def parallel_text(data: Path) -> Texts:
    variants = defaultdict(list)
    texts: Texts = defaultdict(list)
    for name in ("language-ntrex", "language-yue"):
        for row in read(data / "training" / name):
            variants[name, row["lang"]].append(row["text"])
    for (_, label), sentences in variants.items():
        if label not in LEFT_OUT:
            texts[language_code(label)] += sentences[:-HELD_OUT]
    return texts


def translations(debian: Path) -> Texts:
    """Translated messages, and their English originals, from gettext catalogues."""
    texts = defaultdict(list)
    for path in sorted(debian.rglob("*.mo")):
        try:
            language = language_code(path.parent.parent.name)  # refuses transliterations such as `be@latin`
            with path.open("rb") as file:
                catalogue = gettext.GNUTranslations(file)._catalog  # type: ignore[attr-defined]
        except ValueError, IndexError:
            continue
        for original, message in catalogue.items():
            if isinstance(original, str) and len(original) >= 25 and not mostly_copied(original, message):
                texts[language].append(re.sub(r"<[^>]*>|[$%][\w|.]+|\w+=|[_&]", "", message))
                texts["en"].append(original)
    return texts


def mostly_copied(original: str, message: str) -> bool:
    words = message.split()
    return 2 * len(set(words) & set(original.split())) >= len(words)


def pieces(texts: list[str], size: int) -> list[str]:
    return [text[at : at + size] for text in texts for at in range(0, len(text), size)]


def english(data: Path) -> Iterator[tuple[list[str], int]]:
    """Sources, each with the number of pieces to take. Code and the terms in Chinese text count as English."""
    yield pieces(first_half(data / "corpora/en-articles"), 150), 14000
    yield first_half(data / "training/harm-en-davidson"), 2000
    pages = [row["html"] for row in read(data / "training/html-en")[:300]]
    code = [block[:3000] for page in pages for block in re.findall(r"<(?:script|style)>([^<]+)", page)]
    yield pieces(code, 200), 3000
    yield pieces([block for page in pages for block in re.findall(r"<code[^>]*>([^<]+)", page)], 200), 2000
    for name, count in (("zh-tech", 4000), ("zh-news", 3000)):
        latin = [" ".join(re.findall("[A-Za-z]+", text)) for text in first_half(data / "corpora" / name)]
        yield pieces(latin, 100), count


def mandarin(data: Path) -> Iterator[tuple[list[str], int]]:
    """Above all, Chinese that has a character typical of Cantonese, since the model is asked about no other."""
    traditional = opencc.OpenCC("s2t")
    for name in ("zh-hant-wiki", "zh-poetry", "zh-news", "zh-laws", "../training/harm-zh-cold"):
        texts = pieces(first_half(data / "corpora" / name)[:8000], 40)
        yield texts, 1200
        texts += map(traditional.convert, texts[:10000])
        yield [text for text in texts if len(re.findall(f"[{CANTONESE_MARKERS}]", text)) == 1], 400


def gather(data: Path, debian: Path, rng: random.Random) -> Texts:
    def some(texts: list[str], count: int) -> list[str]:
        distinct = list(dict.fromkeys(texts))
        return rng.sample(distinct, min(count, len(distinct)))

    texts = parallel_text(data)
    texts["yue"] += list(map(opencc.OpenCC("t2s").convert, texts["yue"]))
    # Part of NTREX's Cantonese is plain Mandarin.
    texts["yue"] = [text for text in texts["yue"] if re.search(f"[{CANTONESE_MARKERS}]", text)]
    for language, messages in translations(debian).items():
        if language in texts or language in ONLY_IN_DEBIAN:
            texts[language] += some(messages, round(MAX_MESSAGES * min(2 * prior(language), 1)))
    for language, sources in (("en", english(data)), ("zh", mandarin(data))):
        for source, count in sources:
            texts[language] += some(source, count)
    # A lone English word, such as a term in Chinese text, should be known for one.
    words = Counter(re.findall("[a-z]+", " ".join(texts["en"]).lower()))
    texts["en"] += [word for word, count in words.items() if count >= 3] * 2
    return texts


def as_windows(texts: list[str]) -> list[str]:
    """The texts as the model will see them. None is left of a language that its script decides."""
    data, offsets = buffers(pa.array(texts))
    amounts = histogram(data, offsets).amounts
    scripts = amounts.argmax(axis=1)
    totals = amounts.sum(axis=0)
    if not (SCRIPTS[totals.argmax()].shared or totals.argmax() == HAN):
        return []
    rows = np.flatnonzero((totals[scripts] > 0.2 * totals.sum()) & amounts.any(axis=1))
    return cut_windows(data, offsets[rows], offsets[rows + 1], scripts[rows], np.ones_like(rows), 200).lines.to_pylist()


def careless(line: str) -> str:
    """Latin letters without their accents, and Persian with the Arabic forms of two letters."""
    line = line.replace("\N{ARABIC LETTER FARSI YEH}", "\N{ARABIC LETTER YEH}")
    line = line.replace("\N{ARABIC LETTER KEHEH}", "\N{ARABIC LETTER KAF}")
    return unicodedata.normalize("NFC", re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", line)))


def examples(texts: Texts, rng: random.Random) -> Iterator[str]:
    """Runs of a few words. Whole sentences are so easy that the model would learn little from them."""
    for language, sentences in texts.items():
        for line in as_windows(sentences):
            words = (careless(line) if rng.random() < CARELESS else line).split()
            while words:
                size = rng.randint(1, 10)
                size = len(words) if len(words) < size + 2 else size
                yield f"__label__{language} {' '.join(words[:size])}\n"
                words = words[size:]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("debian", type=Path, help="unpacked Debian packages with translations")
    arguments = parser.parse_args()
    if not any(arguments.debian.rglob("*.mo")):
        parser.error(f"{arguments.debian} holds no .mo files")

    rng = random.Random(SEED)
    lines = list(examples(gather(arguments.data, arguments.debian, rng), rng))
    rng.shuffle(lines)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "examples.txt")
        path.write_text("".join(lines), encoding="utf-8")
        # One thread, because only then is training reproducible.
        model = fasttext.train_supervised(
            str(path),
            dim=16,
            minn=1,
            maxn=4,
            bucket=300_000,
            minCount=40,
            epoch=6,
            lr=0.3,
            thread=1,
            seed=SEED,
            verbose=0,
        )
    # No cutoff: a pruned model looks every n-gram up in a second table, which is slower.
    model.quantize(dsub=2, qnorm=True)
    out = arguments.out / DEFAULT_MODEL.name
    model.save_model(str(out))
    print(f"{len(lines)} examples, {len(model.labels)} labels, {out.stat().st_size} bytes")


if __name__ == "__main__":
    main()
