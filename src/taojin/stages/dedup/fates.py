"""What becomes of each document, in a few bytes each."""

import numpy as np
import pyarrow as pa

from taojin.engine.spill import blocks
from taojin.stages.dedup.corpus import Ids
from taojin.stages.dedup.params import DedupParams
from taojin.stages.dedup.selection import Neighbours
from taojin.stages.job import Job
from taojin.stages.verdicts import Verdicts
from taojin.text.compiled import Array

STAYS, EXACT, NEAR, SEMANTIC = range(4)
GOES = (EXACT, NEAR, SEMANTIC)


class Fates:
    def __init__(self, job: Job, first: Array, found: Neighbours, threshold: float | None) -> None:
        """`first` is each document's first exact copy, and `found` holds the neighbours of those."""
        self._job, self._first, self._blocks = job, first, blocks(len(first))
        self.nearest, self.similarity, self.capped = found
        self.kind = job.filled(len(first), np.int8, STAYS)
        for some in self._blocks:
            self.kind[some][self.similarity[some] >= (threshold or np.inf)] = NEAR
        for some in self._blocks:
            copies = some.start + np.flatnonzero(first[some] != np.arange(some.start, some.stop))
            self.kind[copies], self.nearest[copies], self.similarity[copies] = EXACT, first[copies], 1
        self._follow(NEAR)

    def drop_paraphrases(self, documents: Array, survivors: Array, cosines: Array) -> None:
        self.kind[documents], self.nearest[documents], self.similarity[documents] = SEMANTIC, survivors, cosines
        self._follow(SEMANTIC)

    def _follow(self, kind: int) -> None:
        """An exact copy shares this fate of its first, so that it too points at the document that finally stays."""
        for some in self._blocks:
            follows = some.start + np.flatnonzero(self.kind[self._first[some]] == kind)
            for values in (self.kind, self.nearest, self.similarity):
                values[follows] = values[self._first[follows]]

    def staying(self) -> Array:
        stays = self._job.filled(len(self.kind), bool)
        return np.equal(self.kind, STAYS, out=stays)

    def pointers_at(self, *kinds: int) -> Array:
        """For each document, how many with one of these fates have it as their nearest."""
        counts = self._job.filled(len(self.kind), np.int32)
        for some in self._blocks:
            np.add.at(counts, self.nearest[some][np.isin(self.kind[some], kinds) & (self.nearest[some] >= 0)], 1)
        return counts

    def table(self, rows: slice, params: DedupParams, ids: Ids, runs: pa.Array, copies: Array) -> pa.Table:
        """The verdicts of one shard. `runs` names the run of each document's nearest, if that is an earlier one."""
        kind, nearest, similarity = self.kind[rows], self.nearest[rows], self.similarity[rows]
        verdicts = Verdicts(len(kind)).drop(kind == EXACT, "exact_duplicate", 1.0, 1.0)
        verdicts.drop(kind == NEAR, "near_duplicate", similarity, params.near.threshold or 1.0)
        verdicts.drop(kind == SEMANTIC, "semantic_duplicate", similarity, params.semantic.threshold)
        gone = pa.array(np.arange(len(kind)), mask=kind == STAYS)
        return verdicts.table(
            duplicate_of=ids.of(nearest).take(gone),
            duplicate_run=runs.take(gone),
            similarity=pa.array(similarity, mask=np.isnan(similarity) | (kind == SEMANTIC)),
            cluster_size=pa.array(copies[rows] + 1, pa.int64(), mask=kind != STAYS),
            comparisons_capped=self.capped[rows],
            _nearest=ids.of(nearest),
            _nearest_run=runs,
        )
