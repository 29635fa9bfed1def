"""F1 and speed of both extractors on pages with gold text: `python benchmarks/extraction.py DATA`."""

import argparse
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean

from corpora import read

from taojin.text.webpage.extract import extract

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
TOKEN = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
GRAM = 4
ROUNDS = 3


def tokens(text: str) -> list[str]:
    return TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())


def grams(words: list[str]) -> list[int]:
    return [hash(tuple(words[i : i + GRAM])) for i in range(max(1, len(words) - GRAM + 1)) if words]


def score(pairs: Iterable[tuple[str, str]]) -> tuple[float, float, float]:
    """The page means of 4-gram precision and recall over (gold, extracted) pairs, and their F1."""
    precisions, recalls = [], []
    for gold, extracted in pairs:
        wanted, found = Counter(grams(tokens(gold))), Counter(grams(tokens(extracted)))
        hits = (wanted & found).total()
        precisions += [hits / found.total()] if found else []
        recalls += [hits / wanted.total()] if wanted else []
    precision, recall = mean(precisions or [0]), mean(recalls or [0])
    return precision, recall, 2 * precision * recall / (precision + recall or 1)


def compare(pages: list[dict[str, str]], extractors: dict[str, Callable[[str], str]]) -> None:
    seconds, texts = dict.fromkeys(extractors, float("inf")), {}
    for _ in range(ROUNDS):  # in turns, so that a busy machine slows both; the first round also warms up
        for name, extractor in extractors.items():
            start = time.process_time()
            texts[name] = [extractor(page["html"]) for page in pages]
            seconds[name] = min(seconds[name], time.process_time() - start)
    megabytes = sum(len(page["html"].encode()) for page in pages) / 1e6
    for name in extractors:
        precision, recall, f1 = score(zip((page["gold"] for page in pages), texts[name], strict=True))
        print(
            f"  {name:12} precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}"
            f"  {megabytes / seconds[name]:6.1f} MB per CPU-second  {seconds['trafilatura'] / seconds[name]:4.1f}x"
        )


def main() -> None:
    import trafilatura

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds html/en.jsonl.zst and html/zh.jsonl.zst")
    data = parser.parse_args().data
    for language in ("en", "zh"):
        pages = read(data / "html" / language)
        print(f"{language}: {len(pages)} pages, trafilatura {trafilatura.__version__} in its default mode")
        compare(
            pages,
            {"taojin": lambda html: extract(html).text, "trafilatura": lambda html: trafilatura.extract(html) or ""},
        )


if __name__ == "__main__":
    main()
