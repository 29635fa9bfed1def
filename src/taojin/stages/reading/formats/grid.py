"""Rows under a header, as CSV files and spreadsheets have them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import DETAIL_CHARS, Problem, Record
from taojin.stages.reading.shapes import has_text

HEADER_SEARCH_ROWS = 50
_FENCE = ["```"]  # as a table pasted from a chat ends
Row = Sequence[Any]


def filled(row: Row) -> int:
    return sum(map(_is_filled, row))


def _is_filled(cell: object) -> bool:
    return bool(cell and not cell.isspace()) if isinstance(cell, str) else cell is not None


def header_rank(row: Row, params: IngestParams) -> tuple[bool, int]:
    """The header is the first row of the highest rank: it names a text field, and a title above it is narrower."""
    return has_text(row, params), filled(row)


def _names(header: Row) -> dict[str, bool]:
    """A distinct name for each column, and whether the header gives it one."""
    names: dict[str, bool] = {}
    for number, cell in enumerate(header, 1):
        name = str(cell).strip() if _is_filled(cell) else f"column_{number}"
        while name in names:
            name = f"{name}_{number}"
        names[name] = _is_filled(cell)
    return names


def records(header: Row, rows: Iterable[tuple[int, Row]]) -> Iterator[Record]:
    names = _names(header)
    all_named = all(names.values())
    for line, row in rows:
        if row in (header, _FENCE) or not any(map(_is_filled, row)):
            continue  # files that were joined repeat their header
        if len(row) > len(names) and filled(row[len(names) :]):
            yield line, Problem("too_many_cells", " | ".join(map(str, row))[:DETAIL_CHARS])
        else:
            cells = zip(names, row, strict=False)
            yield (
                line,
                dict(cells) if all_named else {name: cell for name, cell in cells if names[name] or _is_filled(cell)},
            )
