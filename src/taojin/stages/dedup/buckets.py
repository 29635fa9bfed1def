"""Which documents share a key. All but a number per document is kept in files."""

from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import numpy as np

from taojin.stages.dedup.bands import entries, number_mask
from taojin.stages.dedup.corpus import append, mapped, offsets_of, zeros_on_disk
from taojin.text.compiled import Array


class Groups(NamedTuple):
    """The buckets of one band that hold more than one document."""

    members: Array
    """Bucket after bucket."""
    sizes: Array

    @classmethod
    def by_key(cls, keys: Array, eligible: Array) -> "Groups":
        packed, mask = entries(keys), number_mask(len(keys))
        as_next = (packed[1:] ^ packed[:-1]) <= mask
        packed = packed[np.append(as_next, False) | np.append(False, as_next)] if len(packed) else packed
        members = (packed & mask).astype(np.int64)
        starts = np.flatnonzero(np.append(True, (packed[1:] ^ packed[:-1]) > mask))
        return cls(members, np.diff(starts, append=len(members))).among(eligible[members])

    def among(self, chosen: Array) -> "Groups":
        """Only the members that `chosen` marks, if they still have company."""
        bucket = self.per_member(np.arange(len(self.sizes)))
        sizes = np.bincount(bucket[chosen], minlength=len(self.sizes))
        return Groups(self.members[chosen & (sizes > 1)[bucket]], sizes[sizes > 1])

    def per_member(self, values: Array) -> Array:
        return np.repeat(values, self.sizes)


class Buckets(NamedTuple):
    offsets: Array
    places: Array
    """Candidate `i` is in the buckets that start at `places[offsets[i]:offsets[i + 1]]` of `slots`."""
    slots: Array
    """Zeros: for each bucket, room for a count and for that many members."""


class BucketWriter:
    def __init__(self, work: Path, documents: int) -> None:
        self._folder, self._slots = Path(mkdtemp(dir=work)), 0
        self._band_sizes: list[int] = []
        self._counts = np.zeros(documents, np.int16)

    def add(self, groups: Groups) -> None:
        starts = self._slots + offsets_of([groups.sizes + 1])
        append(self._folder / "members", np.column_stack([groups.members, groups.per_member(starts[:-1])]))
        self._counts[groups.members] += 1
        self._band_sizes.append(len(groups.members))
        self._slots = int(starts[-1])

    def finish(self) -> tuple[Array, Buckets]:
        """The candidates, which are the documents in any bucket, and their buckets."""
        candidates = np.flatnonzero(self._counts)
        offsets = offsets_of([self._counts[candidates]])
        places, free = zeros_on_disk(self._folder / "places", int(offsets[-1]), np.int64), offsets[:-1].copy()
        candidate_of = np.cumsum(self._counts > 0, dtype=np.int32) - 1
        stored = mapped(self._folder / "members", np.int64).reshape(-1, 2)
        for members, starts in map(np.transpose, np.split(stored, np.cumsum(self._band_sizes))):
            places[free[candidate_of[members]]] = starts
            free[candidate_of[members]] += 1
        return candidates, Buckets(offsets, places, zeros_on_disk(self._folder / "slots", self._slots, np.int32))
