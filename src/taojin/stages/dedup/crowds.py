"""Keys for documents in a crowd, whose template fills their signatures.

They are signed again without the n-grams that the crowd has in common. What else two of them share is then a large
part of what is signed, and one equal value makes them candidates.
"""

from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import numpy as np

from taojin.stages.base import Job
from taojin.stages.dedup import minhash
from taojin.stages.dedup.bands import Banding, Keys
from taojin.stages.dedup.corpus import Corpus, Part, mapped
from taojin.stages.dedup.grams import gram_blocks
from taojin.stages.dedup.params import NearParams
from taojin.text.compiled import Array

_HEADROOM = 16  # at most one slot in this many can be common, so a rare n-gram is seldom taken for a common one


def rare_keys(job: Job, crowd: Corpus, near: NearParams) -> Keys:
    """N-grams are counted by slot, and are common where a slot has more than `max_comparisons`."""
    tokens = int(crowd.measured("_tokens", np.int32).sum())
    slots = 1 << min(_HEADROOM * tokens // near.max_comparisons, tokens).bit_length()
    counts, task = np.zeros(slots, np.int64), partial(_slots, near.gram_tokens, slots)
    for found in job.pool.map(task, crowd.parts, "dedup: templates", len(crowd.parts)):
        np.add.at(counts, found, 1)
    path = Path(mkdtemp(dir=job.folder.work), "rare")
    (counts <= near.max_comparisons).tofile(path)
    return Keys(job, Banding("minhash", near.permutations, 1), crowd, partial(_keys, near, path))


def _slots(size: int, slots: int, part: Part) -> Array:
    return np.concatenate([_slot_of(grams.hashes, slots) for grams in gram_blocks(part.documents(), size)])


def _keys(near: NearParams, path: Path, part: Part) -> Array:
    is_rare, permutations, signatures = mapped(path, bool), minhash.permutations(near.permutations, near.seed), []
    for hashes, offsets, _, _ in gram_blocks(part.documents(), near.gram_tokens):
        rare = np.flatnonzero(is_rare[_slot_of(hashes, len(is_rare))])
        signatures.append(minhash.signatures(hashes[rare], np.searchsorted(rare, offsets), permutations))
    return minhash.band_keys(np.concatenate(signatures), near.permutations, 1)


def _slot_of(hashes: Array, slots: int) -> Array:
    return hashes.view(np.int64) & slots - 1
