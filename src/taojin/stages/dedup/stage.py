from typing import ClassVar

import numpy as np
import pyarrow as pa

from taojin.stages.base import CorpusStage, Job
from taojin.stages.dedup import minhash
from taojin.stages.dedup.grams import grams_of
from taojin.stages.dedup.near import Neighbours, find_neighbours
from taojin.stages.dedup.params import DedupParams
from taojin.stages.dedup.selection import first_copies
from taojin.stages.section import Limit
from taojin.stages.verdicts import Verdicts
from taojin.store.parquet import column
from taojin.store.shard import Shard
from taojin.text.compiled import Array


class Dedup(CorpusStage[DedupParams]):
    name = "dedup"
    libraries = ("datasketch", "opencc", "regex")
    reasons: ClassVar = {
        "exact_duplicate": "The same tokens as a document that stays.",
        "near_duplicate": "At least as similar as the threshold to a document that stays.",
    }

    def limits(self) -> list[Limit]:
        """The threshold as a limit, to be drawn."""
        threshold = self.params.near.threshold
        return [] if threshold is None else [Limit("max_similarity", threshold, "Similarity to the nearest candidate.")]

    def measure(self, documents: pa.Table) -> pa.Table:
        near = self.params.near
        grams = grams_of(documents, near.gram_tokens)
        signatures = minhash.signatures(grams.hashes, grams.offsets, minhash.permutations(near.permutations, near.seed))
        # Half of each value is enough to tell bands apart, and signatures are most of what this stage stores.
        halves = pa.py_buffer(signatures.astype(np.uint16).ravel())
        stored = pa.Array.from_buffers(pa.binary(2 * near.permutations), len(documents), [None, halves])
        exact = {"_exact_low": grams.exact[:, 0], "_exact_high": grams.exact[:, 1]}
        return pa.table({"_tokens": grams.tokens, **exact, "_minhash": stored})

    def decide_all(self, job: Job, shards: list[Shard]) -> list[pa.Table]:
        parts = [shard.measured(self.name, "row", "_tokens", "_exact_low", "_exact_high") for shard in shards]
        starts = np.cumsum([0, *map(len, parts)])
        measured = pa.concat_tables(parts)
        tokens, everyone = measured["_tokens"].to_numpy(), np.arange(len(measured))
        first = first_copies(np.column_stack([measured[name].to_numpy() for name in ("_exact_low", "_exact_high")]))

        found, threshold = Neighbours.none(len(tokens)), self.params.near.threshold
        if threshold is not None:
            eligible = (first == everyone) & (tokens > 0)
            found = find_neighbours(job, shards, starts, eligible, tokens, self.params.near, threshold)
        # An exact copy shares the fate of its first, so that it too points at the document that finally stays.
        is_near = found.similarity[first] >= (threshold or np.inf)
        is_exact = (first != everyone) & ~is_near
        nearest = np.where(is_exact, first, found.nearest[first])
        similarity = np.where(is_exact, 1.0, found.similarity[first])
        stays = ~(is_near | is_exact)
        cluster_size = np.bincount(np.where(stays, everyone, nearest), minlength=len(everyone))

        verdicts = Verdicts(len(everyone)).drop(is_exact, "exact_duplicate", 1.0, 1.0)
        ids = pa.concat_arrays([_ids(shard, part) for shard, part in zip(shards, parts, strict=True)])
        table = verdicts.drop(is_near, "near_duplicate", similarity, threshold or 1.0).table(
            duplicate_of=_take(ids, nearest, ~stays),
            similarity=pa.array(similarity, mask=np.isnan(similarity)),
            cluster_size=pa.array(cluster_size, mask=~stays),
            comparisons_capped=found.capped,
            _nearest=_take(ids, nearest, nearest >= 0),
        )
        return [table.slice(start, len(part)) for start, part in zip(starts, parts, strict=False)]


def _ids(shard: Shard, measured: pa.Table) -> pa.Array:
    return column(shard.verdicts("ingest"), "id").take(column(measured, "row")).cast(pa.large_string())


def _take(ids: pa.Array, positions: Array, where: Array) -> pa.Array:
    return ids.take(pa.array(positions, mask=~where)).cast(pa.string())
