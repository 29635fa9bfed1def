"""Keys for documents in a crowd, whose template fills their signatures.

They are signed again without the n-grams that the crowd has in common. What else two of them share is then a large
part of what is signed, and one equal value makes them candidates.
"""

import uuid
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from taojin.engine.spill import blocks
from taojin.paths import replacing
from taojin.stages.dedup import minhash
from taojin.stages.dedup.corpus import Corpus, Part
from taojin.stages.dedup.grams import gram_blocks
from taojin.stages.dedup.grouping import Keys
from taojin.stages.dedup.params import NearParams
from taojin.store import files
from taojin.text.compiled import Array

_HEADROOM = 16  # at most one slot in this many can be common, so a rare n-gram is seldom taken for a common one


def rare_keys(corpus: Corpus, crowd: Array, tokens: Array, near: NearParams) -> Keys:
    """N-grams are counted by slot, and are common where a slot has more than `max_comparisons`."""
    total = int(tokens.sum(where=crowd, dtype=np.int64))
    slots = 1 << min(_HEADROOM * total // near.max_comparisons, total).bit_length()
    counts, path = corpus.job.filled(slots, np.int64), corpus.job.folder.work / f"rare-{uuid.uuid4().hex}"
    for _, found in corpus.map(partial(_slots, near.gram_tokens, slots), crowd, "dedup: templates"):
        np.add.at(counts, found, 1)
    with replacing(path) as partial_path, partial_path.open("wb") as file:
        file.writelines((counts[some] <= near.max_comparisons).data for some in blocks(slots))
    return Keys(near.permutations, partial(_keys, near, path))


def _slots(size: int, slots: int, part: Part) -> Array:
    return np.concatenate([_slot_of(grams.hashes, slots) for grams in gram_blocks(part.documents(), size)])


@lru_cache(maxsize=1)
def _rare_slots(path: Path) -> Array:
    return np.frombuffer(files.mapped(path), bool)


def _keys(near: NearParams, path: Path, part: Part) -> Array:
    is_rare, permutations, signatures = _rare_slots(path), minhash.permutations(near.permutations, near.seed), []
    for hashes, offsets, _, _ in gram_blocks(part.documents(), near.gram_tokens):
        rare = np.flatnonzero(is_rare[_slot_of(hashes, len(is_rare))])
        signatures.append(minhash.signatures(hashes[rare], np.searchsorted(rare, offsets), permutations))
    return minhash.band_keys(np.concatenate(signatures), near.permutations, 1)


def _slot_of(hashes: Array, slots: int) -> Array:
    return hashes.view(np.int64) & slots - 1
