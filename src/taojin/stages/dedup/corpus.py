"""The documents that dedup looks at, numbered through all shards, and the files that keep them out of memory."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from taojin.store.parquet import column
from taojin.store.shard import Shard
from taojin.text.compiled import Array


class Part(NamedTuple):
    """Some of the documents that reached dedup in one shard."""

    shard: Shard
    size: int
    places: Array | None = None
    """Their positions among those, in ascending order. None stands for all."""

    def only(self, places: Array) -> "Part":
        return Part(self.shard, len(places), places if self.places is None else self.places[places])

    def measured(self, name: str) -> pa.Array:
        return self._chosen(column(self.shard.measured("dedup", name), name))

    def ingested(self, name: str) -> pa.Array:
        """A column of ingest's verdicts."""
        return column(self.shard.verdicts("ingest"), name).take(self.measured("row"))

    def documents(self) -> pa.Table:
        if self.places is not None and not self.shard.folder.running:  # no snapshot to map, so read only these
            return self.shard.only(self.measured("row").to_numpy()).documents()
        forgetful = Shard(self.shard.folder, self.shard.index, self.shard.stages)
        return self._chosen(forgetful.documents())

    def _chosen(self, values: Any) -> Any:
        return values if self.places is None else values.take(self.places)


class Corpus:
    def __init__(self, parts: Iterable[Part]) -> None:
        self.parts = list(parts)
        self.starts = np.cumsum([0, *(part.size for part in self.parts)])

    @classmethod
    def of(cls, shards: Iterable[Shard]) -> "Corpus":
        return cls(Part(shard, len(shard.measured("dedup", "row"))) for shard in shards)

    def __len__(self) -> int:
        return int(self.starts[-1])

    def ranges(self) -> Iterator[slice]:
        return map(slice, self.starts[:-1].tolist(), self.starts[1:].tolist())

    def only(self, numbers: Array) -> "Corpus":
        """The documents with these numbers, which must ascend. Shards without any are not touched again."""
        groups = np.split(numbers, np.searchsorted(numbers, self.starts[1:-1]))
        chosen = zip(self.parts, groups, self.starts, strict=False)
        return Corpus(part.only(group - start) for part, group, start in chosen if len(group))

    def measured(self, name: str, kind: type) -> Array:
        values: Array = np.empty(len(self), kind)
        for part, own in zip(self.parts, self.ranges(), strict=True):
            values[own] = part.measured(name).to_numpy()
        return values


class Ids:
    """The ids of those few documents that others point at."""

    def __init__(self, corpus: Corpus, numbers: Array) -> None:
        self._numbers = np.unique(numbers[numbers >= 0])
        ids = [part.ingested("id").cast(pa.large_string()) for part in corpus.only(self._numbers).parts]
        self._ids = pa.chunked_array(ids, pa.large_string()).combine_chunks()

    def of(self, numbers: Array) -> pa.Array:
        """Null for a negative number."""
        return self._ids.take(pa.array(np.searchsorted(self._numbers, numbers), mask=numbers < 0)).cast(pa.string())


def zeros_on_disk(path: Path, size: int, kind: type) -> Array:
    return np.asarray(np.memmap(path, kind, "w+", shape=size + 1))[:size]  # an empty file cannot be mapped


def append(path: Path, values: Array) -> None:
    with path.open("ab") as file:
        file.write(np.ascontiguousarray(values).data)


def mapped(path: Path, kind: Any) -> Array:
    """What was appended to `path`."""
    return np.asarray(np.memmap(path, kind, "r+")) if path.exists() and path.stat().st_size else np.empty(0, kind)


def offsets_of(sizes: list[Array]) -> Array:
    return np.cumsum(np.concatenate([[0], *sizes]))
