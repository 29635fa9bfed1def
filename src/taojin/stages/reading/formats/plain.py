"""Text, Markdown, source code and web pages, where a file is a document or is cut into several."""

from collections.abc import Iterator
from itertools import groupby

from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.pieces import Piece, Problem, Record, Whole
from taojin.stages.reading.shapes import CODE, HTML, TEXT


def read_text(source: Source) -> Iterator[Piece]:
    return _read(source, TEXT)


def read_code(source: Source) -> Iterator[Piece]:
    return _read(source, CODE)


def read_page(source: Source) -> Iterator[Piece]:
    return _whole(source, HTML)


def _read(source: Source, kind: str) -> Iterator[Piece]:
    return _whole(source, kind) if source.params.split == "file" else source.pieces(_parts(source, kind))


def _whole(source: Source, kind: str) -> Iterator[Piece]:
    """Left as bytes, so that workers do the decoding."""
    parts, size = [], 0
    while size <= source.params.max_record_bytes and (part := source.stream.read(1 << 20)):
        parts.append(part)
        size += len(part)
    if size > source.params.max_record_bytes:
        yield from source.pieces([((1, Problem("too_large", "")), 0)])
    else:
        yield from source.pieces([((1, Whole(kind, b"".join(parts), {})), size)])


def _parts(source: Source, kind: str) -> Iterator[tuple[Record, int]]:
    for blank, run in groupby(enumerate(source.text(), 1), lambda line: line[1].isspace()):
        if not blank:
            for part in ([line] for line in run) if source.params.split == "line" else [list(run)]:
                text = "".join(line for _, line in part).removesuffix("\n")
                yield (part[0][0], Whole(kind, text, {})), 2 * len(text)
