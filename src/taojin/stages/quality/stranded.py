"""Scrambled English, by determiners that lack their noun: "the of", "their is".

`order_gain` cannot tell it from tables and jargon, whose word pairs the n-gram model has not seen either.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from taojin.text.compiled import Array, inline, kernel
from taojin.text.ngram.symbols import Symbols, words_and_marks

DOUBT = 10  # added to the count of determiners, so that a slip of the pen weighs little


def stranded_share(texts: Symbols, wanted: Array) -> Array:
    """The share of determiners that are followed by a function word, comma or full stop. NaN where not `wanted`."""
    return _shares(texts.values, texts.offsets, wanted, *_words())


@cache
def _words() -> tuple[Array, Array]:
    lines = Path(__file__).with_name("determiners.txt").read_text(encoding="utf-8").splitlines()
    determiners, others = words_and_marks(pa.array([line for line in lines if not line.startswith("#")]), 1000).split()
    return determiners, np.concatenate([determiners, others])


@kernel
def _shares(values: Array, offsets: Array, wanted: Array, determiners: Array, misfits: Array) -> Array:
    shares = np.full(len(wanted), np.nan)
    for text in range(len(wanted)):
        if wanted[text]:
            seen, stranded = 0, 0
            for at in range(offsets[text], offsets[text + 1] - 1):
                if _is_among(values[at], determiners):
                    seen, stranded = seen + 1, stranded + _is_among(values[at + 1], misfits)
            shares[text] = stranded / (seen + DOUBT)
    return shares


@inline
def _is_among(symbol: int, symbols: Array) -> bool:
    found = False
    for i in range(len(symbols)):  # by index, which the compiler vectorises
        found |= symbols[i] == symbol
    return found
