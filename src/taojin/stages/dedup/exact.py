"""Exact copies: documents with the same two hashes."""

import numpy as np

from taojin.engine.spill import blocks
from taojin.stages.dedup.corpus import Corpus, Part
from taojin.stages.dedup.grouping import Entries, Keys, shared_keys
from taojin.text.compiled import Array


def _low_hashes(part: Part) -> Array:
    return part.measured("_exact_low").to_numpy()[np.newaxis]


EXACT_KEYS = Keys(1, _low_hashes)


def first_copies(corpus: Corpus, order: Array, entries: Entries) -> Array:
    """For each document, the first one in `order` that it is a copy of, which may be itself."""
    first, turn = (corpus.job.filled(len(corpus), np.int32) for _ in range(2))
    for some in blocks(len(corpus)):
        first[some] = turn[order[some]] = np.arange(some.start, some.stop)
    high = corpus.measured("_exact_high", np.uint64)
    for _, groups in shared_keys(corpus, EXACT_KEYS, "dedup: exact copies", entries=entries):
        bucket = groups.per_member(np.arange(len(groups.sizes)))
        members = groups.members[np.lexsort((turn[groups.members], high[groups.members], bucket))]
        starts = np.append(True, (np.diff(bucket) != 0) | (np.diff(high[members]) != 0))
        first[members] = members[starts][np.cumsum(starts) - 1]
    return first
