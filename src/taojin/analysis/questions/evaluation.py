"""The text on which proxy models are scored, and the training documents that would give it away."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import batched

import numpy as np
import pyarrow as pa

from taojin.analysis.questions.passages import Reservoir, passages
from taojin.errors import TaojinError
from taojin.stages.dedup.grams import distinct, grams_of
from taojin.stages.reading.texts import read_texts
from taojin.store.parquet import column
from taojin.store.run import Run
from taojin.text.compiled import Array
from taojin.text.hashes import hash_strings

MOST_CHARS = 2_000_000
_HELD_OUT_ONE_IN = 10
_MOST_CANDIDATES = 200_000
_BATCH = 2000
_GRAM = 8  # unrelated texts share few, and a copy with one token in twenty changed still shares over half
_STOCK_GRAMS = 50  # fewer than this may be a stock phrase, unless they are all that a passage has
_FILTER = np.uint64((1 << 25) - 1)


def from_files(paths: list[str]) -> list[str]:
    sample, texts, count = Reservoir(MOST_CHARS, 0), read_texts(paths), 0
    for batch in batched(texts, _BATCH, strict=False):
        sample.add(passages(pa.array(range(count, count := count + len(batch))), pa.array(batch, pa.large_string())))
    if not count:
        raise TaojinError(f"No evaluation text could be read from {', '.join(paths)}.")
    return sample.texts()


def held_out(runs: Sequence[Run]) -> list[str]:
    """A tenth of the texts that every run kept. They must be the same in all, or one run's edits would be favoured."""
    wanted = reduce(np.intersect1d, map(_lowest_hashes, runs))[::_HELD_OUT_ONE_IN]
    if not len(wanted):
        raise TaojinError("These runs have no text in common to hold out. Give evaluation text with --eval FILE.")
    sample = Reservoir(MOST_CHARS, 0)
    for texts in _texts(runs[0]):
        found, rows, _ = np.intersect1d(hash_strings(texts), wanted, return_indices=True)
        wanted = np.setdiff1d(wanted, found, assume_unique=True)
        sample.add(passages(pa.array(found), texts.take(rows)))
    return sample.texts()


def _lowest_hashes(run: Run) -> Array:
    """A random sample of its texts, and the same sample in every run that has them."""
    lowest = np.empty(0, np.uint64)
    for hashes in map(hash_strings, _texts(run)):
        lowest = np.union1d(lowest, hashes)[:_MOST_CANDIDATES]
    return lowest


def _texts(run: Run) -> Iterator[pa.Array]:
    return (column(table, "text") for table in run.tables("corpus", "text"))


class Overlap:
    """Compares folded token n-grams, so spacing, punctuation, case and Traditional forms hide no copy."""

    def __init__(self, evaluation: list[str]) -> None:
        grams, owners, sizes = _grams(pa.array(evaluation, pa.large_string()))
        self._grams, first = np.unique(grams, return_index=True)
        self._owners = owners[first]
        # An n-gram counts for the first passage that has it, which keeps the work linear.
        self._sizes = np.maximum(np.bincount(self._owners, minlength=len(sizes)), np.minimum(sizes, _STOCK_GRAMS))
        self._filter = np.zeros(int(_FILTER) + 1, bool)
        self._filter[self._grams & _FILTER] = True

    def leaks(self, texts: pa.Array) -> Array:
        """Which texts are half evaluation text, or hold half of one of its passages."""
        grams, rows, sizes = _grams(texts)
        likely = np.flatnonzero(self._filter[grams & _FILTER])
        places = np.searchsorted(self._grams, grams[likely]).clip(max=len(self._grams) - 1)
        found = self._grams[places] == grams[likely]
        rows, owners = rows[likely][found], self._owners[places[found]]
        leaks = 2 * np.bincount(rows, minlength=len(texts)) >= np.maximum(sizes, 1)
        pairs, shared = np.unique(rows * len(self._sizes) + owners, return_counts=True)
        rows, owners = np.divmod(pairs, len(self._sizes))
        leaks[rows[2 * shared >= self._sizes[owners]]] = True
        return leaks


def _grams(texts: pa.Array) -> tuple[Array, Array, Array]:
    """Each text's distinct n-grams, whose each is, and how many each text has."""
    each = np.arange(len(texts) + 1, dtype=np.int32)
    columns = {"segments": texts.cast(pa.large_string()), "roles": pa.repeat("text", len(texts))}
    documents = pa.table({name: pa.ListArray.from_arrays(each, values) for name, values in columns.items()})
    grams, offsets = distinct(grams_of(documents, _GRAM))
    return grams, np.repeat(np.arange(len(texts)), np.diff(offsets)), np.diff(offsets)
