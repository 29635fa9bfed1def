"""Match lines against patterns.toml. RE2 does it, in linear time and for many lines at once."""

import functools
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.text.compiled import Array

KINDS = ("navigation", "share", "copyright", "cookie", "read_more", "credit", "furniture", "recurring", "custom")
NONE = -1


@functools.cache
def word_lists() -> dict[str, Any]:
    """The file's tables, with every `{name}` filled in, and each string of words split."""
    tables = tomllib.loads(Path(__file__).with_name("patterns.toml").read_text(encoding="utf-8"))
    parts = {name: _any_of(word.replace("_", " ") for word in words.split()) for name, words in tables["parts"].items()}

    def fill(pattern: str) -> str:
        return re.sub(r"\{([a-z_]+)\}", lambda name: parts[name[1]], pattern)

    filled = {
        table: {name: list(map(fill, patterns)) for name, patterns in tables[table].items()}
        for table in ("known", "hints")
    }
    return filled | {"hyphens": {name: set(words.split()) for name, words in tables["hyphens"].items()}}


def _any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


def _whole(patterns: Iterable[str]) -> str:
    """Brackets and ornaments around the line do not count."""
    return rf"(?i)^[\[(（【<«←▲▼△■●◆☆★↓+ ]*{_any_of(patterns)}[\])）】>»›→↓.。!！…~～+:： ]*$"


def found(texts: pa.Array, patterns: list[str]) -> Array:
    """Whether any of the patterns is found in each text."""
    if not patterns or not len(texts):
        return np.zeros(len(texts), bool)
    return pc.match_substring_regex(texts, _any_of(f"(?:{each})" for each in patterns)).to_numpy(zero_copy_only=False)


def has_hint(texts: pa.Array, name: str) -> Array:
    return found(texts, ["(?i)" + _any_of(word_lists()["hints"][name])])


def known_kinds(texts: pa.Array) -> tuple[Array, Array]:
    """Each line's index in `KINDS` or `NONE`, and whether it is a lone label, which a heading could be too."""
    kinds, is_label = np.full(len(texts), NONE, np.int8), np.zeros(len(texts), bool)
    # One pattern for all kinds would outgrow RE2's automaton, and run ten times slower than these passes.
    for name, patterns in word_lists()["known"].items():
        matches = found(texts, [_whole(patterns)]) & (kinds == NONE)
        kinds[matches] = KINDS.index("navigation" if name == "label" else name)
        is_label[matches] = name == "label"
    return kinds, is_label
