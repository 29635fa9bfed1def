"""The kinds of character and word that tell content types apart."""

import tomllib
from functools import cache
from pathlib import Path

import numpy as np

from taojin.text.characters import flag_table
from taojin.text.compiled import Array

SPACE, CJK, LETTER, DIGIT, STOP, PAUSE, COLON, GARBAGE, MODERN, CLASSICAL, QUOTE, CLOSER = (1 << i for i in range(12))


@cache
def _words() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


def character_flags() -> Array:
    return flag_table(
        (SPACE, r"\s"),
        (CJK, r"[[\p{Han}\p{Hiragana}\p{Katakana}]&&\p{L}]"),
        (LETTER, r"[\p{L}\p{M}]"),
        (DIGIT, r"\d"),
        (STOP, r"[\p{Sentence_Terminal}…]"),
        (PAUSE, r"[\p{Terminal_Punctuation}…—]"),
        (COLON, "[:：]"),
        (GARBAGE, r"[\ufffd\p{Co}]"),
        (MODERN, f"[{_words()['modern']}]"),
        (CLASSICAL, f"[{_words()['classical']}]"),
        (QUOTE, r"""["'`#/]"""),  # opens a string or a comment
        (CLOSER, r"[\p{Pf}」』]"),
    )


@cache
def keywords() -> Array:
    """Each word that opens a statement, as the number that its bytes spell."""
    return np.array([int.from_bytes(word.encode()) for word in _words()["statements"].split()], np.uint64)
