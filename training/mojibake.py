"""Count characters in sound and in garbled text: `python -m training.mojibake DATA`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import opencc
from corpora import read

from taojin.stages.normalize.likelihood import MODEL, code_points
from taojin.text.compiled import Array
from training.arguments import argument_parser

PLANE = 0x10000
RAREST = 2.0**-21  # about one in the largest sample
MAX_CHARS = 3_000_000
MAX_EVIDENCE = 8  # bits, so that no character is proof alone
ASCII_EVIDENCE = -1  # it passes through every misreading, so it only parts the suspects
MISREADINGS = (
    ("utf-8", "gb18030"),
    ("utf-8", "latin-1"),
    ("utf-8", "cp1252"),
    ("gb18030", "latin-1"),
    ("gb18030", "cp1252"),
    ("gb18030", "utf-8"),
    ("cp950", "latin-1"),
)


def sample(data: Path, name: str) -> str:
    """Every other document, so that the rest stay unseen."""
    return "\n".join(row["text"] for row in read(data / "corpora" / name)[::2])[:MAX_CHARS]


def chinese_samples(data: Path) -> list[str]:
    prose = "".join(sample(data, name) for name in ("zh-news", "zh-wiki", "zh-hant-wiki", "zh-tech"))
    chat = "\n".join(row["text"] for row in read(data / "training" / "harm-zh-cold")[::2])
    texts = [prose, chat, sample(data, "zh-poetry")]
    return [opencc.OpenCC(script).convert(text) for text in texts for script in ("t2s", "s2tw")] + texts


def other_samples(data: Path) -> Iterator[str]:
    languages = defaultdict(list)
    for name in ("language-ntrex", "language-yue"):
        for row in read(data / "training" / name)[::2]:
            languages[row["lang"]].append(row["text"])
    yield from map("\n".join, languages.values())
    yield from (sample(data, name) for name in ("ja-wiki", "en-articles"))


def frequencies(text: str) -> Array:
    return np.bincount(code_points(text), minlength=PLANE)[:PLANE] / len(text)


def highest_frequencies(texts: Iterator[str] | list[str]) -> Array:
    """A character is as likely as in the kind of text that uses it most."""
    return np.max([frequencies(text) for text in texts], axis=0)


def misread(texts: list[str]) -> Iterator[str]:
    for written, read_as in MISREADINGS:
        yield "".join(text.encode(written, "ignore").decode(read_as, "ignore") for text in texts)


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    chinese, others = chinese_samples(arguments.data), list(other_samples(arguments.data))
    sound = highest_frequencies(chinese + others) + RAREST
    garbled = highest_frequencies(misread(chinese)) + RAREST / 4  # a character seen nowhere speaks for sound text
    evidence = np.log2(garbled / sound).round().clip(-MAX_EVIDENCE, MAX_EVIDENCE)
    evidence[:0x80] = ASCII_EVIDENCE
    evidence[ord("０") : ord("ｚ") + 1] = np.minimum(evidence[ord("０") : ord("ｚ") + 1], 0)  # common in older text
    # English apostrophes read as GBK tell as much, but the samples of Chinese lack them.
    evidence[code_points("’s’t’re’ve’ll’m’d".encode().decode("gb18030").translate(dict.fromkeys(b"el")))] = MAX_EVIDENCE
    bits = (-np.log2(sound)).round().astype(np.int8)
    np.savez_compressed(arguments.out / MODEL.name, bits=bits, evidence=evidence.astype(np.int8))


if __name__ == "__main__":
    main()
