"""Precision and recall of each kind of personal data: `python benchmarks/personal_data.py DATA [--names]`."""

import argparse
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa
from corpora import read

from taojin.text import names, pii
from taojin.text.names.masking import locate as locate_names
from taojin.text.pii.masking import locate
from taojin.text.pii.placeholders import Locate
from taojin.text.utf8 import buffers

ENGLISH_LABELS = {
    "phone": "PHONE_NUMBER",
    "email": "EMAIL_ADDRESS",
    "bank_card": "CREDIT_CARD",
    "ip": "IP_ADDRESS",
    "iban": "IBAN_CODE",
    "ssn": "US_SSN",
    "address": "STREET_ADDRESS",
}
# The Chinese set labels every place as an address, down to a country. Only those with a number are sought.
HOUSE_NUMBER = re.compile(r"[\d一二三四五六七八九十][号弄栋幢室]")
HOSTILE = (
    "6222 ",
    "1",
    "1 ",
    "1.",
    "a@",
    "a1:",
    "a1-",
    "1 A ",
    "路1号",
    "微信a1",
    "QQ12345 ",
    "token=a1",
    "+1 ",
    "DE11 ",
)

Spans = set[tuple[int, int]]


def pairs(rows: list[dict], find: Locate, kind: str, label: str) -> Iterator[tuple[bytes, Spans, Spans]]:
    """Each text, with the byte ranges that were found and that are labelled."""
    for row in rows:
        text = row["text"]
        found = {value[:2] for value in find(*buffers(pa.array([text]))) if value.kind == kind}
        spans = (span for span in row["spans"] if span.get("type", label) == label)
        yield text.encode(), found, {(len(text[: s["start"]].encode()), len(text[: s["end"]].encode())) for s in spans}


def touches(span: tuple[int, int], others: Spans) -> bool:
    return any(span[0] < end and start < span[1] for start, end in others)


def score(title: str, cases: Iterator[tuple[bytes, Spans, Spans]], is_sought: Callable[[str], object] = bool) -> None:
    found = right = wanted = reached = exact = 0
    for text, ours, labelled in cases:
        sought = {(start, end) for start, end in labelled if is_sought(text[start:end].decode())}
        found, wanted, exact = found + len(ours), wanted + len(sought), exact + len(ours & sought)
        right += sum(touches(span, labelled) for span in ours)
        reached += sum(touches(span, ours) for span in sought)
    precision, recall, f1 = right / max(found, 1), reached / wanted, 2 * exact / (found + wanted)
    print(f"| {title} | {wanted} | {precision:.2f} | {recall:.2f} | {f1:.2f} |")


def seconds_per_megabyte(mask: Callable[[pa.Array], object], texts: list[str]) -> float:
    array, began = pa.array(texts, pa.large_string()), time.process_time()
    mask(array)
    return (time.process_time() - began) / (array.nbytes / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--names", action="store_true", help="score names too")
    arguments = parser.parse_args()
    english, chinese = (read(arguments.data / "labelled" / name) for name in ("pii-en", "addresses-zh"))
    print("| Kind and set | Labelled | Precision | Recall | F1 by exact span |\n|---|---|---|---|---|")
    for kind, label in ENGLISH_LABELS.items():
        score(f"{kind}, pii-en", pairs(english, locate, kind, label))
    score("address, addresses-zh", pairs(chinese, locate, "address", "address"), HOUSE_NUMBER.search)
    maskers = {"default kinds": pii.mask_all}
    if arguments.names:
        maskers["names"] = names.mask_all
        score("name, names-zh", pairs(read(arguments.data / "labelled" / "names-zh"), locate_names, "name", "PER"))
        score("name, addresses-zh", pairs(chinese, locate_names, "name", "name"))
        score("name, pii-en", pairs(english, locate_names, "name", "PERSON"))
    for corpus in ("zh-news", "en-bulk"):
        texts = [row["text"] for row in read(arguments.data / "corpora" / corpus)]
        for title, mask in maskers.items():
            print(f"{title}, {corpus}: {1 / seconds_per_megabyte(mask, texts):.0f} MB per CPU second")
    for unit in HOSTILE:
        short, long = (seconds_per_megabyte(pii.mask_all, [unit * repeats]) for repeats in (5_000, 20_000))
        print(f"{unit!r} repeated: {short:.2f} CPU seconds per MB, and {long:.2f} at four times the length")


if __name__ == "__main__":
    main()
