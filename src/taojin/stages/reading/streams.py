"""A file's bytes, decompressed, then in UTF-8."""

import bz2
import codecs
import gzip
import io
import lzma
from collections.abc import Iterable, Iterator
from compression import zstd
from itertools import islice
from typing import IO, Any

from taojin.text.encoding import detect

_DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"\x50\x2a\x4d\x18": zstd.open,  # pzstd starts with a skippable frame
    b"\xfd7zXZ\0": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
COMPRESSED_SUFFIXES = (".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz")
BLOCK_BYTES = 1 << 20


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self._rest = filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def as_stream(blocks: Iterable[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Blocks(blocks))


def peek[Item](items: Iterable[Item], count: int) -> tuple[list[Item], Iterator[Item]]:
    """The first `count` items, and all of them. Damage among the first is raised only when the second gets there."""
    items, first = iter(items), list[Item]()

    def again(damage: Exception | None) -> Iterator[Item]:
        yield from first
        if damage:
            raise damage
        yield from items

    try:
        first.extend(islice(items, count))
    except Exception as error:
        if not first:
            raise
        return first, again(error)
    return first, again(None)


def decompressed(file: Any) -> IO[bytes]:
    """By what the file starts with, because a download is often unpacked and not renamed."""
    start = file.peek(10)
    return next((opener(file) for magic, opener in _DECOMPRESSORS.items() if start.startswith(magic)), file)


def blocks(stream: Any) -> Iterator[bytes]:
    """Blocks of a megabyte. Where the stream is damaged, what came before still comes out."""
    parts, missing = [], BLOCK_BYTES
    try:
        while part := stream.read1(missing):
            parts.append(part)
            if not (missing := missing - len(part)):
                yield b"".join(parts)
                parts, missing = [], BLOCK_BYTES
    except Exception:
        yield b"".join(parts)
        raise
    yield b"".join(parts)


def in_utf8(raw: Iterable[bytes], encoding: str | None = None) -> Iterator[bytes]:
    """Re-encode `raw`. UTF-8 passes as it is, bad bytes included, so that workers do the decoding."""
    decoder = None
    for index, block in enumerate(raw):
        if not encoding and (not block.isascii() or (index == 0 and b"\0" in block[:100])):
            encoding = detect(block)
        if encoding and not encoding.startswith("utf-8"):
            decoder = decoder or codecs.getincrementaldecoder(encoding)("replace")
        converted = decoder.decode(block).encode() if decoder else block
        yield converted if index else converted.removeprefix(codecs.BOM_UTF8)
