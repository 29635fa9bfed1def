"""Find near copies across shards. Keys, buckets and n-grams pass through files, so memory holds a few numbers each."""

from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import numpy as np

from taojin.stages.base import Job
from taojin.stages.dedup import simhash
from taojin.stages.dedup.bands import Keys
from taojin.stages.dedup.buckets import Buckets, BucketWriter, Groups
from taojin.stages.dedup.corpus import Corpus, Part, append, mapped, offsets_of
from taojin.stages.dedup.crowds import rare_keys
from taojin.stages.dedup.grams import distinct, gram_blocks
from taojin.stages.dedup.params import NearParams
from taojin.stages.dedup.selection import Sets, select
from taojin.stages.dedup.sketches import sketch
from taojin.text.compiled import Array


class Neighbours(NamedTuple):
    """Per document of the corpus, as `select` returns them."""

    nearest: Array
    similarity: Array
    capped: Array

    @classmethod
    def none(cls, count: int) -> "Neighbours":
        return cls(np.full(count, -1, np.int32), np.full(count, np.nan), np.zeros(count, bool))


def find_neighbours(
    job: Job, corpus: Corpus, own: int, keys: Keys, order: Array, eligible: Array, near: NearParams
) -> Neighbours:
    """The documents numbered from `own` on belong to earlier runs."""
    if near.threshold is None:
        return Neighbours.none(len(corpus))
    candidates, buckets = _candidates(job, corpus, keys, eligible, near)
    found = Neighbours.none(len(corpus))
    if len(candidates):
        nearest, best, found.capped[candidates] = select(
            np.searchsorted(candidates, order[np.isin(order, candidates, kind="table")]),
            int(np.searchsorted(candidates, own)),
            buckets,
            _sets(job, corpus.only(candidates), near),
            near.threshold,
            near.max_hamming_bits,
            min(near.max_comparisons, len(candidates)),
        )
        compared = candidates[nearest >= 0]
        found.nearest[compared], found.similarity[compared] = candidates[nearest[nearest >= 0]], best[nearest >= 0]
    return found


def _candidates(job: Job, corpus: Corpus, keys: Keys, eligible: Array, near: NearParams) -> tuple[Array, Buckets]:
    writer, in_a_crowd = BucketWriter(job.folder.work, len(corpus)), np.zeros(len(corpus), bool)
    simhashes = corpus.measured("_simhash", np.uint64) if near.method == "simhash" else None
    for band in keys:
        groups = Groups.by_key(band, eligible)
        if simhashes is not None:
            close = simhash.have_neighbours(simhashes[groups.members], groups.sizes, near.max_hamming_bits)
            groups = groups.among(close)
        writer.add(groups)
        in_a_crowd[groups.members[groups.per_member(groups.sizes > near.max_comparisons)]] = True
    if near.method == "minhash" and in_a_crowd.any():
        crowd = np.flatnonzero(in_a_crowd)
        for band in rare_keys(job, corpus.only(crowd), near):
            groups = Groups.by_key(band, eligible[crowd])
            members, sizes = groups.among(groups.per_member(groups.sizes <= near.max_comparisons))
            writer.add(Groups(crowd[members], sizes))
    return writer.finish()


def _sets(job: Job, candidates: Corpus, near: NearParams) -> Sets:
    folder, sizes = Path(mkdtemp(dir=job.folder.work)), []
    task = partial(_sets_of, near.gram_tokens)
    for arrays in chain.from_iterable(job.pool.map(task, candidates.parts, "dedup: verify", len(candidates.parts))):
        append(folder / "grams", arrays[0])
        append(folder / "sketches", arrays[2])
        sizes.append((np.diff(arrays[1]), np.diff(arrays[3])))
    gram_offsets, sketch_offsets = (offsets_of(list(column)) for column in zip(*sizes, strict=True))
    simhashes = np.zeros(len(candidates), np.uint64)
    if near.method == "simhash":
        simhashes = candidates.measured("_simhash", np.uint64)
    grams, sketches = (mapped(folder / name, np.uint64) for name in ("grams", "sketches"))
    return Sets(grams, gram_offsets, sketches, sketch_offsets, simhashes)


def _sets_of(size: int, part: Part) -> list[tuple[Array, Array, Array, Array]]:
    return [(*sets, *sketch(*sets)) for sets in map(distinct, gram_blocks(part.documents(), size))]
