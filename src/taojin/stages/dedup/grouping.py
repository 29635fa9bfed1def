"""Dedup's shuffle: which documents share a key."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from taojin.engine.spill import Growing
from taojin.stages.dedup.corpus import Corpus, Numbered, Part
from taojin.stages.shuffle import repeated, shuffle
from taojin.text.compiled import Array

_ROW_BYTES = 14


class Groups(NamedTuple):
    """Some buckets of one band. Each holds more than one document."""

    members: Array
    """Bucket after bucket."""
    sizes: Array

    def among(self, chosen: Array) -> Groups:
        """Only the members that `chosen` marks, if they still have company."""
        bucket = self.per_member(np.arange(len(self.sizes)))
        sizes = np.bincount(bucket[chosen], minlength=len(self.sizes))
        return Groups(self.members[chosen & (sizes > 1)[bucket]], sizes[sizes > 1])

    def per_member(self, values: Array) -> Array:
        return np.repeat(values, self.sizes)


class Keys(NamedTuple):
    bands: int
    of: Callable[[Part], Array]
    """A row for each band, with a key for each document."""


class Entries(NamedTuple):
    """Where the index's entries go: an array per band, for the documents numbered below `documents`."""

    documents: int
    bands: list[Growing]


def number_mask(documents: int) -> np.uint64:
    """An entry is a key with its document's number in these bits."""
    return np.uint64((1 << documents.bit_length()) - 1)


def shared_keys(
    corpus: Corpus, keys: Keys, label: str, chosen: Array | None = None, entries: Entries | None = None
) -> Iterator[tuple[int, Groups]]:
    """Bands and their buckets, of all documents or the `chosen`. Each band's come in the order of their keys."""
    size = keys.bands * _ROW_BYTES
    sources = ((source, size * source.part.size) for source in corpus.where(chosen))
    total = size * (len(corpus) if chosen is None else int(np.count_nonzero(chosen)))
    combine = partial(_group, keys.bands, entries.documents if entries else 0)
    for found in shuffle(corpus.job, label, sources, total, partial(_rows, keys), combine):
        for band, (groups, ascending) in enumerate(found):
            if entries:
                entries.bands[band].append(ascending)
            if len(groups.sizes):
                yield band, groups


def _rows(keys: Keys, source: Numbered) -> pa.Table:
    numbers, bands = np.tile(source.numbers, keys.bands), np.arange(keys.bands, dtype=np.int16)
    return pa.table({"key": keys.of(source.part).ravel(), "number": numbers, "band": bands.repeat(source.part.size)})


def _group(bands: int, indexed: int, rows: pa.Table) -> list[tuple[Groups, Array]]:
    all_keys, all_numbers, band = (rows[name].to_numpy() for name in ("key", "number", "band"))
    found = []
    for own in np.split(np.argsort(band, kind="stable"), np.cumsum(np.bincount(band, minlength=bands))[:-1]):
        keys, numbers = all_keys[own], all_numbers[own]
        members, sizes = repeated(keys)
        count = np.searchsorted(numbers, indexed)
        ascending = np.sort(keys[:count] & ~number_mask(indexed) | numbers[:count].astype(np.uint64))
        found.append((Groups(numbers[members], sizes), ascending))
    return found
