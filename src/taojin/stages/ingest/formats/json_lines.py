import json
from collections.abc import Iterator
from functools import partial

from taojin.stages.ingest.formats.source import Source
from taojin.stages.ingest.pieces import Piece, Problem, Record, parsed
from taojin.stages.ingest.streams import whole_lines

DETAIL_CHARS = 2000
# The standard parser takes what Python programs really write: NaN, huge integers and half an emoji.
_parse = json.JSONDecoder(strict=False).decode
_PADDING = " \t\r\0\x1a\N{BYTE ORDER MARK}\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}"  # as joined files and editors leave


def read_json_lines(source: Source) -> Iterator[Piece]:
    for line, block in whole_lines(source.utf8(), source.shard_bytes, source.max_record_bytes):
        if block is None:
            yield parsed(source.name, [(line, Problem("too_large", ""))], 0)
        else:
            yield Piece(source.name, (line, len(block)), len(block), partial(_records, line, block))


def _records(first_line: int, block: bytes) -> Iterator[Record]:
    for line, raw in enumerate(block.split(b"\n"), first_line):
        if text := raw.decode("utf-8", "replace").strip(_PADDING):
            try:
                value = _parse(text.removesuffix(","))
            except RecursionError:
                yield line, Problem("too_deep", "")
            except ValueError:
                yield line, Problem("invalid_json", text[:DETAIL_CHARS])
            else:
                yield line, value if isinstance(value, dict) else Problem("not_an_object", text[:DETAIL_CHARS])
