"""Excel and OpenDocument workbooks. With several sheets, each is a source of its own: `book.xlsx/Sheet2`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from python_calamine import CalamineWorkbook

from taojin.stages.reading.formats import grid
from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.pieces import Piece, Record
from taojin.stages.reading.streams import peek


def read_spreadsheet(source: Source) -> Iterator[Piece]:
    with source.seekable() as file, CalamineWorkbook.from_filelike(file) as book:
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if not sheet.height:
                continue
            rows = (row for row in enumerate(map(_cells, sheet.iter_rows()), 1) if grid.filled(row[1]))
            start, numbered = peek(rows, grid.HEADER_SEARCH_ROWS)
            number, header = max(start, key=lambda row: grid.header_rank(row[1], source.params), default=(0, []))
            named = replace(source, name=f"{source.name}/{name}") if len(book.sheet_names) > 1 else source
            yield from named.pieces(map(_sized, grid.records(header, (row for row in numbered if row[0] > number))))


def _sized(record: Record) -> tuple[Record, int]:
    cells = record[1].values() if isinstance(record[1], dict) else ()
    return record, sum(2 * len(cell) if isinstance(cell, str) else 8 for cell in cells)


def _cells(row: list[Any]) -> list[Any]:
    """A spreadsheet holds every number as a float, and an empty cell has no type."""
    whole = (int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row)
    return [None if cell == "" else cell for cell in whole]
