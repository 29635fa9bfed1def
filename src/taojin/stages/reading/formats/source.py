import io
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO

from taojin.stages.reading import streams
from taojin.stages.reading.cutting import Cutter, cut
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import Piece, Record, gather


@dataclass(frozen=True)
class Source:
    """An open file or archive member, already decompressed."""

    name: str
    stream: IO[bytes]
    params: IngestParams

    def utf8(self) -> Iterator[bytes]:
        return streams.in_utf8(streams.blocks(self.stream), self.params.encoding)

    def pieces(self, sized: Iterable[tuple[Record, int]]) -> Iterator[Piece]:
        """For records that had to be parsed to find where they end."""
        return gather(self.name, sized, self.params.shard_bytes)

    def unparsed_pieces(
        self, blocks: Iterable[bytes], cutter: Cutter, parse: Callable[[int, bytes], Iterable[Record]], line: int = 1
    ) -> Iterator[Piece]:
        """A worker calls `parse` with each piece's first line number and its bytes, so it must be picklable."""
        for first, data in cut(blocks, self.params.shard_bytes, cutter, line):
            yield Piece(self.name, len(data), partial(parse, first, data))

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For formats that are read from their end. What came through a decompressor is copied to disk first."""
        if isinstance(getattr(self.stream, "raw", None), io.FileIO):
            yield self.stream
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(self.stream, copy)
                copy.seek(0)
                yield copy
