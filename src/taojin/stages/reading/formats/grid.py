"""Rows under a header, as CSV files and spreadsheets have them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.pieces import DETAIL_CHARS, Problem, Record

HEADER_SEARCH_ROWS = 50
Row = Sequence[Any]


def filled(row: Row) -> int:
    return sum(map(_is_filled, row))


def _is_filled(cell: object) -> bool:
    return bool(cell and not cell.isspace()) if isinstance(cell, str) else cell is not None


def header_rank(source: Source, row: Row) -> tuple[bool, int]:
    """The header is the first row of the highest rank: it names a text field, and a title above it is narrower."""
    return source.has_text(row), filled(row)


def records(header: Row, rows: Iterable[tuple[int, Row]]) -> Iterator[tuple[Record, int]]:
    names: list[str] = []
    unnamed = []
    for number, cell in enumerate(header, 1):
        name = str(cell).strip() if _is_filled(cell) else ""
        names.append(name if name and name not in names else f"{name or 'column'}_{number}")
        unnamed += [] if name else [names[-1]]
    for line, row in rows:
        if row == header or not any(map(_is_filled, row)):
            continue  # files that were joined repeat their header
        size = sum(len(cell) if isinstance(cell, str) else 4 for cell in row) * 2
        if len(row) > len(names) and filled(row[len(names) :]):
            yield (line, Problem("too_many_cells", " | ".join(map(str, row))[:DETAIL_CHARS])), 0
        else:
            record = dict(zip(names, row, strict=False))
            yield (
                (line, {k: v for k, v in record.items() if _is_filled(v) or k not in unnamed} if unnamed else record),
                size,
            )
