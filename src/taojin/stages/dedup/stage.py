from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa

from taojin.stages.base import CorpusStage
from taojin.stages.dedup import embeddings, minhash, simhash
from taojin.stages.dedup.bands import Banding
from taojin.stages.dedup.corpus import Corpus, Ids
from taojin.stages.dedup.earlier import EarlierRun
from taojin.stages.dedup.exact import first_copies
from taojin.stages.dedup.fates import GOES, NEAR, STAYS, Fates
from taojin.stages.dedup.grams import Grams, distinct, gram_blocks
from taojin.stages.dedup.grouping import shared_keys
from taojin.stages.dedup.index import IndexWriter
from taojin.stages.dedup.near import NearCopies
from taojin.stages.dedup.params import DedupParams
from taojin.stages.dedup.passages import Cuts
from taojin.stages.dedup.precedence import precedence
from taojin.stages.dedup.semantic import find_paraphrases
from taojin.stages.job import Job
from taojin.stages.section import Limit
from taojin.store.manifest import Fingerprint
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

    def measuring_key(self, fingerprint: Fingerprint) -> str:
        """Earlier runs and the embedding model only decide."""
        libraries = dict(fingerprint.libraries.items() - self.extras().items())
        return super().measuring_key(fingerprint.model_copy(update={"files": {}, "libraries": libraries}))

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
        params, batch = self.params, Corpus.of(job, shards)
        earlier = [EarlierRun(name, params).resembling(batch) for name in params.against]
        corpus = Corpus(job, (part for run in (batch, *earlier) for part in run.parts))
        tokens = corpus.measured("_tokens", np.int32)
        order = precedence(batch, tokens, params)
        fates = self._find_copies(batch, corpus, tokens, order)
        order = order[len(corpus) - len(batch) :]
        if params.semantic.enabled:
            # Near copies were dropped in favour of these, so dropping one would make a chain.
            anchored, judged = fates.pointers_at(NEAR) > 0, fates.staying() & (tokens > 0)
            fates.drop_paraphrases(*find_paraphrases(batch, judged, order, anchored, params.semantic))
        cuts = Cuts(batch, fates.staying(), order, tokens, params.passages) if params.passages.enabled else None

        ids, copies = Ids(corpus, fates.pointers_at(STAYS, *GOES)), fates.pointers_at(*GOES)
        names, ends = pa.array([None, *params.against], pa.string()), np.cumsum([len(batch), *map(len, earlier)])
        for part, rows in zip(batch.parts, batch.ranges(), strict=True):
            runs = names.take(np.searchsorted(ends, fates.nearest[rows], "right"))
            table = fates.table(rows, params, ids, runs, copies)
            yield pa.table(columns_of(table) | columns_of(cuts.columns(part, rows))) if cuts else table

    def _find_copies(self, batch: Corpus, corpus: Corpus, tokens: Array, order: Array) -> Fates:
        """The same shuffles give the entries of the batch's index."""
        near, banding = self.params.near, Banding.of(self.params.near)
        index = IndexWriter(batch, banding, self.params)
        first = first_copies(corpus, order, index.exact)
        shared = shared_keys(corpus, banding.keys, "dedup: bands", entries=index.near)
        found = NearCopies(corpus, tokens, first, near).find(shared, banding.keys_per_document, order, len(batch))
        deque(shared, 0)  # without a threshold, nothing has asked for them yet
        index.write(batch.job.folder.dedup_index)
        return Fates(batch.job, first, found, near.threshold)
