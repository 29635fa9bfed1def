"""CSV and TSV. Every cell stays a string, so `007` stays `007`."""

import csv
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from taojin.stages.reading.cutting import with_line_feeds
from taojin.stages.reading.formats import grid
from taojin.stages.reading.formats.quoting import find_rows
from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import Piece, Record
from taojin.stages.reading.shapes import has_text
from taojin.stages.reading.streams import as_stream, blocks, peek

_DELIMITERS = ",\t;|，"
_HEADER_CHARS = 100_000
_NO_LIMIT = 2**31 - 1  # the csv module's own limit is below the length of a book


class _Header(NamedTuple):
    line: int
    cells: list[str]
    delimiter: str
    is_spaced: bool  # a space follows each delimiter


def read_delimited(source: Source) -> Iterator[Piece]:
    stream = as_stream(with_line_feeds(source.utf8()))
    start, lines = peek(islice(stream, grid.HEADER_SEARCH_ROWS), grid.HEADER_SEARCH_ROWS)
    if start:
        header = _find_header([line[: 4 * _HEADER_CHARS].decode("utf-8", "replace") for line in start], source.params)
        body = chain(islice(lines, header.line, None), blocks(stream))
        cutter, parse = partial(_after_last_row, header), partial(_records, header)
        yield from source.unparsed_pieces(body, cutter, parse, header.line + 1)


def _find_header(lines: list[str], params: IngestParams) -> _Header:
    headers = []
    for number, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:_HEADER_CHARS]], delimiter=delimiter, skipinitialspace=True), [])
            # In a file of one column nothing is a delimiter, whatever the texts hold.
            is_table = len(cells) > 1
            headers.append(
                _Header(number, cells, delimiter if is_table else "\0", is_table and f"{delimiter} " in line)
            )
    with_text = [header for header in headers if has_text(header.cells, params)]
    # With no such row, the first that has columns is what the user needs to see in the error.
    headers = with_text or [header for header in headers if grid.filled(header.cells) > 1][:1] or headers
    return max(headers, key=lambda header: (grid.header_rank(header.cells, params), len(header.cells)))


def _after_last_row(header: _Header, data: bytes) -> int:
    ends, _ = find_rows(data, header.delimiter, header.is_spaced, is_final=False)
    return int(ends.max(initial=0))


def _records(header: _Header, line: int, data: bytes) -> Iterator[Record]:
    return grid.records(header.cells, _cells(header, line, data if data.endswith(b"\n") else data + b"\n"))


def _cells(header: _Header, line: int, data: bytes) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(_NO_LIMIT)
    waiting, start = list[str](), 0
    reader = partial(csv.reader, iter(waiting.pop, None), delimiter=header.delimiter, skipinitialspace=header.is_spaced)
    sound, literal = reader(), reader(quoting=csv.QUOTE_NONE)
    ends, are_sound = find_rows(data, header.delimiter, header.is_spaced, is_final=True)
    for end, is_sound in zip(ends.tolist(), are_sound.tolist(), strict=True):
        waiting.append(text := data[start:end].decode("utf-8", "replace"))
        yield line, next(sound if is_sound else literal)
        line, start = line + text.count("\n"), end
