import io
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

import pyarrow as pa

from taojin.stages.reading import streams
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import Piece, Record, gather
from taojin.stages.reading.shapes import shape_of


@dataclass(frozen=True)
class Source:
    """An open file or archive member, already decompressed."""

    name: str
    stream: IO[bytes]
    params: IngestParams

    def utf8(self) -> Iterator[bytes]:
        return streams.in_utf8(streams.blocks(self.stream))

    def text(self, newline: str | None = None) -> IO[str]:
        return io.TextIOWrapper(streams.as_stream(self.utf8()), "utf-8", "replace", newline)

    def pieces(self, sized: Iterable[tuple[Record, int]], schema: pa.Schema | None = None) -> Iterator[Piece]:
        return gather(self.name, sized, self.params.shard_bytes, schema)

    def has_text(self, fields: Iterable[Any]) -> bool:
        """Whether a record with these fields would have a text. That tells a header from a title."""
        return shape_of(tuple(map(str, fields)), self.params.text_field, None).has_text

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
