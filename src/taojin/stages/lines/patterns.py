"""Match lines against patterns.toml. RE2 does it, in linear time and for many lines at once."""

import functools
import re
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.text.compiled import Array
from taojin.text.pattern_set import NOT_FOUND, LinePatterns, PatternSet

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
    return rf"[\[(（【<«←▲▼△■●◆☆★↓+ ]*{_any_of(patterns)}[\])）】>»›→↓.。!！…~～+:： ]*"


def found(texts: pa.Array, patterns: Sequence[str]) -> Array:
    """Whether any of the user's patterns is found in each text."""
    if not patterns or not len(texts):
        return np.zeros(len(texts), bool)
    return pc.match_substring_regex(texts, _any_of(f"(?:{each})" for each in patterns)).to_numpy(zero_copy_only=False)


def has_hint(texts: pa.Array, name: str) -> Array:
    distinct = texts.dictionary_encode()  # only lines that recur are asked about
    return _hint(name).first_found(distinct.dictionary)[distinct.indices.to_numpy()] != NOT_FOUND


def known_kinds(texts: pa.Array) -> tuple[Array, Array]:
    """Each line's index in `KINDS` or `NONE`, and whether it is a lone label, which a heading could be too."""
    names, matches = list(word_lists()["known"]), _known().first_found(texts)
    kinds = np.array([KINDS.index("navigation" if name == "label" else name) for name in names], np.int8)
    return np.where(matches == NOT_FOUND, NONE, kinds[matches]), matches == names.index("label")


@functools.cache
def _known() -> LinePatterns:
    return LinePatterns([_whole(patterns) for patterns in word_lists()["known"].values()])


@functools.cache
def _hint(name: str) -> PatternSet:
    return PatternSet([_any_of(word_lists()["hints"][name])])
