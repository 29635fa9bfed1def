"""The files inside zip and tar archives."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import IO, Any

from taojin.stages.reading import streams
from taojin.stages.reading.formats.source import Source
from taojin.text.encoding import decode, detect

type Member = tuple[str, Callable[[], Any]]
"""A name, and a function that opens the member."""

_UTF8_NAME = 0x800
_TAR_READ_BYTES = 8192


def zip_members(source: Source) -> Iterator[Member]:
    with source.seekable() as file:
        try:
            archive = zipfile.ZipFile(file)
        except zipfile.BadZipFile:
            yield from _salvage(file)
            raise
        members = [member for member in archive.infolist() if not member.is_dir()]
        # Windows writes names in the local encoding, which zipfile takes for cp437.
        raw = {m: m.filename.encode("cp437") for m in members if not m.flag_bits & _UTF8_NAME}
        encoding = detect(b"\n".join(raw.values()))
        for member in members:
            name = raw[member].decode(encoding, "replace") if member in raw else member.filename
            yield name, partial(archive.open, member)


def _salvage(file: IO[bytes]) -> Iterator[Member]:
    """A zip's index is at its end, so one that was cut short is read from the front."""
    from stream_unzip import stream_unzip

    file.seek(0)
    for name, _, chunks in stream_unzip(iter(partial(file.read, 1 << 16), b"")):
        if not name.endswith(b"/"):
            yield decode(name), partial(nullcontext, streams.as_stream(chunks))
        for _ in chunks:  # the next member starts where this one ends
            pass


def _in_small_reads(member: Any) -> IO[bytes]:
    """tarfile gives nothing of a read that it cannot finish, and its buffer would make large ones."""
    return streams.as_stream(iter(lambda: member.raw.read(_TAR_READ_BYTES), b""))


def tar_members(source: Source) -> Iterator[Member]:
    with tarfile.open(fileobj=source.stream, mode="r|", bufsize=_TAR_READ_BYTES, encoding="latin-1") as archive:
        for member in archive:
            if member.isfile():
                name = member.pax_headers.get("path") or decode(member.name.encode("latin-1"))
                yield name.removeprefix("./"), partial(_in_small_reads, archive.extractfile(member))
        _require_padding(archive.fileobj)


def _require_padding(rest: Any) -> None:
    """tarfile takes a damaged or missing header for the end. A decompressor, too, checks its sum only at the end."""
    are_blank = {not block.strip(b"\0") for block in iter(partial(rest.read, _TAR_READ_BYTES), b"")}
    if are_blank != {True}:
        raise tarfile.ReadError("The archive stops before its end mark.")
