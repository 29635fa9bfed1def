"""Text, Markdown, source code and web pages, where a file is a document or is cut into several."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from taojin.stages.reading.cutting import after_last_line, shortened, with_line_feeds
from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.pieces import Piece, Problem, Record, Whole, parsed
from taojin.stages.reading.shapes import CODE, HTML, TEXT

_READ_BYTES = 1 << 16  # a larger buffer costs more to make than a small file costs to read
_UP_TO_A_BLANK_LINE = re.compile("(?s).*\n(?:[ \t]|\N{IDEOGRAPHIC SPACE})*+\n".encode())


def read_text(source: Source) -> Iterator[Piece]:
    return _read(source, TEXT)


def read_code(source: Source) -> Iterator[Piece]:
    return _read(source, CODE)


def read_page(source: Source) -> Iterator[Piece]:
    return _whole(source, HTML)


def _read(source: Source, kind: str) -> Iterator[Piece]:
    if source.params.split == "file":
        return _whole(source, kind)
    blocks = shortened(with_line_feeds(source.utf8()), source.params.max_record_bytes)
    if source.params.split == "line":
        return source.unparsed_pieces(blocks, after_last_line, partial(_lines, kind))
    return source.unparsed_pieces(blocks, _after_last_paragraph, partial(_paragraphs, kind))


def _whole(source: Source, kind: str) -> Iterator[Piece]:
    """Left as bytes, so that workers do the decoding."""
    parts, size, limit = [], 0, source.params.max_record_bytes
    while size <= limit and (part := source.stream.read(_READ_BYTES)):
        parts.append(part)
        size += len(part)
    if size > limit:
        yield parsed(source.name, [(1, Problem("too_large", ""))], 0)
    else:
        yield parsed(source.name, [(1, Whole(kind, b"".join(parts), {}))], size)


def _after_last_paragraph(data: bytes) -> int:
    return match.end() if (match := _UP_TO_A_BLANK_LINE.match(data)) else 0


def _numbered(first_line: int, data: bytes) -> Iterator[tuple[int, str]]:
    return enumerate(data.decode("utf-8", "replace").split("\n"), first_line)


def _is_blank(line: tuple[int, str]) -> bool:
    return not line[1] or line[1].isspace()


def _lines(kind: str, first_line: int, data: bytes) -> Iterator[Record]:
    return ((line[0], Whole(kind, line[1], {})) for line in _numbered(first_line, data) if not _is_blank(line))


def _paragraphs(kind: str, first_line: int, data: bytes) -> Iterator[Record]:
    for is_blank, run in groupby(_numbered(first_line, data), _is_blank):
        if not is_blank:
            numbers, texts = zip(*run, strict=True)
            yield numbers[0], Whole(kind, "\n".join(texts), {})
