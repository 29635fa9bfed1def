"""What readers produce. One process cuts a file into pieces, and any can parse a piece into records."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

MAX_DEPTH = 100
DETAIL_CHARS = 2000
PROBLEMS = {
    "invalid_json": "The line is not valid JSON.",
    "invalid_xml": "The record is not well-formed XML.",
    "too_many_cells": "The row has more cells than the header. A delimiter in its text needs quoting.",
    "http_error": "The archived response is a redirect or an error.",
    "not_a_page": "The archived response is neither a web page nor plain text.",
    "not_an_object": "The record is not an object with named fields.",
    "no_text_field": "No field has a usual name for text. Set ingest.text_field.",
    "ambiguous_text_field": "Several fields could be the text. Set ingest.text_field.",
    "text_not_a_string": "The text field holds something else.",
    "invalid_value": "A value cannot be read as the type of its column.",
    "too_large": "The record is larger than ingest.max_record_mb.",
    "too_deep": "The record is nested more than 100 levels deep.",
    "too_many_fields": "The records here have more than 2,000 different fields between them.",
    "damaged_file": "The file is cut short or corrupt from here on.",
    "unknown_format": "The file is of no kind that taojin knows by its name. Set ingest.format.",
}


class Problem(NamedTuple):
    """Why a record is unreadable."""

    reason: str
    detail: str
    """The start of the record, or what went wrong. It is raw text."""


class Whole(NamedTuple):
    """A record whose reader already knows which part is the text."""

    kind: str
    text: str | bytes
    fields: dict[str, Any]


type Record = tuple[int, dict[str, Any] | Whole | Problem]
"""The line or record number, and the fields."""


@dataclass(frozen=True)
class Piece:
    source: str
    size: int
    """Roughly, in bytes."""
    records: Callable[[], Iterable[Record]]
    schema: pa.Schema | None = None
    """The fields' types, if the format has them."""


def parsed(source: str, records: list[Record], size: int, schema: pa.Schema | None = None) -> Piece:
    """A piece whose records are already read."""
    return Piece(source, size, partial(iter, records), schema)


def batches[Item](sized: Iterable[tuple[Item, int]], limit: int) -> Iterator[tuple[list[Item], int]]:
    """Lists of about `limit` bytes, with their sizes. If reading fails, the items before the failure still come out."""
    items, total = list[Item](), 0
    try:
        for item, size in sized:
            items.append(item)
            total += size
            if total >= limit:
                yield items, total
                items, total = [], 0
    except Exception:
        if items:
            yield items, total
        raise
    if items:
        yield items, total


def gather(
    source: str, sized: Iterable[tuple[Record, int]], limit: int, schema: pa.Schema | None = None
) -> Iterator[Piece]:
    """Pieces of about `limit` bytes, of records that are already read."""
    return (parsed(source, records, size, schema) for records, size in batches(sized, limit))


def pack(pieces: Iterable[Piece], limit: int) -> Iterator[list[Piece]]:
    """Group pieces into shards of at most about `limit` bytes."""
    shard: list[Piece] = []
    total = 0
    for piece in pieces:
        if shard and (total + piece.size > limit or piece.schema != shard[0].schema):
            yield shard
            shard, total = [], 0
        shard.append(piece)
        total += piece.size
    if shard:
        yield shard
