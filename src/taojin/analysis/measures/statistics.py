"""The measures that are cheap enough for every run. Each is None where there is too little text for it."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.measures.sampling import between
from taojin.text.compiled import Array
from taojin.text.ngram.symbols import Symbols
from taojin.text.ngram.training import train
from taojin.text.utf8 import buffers

_ORDER = 3
_FEWEST_TOKENS = 500
_BASE = np.uint64(0x9E3779B97F4A7C15)
_NOISE = "|".join(
    (
        r"</(?:[a-z]+|h[1-6])>|<(?:br|p|div|span|img|hr)(?: [^<>]*)?/?>",
        r"&(?:[a-z]{2,6}|#[0-9]+|#x[0-9a-fA-F]+);|\\u[0-9a-fA-F]{4}",
        r"[\x00-\x08\x0e-\x1f\x7f-\x9f\x{200b}\x{feff}\x{fffd}\x{e000}-\x{f8ff}]",
        r"锟斤拷|â€|[ÂÃ][\xa0-\xbf]|[ä-é][\xa0-\xbf]{2}",
    )
)


def perplexity(tokens: Symbols) -> float | None:
    size = len(tokens.values)
    if size < _FEWEST_TOKENS:
        return None
    # Scored on the front, where the samples before and after have most documents in common.
    model = train(between(tokens, size // 2, size), _ORDER)
    return float(2 ** model.bits_per_symbol(between(tokens, 0, size // 2)))


def entropy(tokens: Symbols) -> float | None:
    shares = np.unique(tokens.values, return_counts=True)[1] / len(tokens.values)
    return float(np.sum(shares * np.log2(1 / shares))) if len(shares) else None


def distinct(tokens: Symbols, size: int) -> float | None:
    """The share of n-grams that are the first of their kind. None spans two documents."""
    left = np.repeat(tokens.offsets[1:], tokens.lengths) - np.arange(len(tokens.values))
    grams = np.zeros(max(len(left) - size + 1, 0), np.uint64)
    for shift in range(size):
        grams = grams * _BASE + tokens.values[shift : shift + len(grams)]
    grams = np.sort(grams[left[: len(grams)] >= size])
    return float(1 - (grams[1:] == grams[:-1]).sum() / len(grams)) if len(grams) else None


def exact_copy_rate(texts: pa.Array) -> float | None:
    data, offsets = buffers(texts)
    seen = {hash(data[start:stop].tobytes()) for start, stop in pairwise(offsets)}
    return 1 - len(seen) / len(texts) if len(texts) else None


def noise_rate(texts: pa.Array) -> float | None:
    """By a fixed pattern, so that no setting of the cleaning changes what counts as noise."""
    return pc.mean(pc.match_substring_regex(texts, _NOISE)).as_py()


def median(values: Array) -> float | None:
    return float(np.median(values)) if len(values) else None
