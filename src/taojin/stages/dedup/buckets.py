"""The buckets that each document is in, on disk."""

from typing import NamedTuple

import numpy as np

from taojin.engine.spill import to_offsets
from taojin.stages.dedup.grouping import Groups
from taojin.stages.job import Job
from taojin.text.compiled import Array


class Buckets(NamedTuple):
    offsets: Array
    places: Array
    """Document `i` is in the buckets that start at `places[offsets[i]:offsets[i + 1]]` of `slots`."""
    slots: Array
    """Zeros: for each bucket, room for a count and for that many members."""


class BucketWriter:
    def __init__(self, job: Job, documents: int) -> None:
        self._job, self._members, self._slots = job, job.growing(np.int64), 0
        self._added: list[tuple[int, int, int]] = []
        self._counts = job.filled(documents + 2, np.int64)
        self.is_candidate = job.filled(documents, bool)

    def add(self, band: int, groups: Groups) -> None:
        starts, first = self._slots + np.append(0, np.cumsum(groups.sizes + 1)), self._members.size // 2
        self._members.append(np.column_stack([groups.members, groups.per_member(starts[:-1])]))
        self._added.append((band, first, first + len(groups.members)))
        self._counts[2:][groups.members] += 1
        self.is_candidate[groups.members] = True
        self._slots = int(starts[-1])

    def finish(self) -> Buckets:
        """A document's buckets are in the order of their bands, however the memory budget cut up the keys."""
        stored, offsets = self._members.finish().reshape(-1, 2), to_offsets(self._counts)
        # Each document's start moves on as its places are filled, and ends up as the start of the next.
        places, free = self._job.filled(len(stored), np.int64), offsets[1:]
        for _, start, stop in sorted(self._added):
            members, starts = stored[start:stop].T
            places[free[members]] = starts
            free[members] += 1
        return Buckets(offsets[:-1], places, self._job.filled(self._slots, np.int32))
