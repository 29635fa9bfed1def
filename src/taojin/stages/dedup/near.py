"""Find near copies across shards. Band keys and n-grams pass through files, so memory holds only a few numbers each."""

from functools import partial
from typing import NamedTuple

import numpy as np

from taojin.stages.base import Job
from taojin.stages.dedup import minhash
from taojin.stages.dedup.grams import gram_sets
from taojin.stages.dedup.params import NearParams
from taojin.stages.dedup.selection import select, shared_buckets
from taojin.store.parquet import column
from taojin.store.shard import Shard
from taojin.text.compiled import Array


class Neighbours(NamedTuple):
    """Per document of the corpus, as `select` returns them."""

    nearest: Array
    similarity: Array
    capped: Array

    @classmethod
    def none(cls, count: int) -> "Neighbours":
        return cls(np.full(count, -1), np.full(count, np.nan), np.zeros(count, bool))


def find_neighbours(
    job: Job, shards: list[Shard], starts: Array, eligible: Array, tokens: Array, params: NearParams, threshold: float
) -> Neighbours:
    """Documents are numbered through the corpus, and shard `i` begins at `starts[i]`."""
    found = Neighbours.none(len(tokens))
    job.folder.work.mkdir(parents=True, exist_ok=True)
    candidates, buckets = _candidates(job, shards, eligible, params.permutations, threshold)
    if len(candidates):
        grams, offsets = _grams(job, shards, starts, candidates, params.gram_tokens)
        order = np.argsort(-tokens[candidates], kind="stable")
        nearest, best, found.capped[candidates] = select(
            order, buckets, int(buckets.max()) + 1, grams, offsets, threshold, params.max_comparisons
        )
        compared = candidates[nearest >= 0]
        found.nearest[compared], found.similarity[compared] = candidates[nearest[nearest >= 0]], best[nearest >= 0]
    return found


def _candidates(
    job: Job, shards: list[Shard], eligible: Array, permutations: int, threshold: float
) -> tuple[Array, Array]:
    """The documents that share a band with another, and their bucket in each band."""
    bands, rows = minhash.banding(threshold, permutations).tolist()
    files = [job.folder.work / f"band-{band}" for band in range(bands)]
    for keys in job.pool.map(partial(_band_keys, permutations, bands, rows), shards, "dedup: bands", len(shards)):
        for path, band in zip(files, keys, strict=True):
            with path.open("ab") as file:
                file.write(band.tobytes())
    documents = np.flatnonzero(eligible)
    shared = [shared_buckets(np.fromfile(path, np.uint64)[documents]) for path in files]
    is_candidate = np.zeros(len(documents), bool)
    for members, _ in shared:
        is_candidate[members] = True
    place = np.cumsum(is_candidate) - 1
    buckets, used = np.full((is_candidate.sum(), bands), -1, np.int32), 0
    for band, (members, numbers) in enumerate(shared):
        buckets[place[members], band] = used + numbers
        used += numbers.max(initial=-1) + 1
    return documents[is_candidate], buckets


def _band_keys(permutations: int, bands: int, rows: int, shard: Shard) -> Array:
    stored = column(shard.measured("dedup", "_minhash"), "_minhash")
    signatures = np.frombuffer(stored.buffers()[1] or b"", np.uint16, len(stored) * permutations)
    return minhash.band_keys(signatures.reshape(-1, permutations).copy(), bands, rows)


def _grams(job: Job, shards: list[Shard], starts: Array, candidates: Array, size: int) -> tuple[Array, Array]:
    by_shard = np.split(candidates, np.searchsorted(candidates, starts[1:-1]))
    tasks = [(shard, members - start) for shard, members, start in zip(shards, by_shard, starts, strict=False)]
    tasks = [task for task in tasks if len(task[1])]
    path, sizes = job.folder.work / "grams", []
    with path.open("wb") as file:
        for hashes, offsets in job.pool.map(partial(_gram_sets, size), tasks, "dedup: verify", len(tasks)):
            file.write(hashes.data)
            sizes.append(np.diff(offsets))
    return np.asarray(np.memmap(path, np.uint64, "r")), np.append(0, np.cumsum(np.concatenate(sizes)))


def _gram_sets(size: int, task: tuple[Shard, Array]) -> tuple[Array, Array]:
    shard, rows = task
    documents = Shard(shard.folder, shard.index, shard.stages).documents()  # a copy, which forgets the text again
    return gram_sets(documents.select(["segments", "roles"]).take(rows), size)
