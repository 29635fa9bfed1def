from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from taojin.stages.ingest import streams
from taojin.stages.ingest.params import IngestParams


@dataclass(frozen=True)
class Source:
    """An open file, already decompressed."""

    name: str
    stream: IO[bytes]
    params: IngestParams

    @property
    def shard_bytes(self) -> int:
        return max(int(self.params.shard_mb * 1e6), 1)

    @property
    def max_record_bytes(self) -> int:
        return max(int(self.params.max_record_mb * 1e6), 1)

    def utf8(self) -> Iterator[bytes]:
        return streams.in_utf8(streams.blocks(self.stream))
