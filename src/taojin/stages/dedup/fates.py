"""What becomes of each document, in a few bytes each."""

import numpy as np
import pyarrow as pa

from taojin.stages.dedup.corpus import Ids
from taojin.stages.dedup.near import Neighbours
from taojin.stages.dedup.params import DedupParams
from taojin.stages.verdicts import Verdicts
from taojin.text.compiled import Array

STAYS, EXACT, NEAR, SEMANTIC = range(4)


class Fates:
    def __init__(self, first: Array, found: Neighbours, threshold: float | None) -> None:
        """`first` is each document's first exact copy, and `found` holds the neighbours of those."""
        self._first, self.capped = first, found.capped
        # An exact copy shares the fate of its first, so that it too points at the document that finally stays.
        self.nearest, self.similarity = found.nearest[first], found.similarity[first]
        self.kind = np.where(self.similarity >= (threshold or np.inf), np.int8(NEAR), np.int8(STAYS))
        exact = (first != np.arange(len(first))) & (self.kind == STAYS)
        self.kind[exact], self.nearest[exact], self.similarity[exact] = EXACT, first[exact], 1

    def drop_paraphrases(self, documents: Array, survivors: Array, cosines: Array) -> None:
        self.kind[documents], self.nearest[documents], self.similarity[documents] = SEMANTIC, survivors, cosines
        follows = self.kind[self._first] == SEMANTIC
        for values in (self.kind, self.nearest, self.similarity):
            values[follows] = values[self._first[follows]]

    def cluster_sizes(self) -> Array:
        return np.bincount(self.nearest[self.kind != STAYS], minlength=len(self.kind)).astype(np.int32) + 1

    def table(self, rows: slice, params: DedupParams, ids: Ids, runs: pa.Array, cluster_sizes: Array) -> pa.Table:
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
            cluster_size=pa.array(cluster_sizes[rows], pa.int64(), mask=kind != STAYS),
            comparisons_capped=self.capped[rows],
            _nearest=ids.of(nearest),
            _nearest_run=runs,
        )
