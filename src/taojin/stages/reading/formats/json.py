"""JSON Lines, JSON arrays, and objects printed one after another. All become lines, which workers parse."""

import io
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

import msgspec

from taojin.stages.reading.cutting import after_last_line, shortened, with_line_feeds
from taojin.stages.reading.formats.arrays import one_record_a_line
from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.pieces import DETAIL_CHARS, Piece, Problem, Record
from taojin.stages.reading.shapes import has_text
from taojin.stages.reading.streams import peek

_parse_strictly = msgspec.json.Decoder().decode
# The standard parser is slower, but takes what Python programs really write: NaN, raw tabs and half an emoji.
_parse_leniently = json.JSONDecoder(strict=False).decode
_PADDING = (
    " \t\r\n\0\x1a\N{BYTE ORDER MARK}\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}"  # as joined files and editors leave
)
_PREAMBLE = re.compile(rb"\A(?:\s*(?:```|//|#)[^\n]*\n)*")  # a pasted code fence, or a comment
_NOT_A_RECORD = re.compile(r"```\w*|//[^{]*")
_SPANS_LINES = re.compile(rb'\s*(?:\[\s*[{"\]]|\{\s*[\r\n]|\{[^\n]*[^}\s][^\S\n]*+\n\s++["{]|\{[^\n]*\[\s*\n)')


def read_json(source: Source) -> Iterator[Piece]:
    first, pieces = peek(_pieces(source), 2)
    if len(first) == 1 and (inner := _unwrap(source, first[0])):
        yield from source.pieces(
            (_as_record(n, value), first[0].size // len(inner)) for n, value in enumerate(inner, 1)
        )
        yield from islice(pieces, 1, None)  # nothing, unless the file is damaged after that
    else:
        yield from pieces


def _pieces(source: Source) -> Iterator[Piece]:
    (start,), blocks = peek(source.utf8(), 1)
    body, longest = _PREAMBLE.sub(b"", start, count=1), source.params.max_record_bytes
    if _SPANS_LINES.match(body, 0, 100_000):
        blocks = one_record_a_line(chain([body], islice(blocks, 1, None)))
    elif b"\n" not in start and b"\r" in start[:-1]:  # elsewhere a lone carriage return is part of a text
        blocks = with_line_feeds(blocks)
    return source.unparsed_pieces(shortened(blocks, longest), after_last_line, partial(_records, longest))


def _unwrap(source: Source, piece: Piece) -> list[object]:
    """The records of a file that is one object around them, as in `{"version": 1, "data": [...]}`."""
    records = [record for _, record in islice(piece.records(), 2)]
    if len(records) != 1 or not isinstance(records[0], dict) or has_text(records[0], source.params):
        return []
    lists = [value for value in records[0].values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    with_text = [value for value in lists if has_text(value[0], source.params)] or lists
    return [record for value in with_text for record in value]


def _records(longest: int, first_line: int, data: bytes) -> Iterator[Record]:
    for line, raw in enumerate(io.BytesIO(data), first_line):
        if len(raw) - raw.endswith(b"\n") > longest:
            yield line, Problem("too_large", "")
            continue
        try:
            yield _as_record(line, _parse_strictly(raw))
        except ValueError, RecursionError:
            yield from _untidy_record(line, raw)


def _untidy_record(line: int, raw: bytes) -> Iterator[Record]:
    text = raw.decode("utf-8", "replace").strip(_PADDING)
    if text and not _NOT_A_RECORD.fullmatch(text):
        try:
            yield _as_record(line, _parse_leniently(text.removesuffix(",")))
        except RecursionError:
            yield line, Problem("too_deep", "")
        except ValueError:
            yield line, Problem("invalid_json", text[:DETAIL_CHARS])


def _as_record(line: int, value: object) -> Record:
    if isinstance(value, dict):
        return line, value
    if isinstance(value, str):
        return line, {"text": value}
    return line, Problem("not_an_object", json.dumps(value, ensure_ascii=False)[:DETAIL_CHARS])
