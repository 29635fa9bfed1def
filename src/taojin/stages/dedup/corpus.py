"""The documents that dedup looks at, numbered through all shards."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from taojin.engine.spill import to_offsets
from taojin.errors import TaojinError
from taojin.stages.job import Job
from taojin.store import snapshots
from taojin.store.parquet import column
from taojin.store.shard import Shard
from taojin.text.compiled import Array
from taojin.text.utf8 import buffers, from_buffers

MOST_DOCUMENTS = 2**31 - 1


class Part(NamedTuple):
    """Some of the documents that reached dedup in one shard."""

    shard: Shard
    size: int
    places: Array | None = None
    """Their positions among those, in ascending order. None stands for all."""

    def only(self, places: Array) -> Part:
        return Part(self.shard, len(places), places if self.places is None else self.places[places])

    def measured(self, name: str) -> pa.Array:
        return self._chosen(column(self.shard.measured("dedup", name), name))

    def ingested(self, name: str) -> pa.Array:
        """A column of ingest's verdicts."""
        return column(self.shard.verdicts("ingest"), name).take(self.measured("row"))

    def documents(self) -> pa.Table:
        if self.places is not None and not snapshots.exists(self.shard.folder, self.shard.index):
            return self.shard.only(self.measured("row").to_numpy()).documents()
        forgetful = Shard(self.shard.folder, self.shard.index, self.shard.stages)
        return self._chosen(forgetful.documents())

    def _chosen(self, values: Any) -> Any:
        return values if self.places is None else values.take(self.places)


class Numbered(NamedTuple):
    numbers: Array
    part: Part


class Corpus:
    """Whatever has an item per document lies on disk, and passes through memory a shard at a time."""

    def __init__(self, job: Job, parts: Iterable[Part]) -> None:
        self.job, self.parts = job, list(parts)
        self.starts = np.cumsum([0, *(part.size for part in self.parts)])
        if self.starts[-1] > MOST_DOCUMENTS:
            raise TaojinError(
                f"dedup takes at most {MOST_DOCUMENTS:,} documents in a run. Clean them in batches, with dedup.against."
            )

    @classmethod
    def of(cls, job: Job, shards: list[Shard]) -> Corpus:
        return cls(job, map(Part, shards, job.engine.map(_size, shards), strict=True))

    def __len__(self) -> int:
        return int(self.starts[-1])

    def ranges(self) -> Iterator[slice]:
        return map(slice, self.starts[:-1].tolist(), self.starts[1:].tolist(), strict=True)

    def where(self, chosen: Array | None = None) -> Iterator[Numbered]:
        """All documents, or those that `chosen` marks. Shards without any are left out."""
        for part, rows in zip(self.parts, self.ranges(), strict=True):
            places = np.arange(part.size) if chosen is None else np.flatnonzero(chosen[rows])
            if len(places):
                yield Numbered((rows.start + places).astype(np.int32), part if chosen is None else part.only(places))

    def map(self, function: Any, chosen: Array | None = None, label: str = "") -> Iterator[tuple[Array, Any]]:
        """For each part of `where(chosen)`, its numbers and what `function` makes of it on a worker."""
        return self.job.engine.map(partial(_with_numbers, function), self.where(chosen), label)

    def measured(self, name: str, kind: type) -> Array:
        values = self.job.growing(kind)
        for some in self.job.engine.map(partial(_measured, name), self.parts):
            values.append(some)
        return values.finish()


def _size(shard: Shard) -> int:
    return len(shard.measured("dedup", "row"))


def _measured(name: str, part: Part) -> Array:
    return part.measured(name).to_numpy()


def _with_numbers(function: Any, task: Numbered) -> tuple[Array, Any]:
    return task.numbers, function(task.part)


class Ids:
    """The ids of the documents that `wanted` marks."""

    def __init__(self, corpus: Corpus, wanted: Array) -> None:
        data, sizes = corpus.job.growing(np.uint8), corpus.job.filled(len(corpus) + 1, np.int64)
        for numbers, ids in corpus.map(partial(Part.ingested, name="id"), wanted):
            text, offsets = buffers(ids)
            data.append(text[offsets[0] : offsets[-1]])
            sizes[numbers + 1] = np.diff(offsets)
        self._ids = from_buffers(data.finish(), to_offsets(sizes))

    def of(self, numbers: Array) -> pa.Array:
        """Null for a negative number."""
        return self._ids.take(pa.array(numbers, mask=numbers < 0)).cast(pa.string())
