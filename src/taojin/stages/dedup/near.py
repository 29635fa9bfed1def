"""Find near copies across shards: propose candidates, gather their n-grams, and select."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from taojin.engine.spill import to_offsets
from taojin.stages.dedup import simhash
from taojin.stages.dedup.buckets import BucketWriter
from taojin.stages.dedup.corpus import Corpus, Part
from taojin.stages.dedup.crowds import rare_keys
from taojin.stages.dedup.grams import distinct, gram_blocks
from taojin.stages.dedup.grouping import Groups, shared_keys
from taojin.stages.dedup.params import NearParams
from taojin.stages.dedup.selection import Neighbours, Sets, select
from taojin.stages.dedup.sketches import sketch
from taojin.text.compiled import Array


class NearCopies:
    def __init__(self, corpus: Corpus, tokens: Array, first: Array, near: NearParams) -> None:
        self._corpus, self._tokens, self._first, self._near = corpus, tokens, first, near
        is_simhash = near.method == "simhash"
        self._simhashes = corpus.measured("_simhash", np.uint64) if is_simhash else np.zeros(0, np.uint64)

    def find(self, shared: Iterable[tuple[int, Groups]], bands: int, order: Array, own: int) -> Neighbours:
        """`shared` are the buckets of the signatures' bands. Documents numbered from `own` on are earlier runs'."""
        job, size, near = self._corpus.job, len(self._corpus), self._near
        found = Neighbours(job.filled(size, np.int32, -1), job.filled(size, np.float64, np.nan), job.filled(size, bool))
        if near.threshold is None:
            return found
        writer = self._candidates(shared, bands)
        if writer.is_candidate.any():
            limits = near.threshold, near.max_hamming_bits, min(near.max_comparisons, size)
            sets = self._sets(writer.is_candidate)
            select(order, own, writer.finish(), sets, *limits, job.filled(size, np.int32, -1), found)
        return found

    def _candidates(self, shared: Iterable[tuple[int, Groups]], bands: int) -> BucketWriter:
        corpus, near = self._corpus, self._near
        writer, crowd = BucketWriter(corpus.job, len(corpus)), corpus.job.filled(len(corpus), bool)
        for band, groups in shared:
            groups = groups.among((self._first[groups.members] == groups.members) & (self._tokens[groups.members] > 0))
            if near.method == "simhash":
                hashes = self._simhashes[groups.members]
                groups = groups.among(simhash.have_neighbours(hashes, groups.sizes, near.max_hamming_bits))
            writer.add(band, groups)
            crowd[groups.members[groups.per_member(groups.sizes > near.max_comparisons)]] = True
        if near.method == "minhash" and crowd.any():
            for band, groups in shared_keys(
                corpus, rare_keys(corpus, crowd, self._tokens, near), "dedup: crowds", crowd
            ):
                writer.add(bands + band, groups.among(groups.per_member(groups.sizes <= near.max_comparisons)))
        return writer

    def _sets(self, is_candidate: Array) -> Sets:
        job, task = self._corpus.job, partial(_sets_of, self._near.gram_tokens)
        values = [job.growing(np.uint64) for _ in range(2)]
        sizes = [job.filled(len(self._corpus) + 1, np.int64) for _ in range(2)]
        for numbers, made in self._corpus.map(task, is_candidate, "dedup: verify"):
            for own_values, own_sizes, pieces in zip(values, sizes, zip(*made, strict=True), strict=True):
                for words, _ in pieces:
                    own_values.append(words)
                own_sizes[numbers + 1] = np.concatenate([np.diff(offsets) for _, offsets in pieces])
        (grams, sketches), (gram_offsets, sketch_offsets) = [each.finish() for each in values], map(to_offsets, sizes)
        return Sets(grams, gram_offsets, sketches, sketch_offsets, self._simhashes)


def _sets_of(size: int, part: Part) -> list[tuple[tuple[Array, Array], tuple[Array, Array]]]:
    """Block by block, the n-gram sets and their sketches, each as `(words, offsets)`."""
    return [(sets, sketch(*sets)) for sets in map(distinct, gram_blocks(part.documents(), size))]
