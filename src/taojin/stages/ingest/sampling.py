"""A seeded random sample of the input's records, in input order."""

import heapq
import random
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import pyarrow as pa

from taojin.stages.reading.pieces import Piece, Record, gather


class _Draw(NamedTuple):
    lot: float
    position: int
    origin: tuple[str, pa.Schema | None]
    record: Record
    size: int


def sample(pieces: Iterable[Piece], amount: float, seed: int, shard_bytes: int) -> Iterator[Piece]:
    """`amount` is a number of records, or a share below 1. A larger sample holds every smaller one."""
    draws: Iterable[_Draw] = _draws(pieces, seed)
    if amount < 1:
        draws = (draw for draw in draws if draw.lot < amount)
    else:
        draws = sorted(heapq.nsmallest(int(amount), draws), key=lambda draw: draw.position)
    for (source, schema), group in groupby(draws, lambda draw: draw.origin):
        yield from gather(source, ((draw.record, draw.size) for draw in group), shard_bytes, schema)


def _draws(pieces: Iterable[Piece], seed: int) -> Iterator[_Draw]:
    position = 0
    for source, group in groupby(pieces, lambda piece: piece.source):
        lots = random.Random(f"{seed}/{source}")  # per file, so that adding one leaves the others' lots alone
        for piece in group:
            records = list(piece.records())
            for record in records:
                position += 1
                yield _Draw(lots.random(), position, (source, piece.schema), record, piece.size // len(records))
