"""Seeded samples of the input and of the corpus, from the same few shards."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.shards import counted, spread
from taojin.store.documents import joined
from taojin.store.parquet import column, read_table
from taojin.store.run import Run
from taojin.store.shard import Shard, kept
from taojin.text.compiled import Array
from taojin.text.hashes import hash_strings
from taojin.text.ngram.symbols import Symbols, words_and_marks

_TOKENS_PER_DOCUMENT = 500  # so that a few books cannot fill a sample
_BATCH = 256


class Drawn(NamedTuple):
    """The documents of the chosen shards, and a random order in which to take them."""

    texts: pa.Array
    order: Array

    def first(self, count: int) -> pa.Array:
        return self.texts.take(self.order[:count])

    def tokens(self, enough: int) -> Symbols:
        """At least that many, if there are."""
        parts: list[Array] = []
        for start in range(0, len(self.order), _BATCH):
            batch = words_and_marks(self.texts.take(self.order[start : start + _BATCH]), _TOKENS_PER_DOCUMENT)
            parts += batch.split()
            if (enough := enough - len(batch.values)) <= 0:
                break
        return Symbols.of(parts)


def shuffle_keys(names: pa.Array, seed: int) -> Array:
    """A name has the same key in every corpus, so two samples differ only where their corpora do."""
    return hash_strings(pc.binary_join_element_wise(names.cast(pa.string()), f"{seed} shuffled", " "))


def between(texts: Symbols, start: int, stop: int) -> Symbols:
    """The symbols at those positions, in their texts.

    >>> between(Symbols(np.arange(9), np.array([0, 4, 8, 9])), 2, 6).split()
    [array([2, 3]), array([4, 5])]
    """
    return Symbols(texts.values[start:stop], np.unique(np.clip(texts.offsets, start, stop)) - start)


def chosen_shards(run: Run, most: int | None) -> list[Shard]:
    """At least one keeps something, if any of those counted does."""
    version = run.version(run.stages[-1])
    chosen = spread(version, most)
    keeping = (own for own in (*chosen, *counted(version)) if kept(own.verdicts(version.stage)).any())
    first = next(keeping, chosen[0])
    return chosen if first in chosen else [*chosen, first]


def draw_input(shards: list[Shard], seed: int) -> Drawn:
    tables = (Shard(shard.folder, shard.index, ["ingest"]).documents() for shard in shards)
    return _drawn([(column(table, "id"), joined(table)) for table in tables], seed)


def draw_corpus(shards: list[Shard], seed: int) -> Drawn:
    """From the exported files, which are quicker to read than every stage's edits are to apply."""
    paths = (shard.folder.corpus / shard.folder.part(shard.index) for shard in shards)
    tables = (read_table(path, ("id", "text").__contains__) for path in paths)
    return _drawn([(column(table, "id"), column(table, "text")) for table in tables], seed)


def _drawn(parts: list[tuple[pa.Array, pa.Array]], seed: int) -> Drawn:
    keys = np.concatenate([shuffle_keys(ids, seed) for ids, _ in parts])
    texts = pa.concat_arrays([texts.cast(pa.large_string()) for _, texts in parts])
    return Drawn(texts, np.argsort(keys, kind="stable"))
