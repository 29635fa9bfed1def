from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa

from taojin.stages.base import CorpusStage, Job
from taojin.stages.dedup import embeddings, minhash, simhash
from taojin.stages.dedup.bands import Banding, Keys
from taojin.stages.dedup.corpus import Corpus, Ids
from taojin.stages.dedup.earlier import EarlierRun
from taojin.stages.dedup.fates import NEAR, STAYS, Fates
from taojin.stages.dedup.grams import Grams, distinct, gram_blocks
from taojin.stages.dedup.index import write_index
from taojin.stages.dedup.near import find_neighbours
from taojin.stages.dedup.params import DedupParams
from taojin.stages.dedup.passages import Cuts
from taojin.stages.dedup.precedence import precedence
from taojin.stages.dedup.selection import first_copies
from taojin.stages.dedup.semantic import find_paraphrases
from taojin.stages.section import Limit
from taojin.store.parquet import columns_of
from taojin.store.shard import Shard
from taojin.text.compiled import Array


class Dedup(CorpusStage[DedupParams]):
    name = "dedup"
    libraries = ("datasketch", "opencc", "regex")
    detectors = ("content",)
    reasons: ClassVar = {
        "exact_duplicate": "The same as a document that stays, once folded.",
        "near_duplicate": "At least as similar as the threshold to a document that stays.",
        "semantic_duplicate": "As close in meaning as the threshold to a document that stays.",
    }

    def files(self) -> dict[str, Path]:
        runs = {f"against/{name}": EarlierRun(name, self.params).folder for name in self.params.against}
        model = embeddings.model_files(self.params.semantic) if self.params.semantic.enabled else {}
        return {name: folder.manifest("export") for name, folder in runs.items()} | model

    def extras(self) -> dict[str, str]:
        return embeddings.library_versions() if self.params.semantic.enabled else {}

    def limits(self) -> list[Limit]:
        """The threshold as a limit, to be drawn."""
        threshold = self.params.near.threshold
        return [] if threshold is None else [Limit("max_similarity", threshold, "Similarity to the nearest candidate.")]

    def measure(self, documents: pa.Table) -> pa.Table:
        near = self.params.near
        blocks = gram_blocks(documents, near.gram_tokens, self.params.exact.fold)
        measured = [(grams.tokens, grams.exact, self._sign(grams)) for grams in blocks]
        tokens, exact, signatures = map(np.concatenate, zip(*measured, strict=True))
        columns = {"_tokens": tokens, "_exact_low": exact[:, 0], "_exact_high": exact[:, 1]}
        if near.method == "simhash":
            return pa.table({**columns, "_simhash": signatures})
        halves = pa.py_buffer(signatures.ravel())
        stored = pa.Array.from_buffers(pa.binary(2 * near.permutations), len(documents), [None, halves])
        return pa.table({**columns, "_minhash": stored})

    def _sign(self, grams: Grams) -> Array:
        near = self.params.near
        if near.method == "simhash":
            return simhash.signatures(*distinct(grams), near.seed)
        signatures = minhash.signatures(grams.hashes, grams.offsets, minhash.permutations(near.permutations, near.seed))
        # Half of each value is enough to tell bands apart, and signatures are most of what this stage stores.
        return signatures.astype(np.uint16)

    def decide_all(self, job: Job, shards: list[Shard]) -> Iterator[pa.Table]:
        """One table at a time, because with cuts they hold text."""
        params, batch = self.params, Corpus.of(shards)
        job.folder.work.mkdir(parents=True, exist_ok=True)
        keys = Keys(job, Banding.of(params.near), batch)
        write_index(job.folder.dedup_index, batch, keys, params)
        earlier = [Corpus(EarlierRun(name, params).resembling(job, batch, keys)) for name in params.against]
        for run in earlier:
            keys.extend(run)
        corpus = Corpus(part for run in (batch, *earlier) for part in run.parts)

        tokens = corpus.measured("_tokens", np.int32)
        order = precedence(batch, tokens, params)
        fates = self._find_copies(job, corpus, len(batch), keys, order, tokens)
        order = order[order < len(batch)]
        if params.semantic.enabled:
            # Near copies were dropped in favour of these, so dropping one would make a chain.
            anchored = np.bincount(fates.nearest[fates.kind == NEAR], minlength=len(corpus)) > 0
            staying = order[((fates.kind == STAYS) & (tokens > 0))[order]]
            fates.drop_paraphrases(*find_paraphrases(job, batch, staying, anchored, params.semantic))
        staying = order[fates.kind[order] == STAYS]
        cuts = Cuts(job, batch, staying, tokens, params.passages) if params.passages.enabled else None

        ids, cluster_sizes = Ids(corpus, fates.nearest[: len(batch)]), fates.cluster_sizes()
        names, ends = pa.array([None, *params.against], pa.string()), np.cumsum([len(batch), *map(len, earlier)])
        for part, rows in zip(batch.parts, batch.ranges(), strict=True):
            runs = names.take(np.searchsorted(ends, fates.nearest[rows], "right"))
            table = fates.table(rows, params, ids, runs, cluster_sizes)
            yield pa.table(columns_of(table) | columns_of(cuts.columns(part, rows))) if cuts else table

    def _find_copies(self, job: Job, corpus: Corpus, own: int, keys: Keys, order: Array, tokens: Array) -> Fates:
        first = first_copies(corpus.measured("_exact_low", np.uint64), corpus.measured("_exact_high", np.uint64), order)
        eligible = (first == np.arange(len(corpus))) & (tokens > 0)
        found = find_neighbours(job, corpus, own, keys, order, eligible, self.params.near)
        return Fates(first, found, self.params.near.threshold)
