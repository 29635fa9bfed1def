"""JSON Lines, JSON arrays, and objects printed one after another. All become lines, which workers parse."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

import numpy as np

from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.pieces import DETAIL_CHARS, Piece, Problem, Record, parsed
from taojin.stages.reading.streams import peek, whole_lines
from taojin.text.compiled import Array, kernel

# The standard parser takes what Python programs really write: NaN, huge integers and half an emoji.
_parse = json.JSONDecoder(strict=False).decode
_PADDING = " \t\r\0\x1a\N{BYTE ORDER MARK}\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}"  # as joined files and editors leave
_PREAMBLE = re.compile(rb"\A(?:\s*(?:```|//|#)[^\n]*\n)*")  # a pasted code fence, or a comment
_SPANS_LINES = re.compile(rb'\s*(?:\[\s*[{"\]]|\{\s*[\r\n]|\{[^\n]*[^}\s]\s*\n\s+["{]|\{[^\n]*\[\s*\n)')
_QUOTE, _BACKSLASH, _NEWLINE, _RETURN, _SPACE, _COMMA, _OPEN_LIST, _CLOSE_LIST, _OPEN, _CLOSE = b'"\\\n\r ,[]{}'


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
    blocks = source.utf8()
    start = next(blocks)
    body = _PREAMBLE.sub(b"", start, count=1)
    blocks = _one_record_a_line(chain([body], blocks)) if _SPANS_LINES.match(body[:100_000]) else chain([start], blocks)
    for line, block in whole_lines(blocks, source.params.shard_bytes, source.params.max_record_bytes):
        if block is None:
            yield parsed(source.name, [(line, Problem("too_large", ""))], 0)
        else:
            yield Piece(source.name, (line, len(block)), len(block), partial(_records, line, block))


def _unwrap(source: Source, piece: Piece) -> list[object]:
    """The records of a file that is one object around them, as in `{"version": 1, "data": [...]}`."""
    records = [record for _, record in islice(piece.records(), 2)]
    if len(records) != 1 or not isinstance(records[0], dict) or source.has_text(records[0]):
        return []
    lists = [value for value in records[0].values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    with_text = [value for value in lists if source.has_text(value[0])] or lists
    return [record for value in with_text for record in value]


def _records(first_line: int, block: bytes) -> Iterator[Record]:
    for line, raw in enumerate(block.split(b"\n"), first_line):
        text = raw.decode("utf-8", "replace").strip(_PADDING)
        if text and text not in ("```", "```json", "```jsonl"):
            try:
                yield _as_record(line, _parse(text.removesuffix(",")))
            except RecursionError:
                yield line, Problem("too_deep", "")
            except ValueError:
                yield line, Problem("invalid_json", text[:DETAIL_CHARS])


def _as_record(line: int, value: object) -> Record:
    if isinstance(value, dict | str):
        return line, value if isinstance(value, dict) else {"text": value}
    return line, Problem("not_an_object", json.dumps(value, ensure_ascii=False)[:DETAIL_CHARS])


def _one_record_a_line(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """A streaming parser would be slower, could not share the work, and would stop at the first bad record."""
    state = np.zeros(5, np.int64)
    for block in blocks:
        yield _relay(np.frombuffer(block, np.uint8), state).tobytes()
    if state[1]:
        raise EOFError("The array has no closing bracket.")


@kernel
def _relay(data: Array, state: Array) -> Array:
    """Drop the outer brackets, and put line breaks between records and nowhere else."""
    depth, in_array, in_string, escaped, begun = state[0], state[1], state[2], state[3], state[4]
    out, size = np.empty(2 * len(data), np.uint8), 0
    for byte in data:
        keep, ends = True, False
        if byte in (_NEWLINE, _RETURN):  # JSON has none inside a string, so a lost quotation mark costs one record
            byte, in_string, escaped, keep = _SPACE, 0, 0, begun != 0
        elif in_string:
            in_string, escaped = int(escaped != 0 or byte != _QUOTE), int(not escaped and byte == _BACKSLASH)
        elif byte == _QUOTE:
            in_string = 1
        elif not depth and byte == _OPEN_LIST and not in_array:
            in_array, keep = 1, False
        elif not depth and byte in (_COMMA, _CLOSE_LIST):
            in_array, keep, ends = in_array if byte == _COMMA else 0, False, begun != 0
        elif byte in (_OPEN, _OPEN_LIST):
            depth += 1
        elif byte in (_CLOSE, _CLOSE_LIST) and depth:
            depth -= 1
            ends = not depth
        if keep and (begun or byte > _SPACE):
            out[size] = byte
            size, begun = size + 1, 1
        if ends:
            out[size] = _NEWLINE
            size, begun = size + 1, 0
    state[0], state[1], state[2], state[3], state[4] = depth, in_array, in_string, escaped, begun
    return out[:size]
