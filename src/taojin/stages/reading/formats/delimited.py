"""CSV and TSV. Every cell stays a string, so `007` stays `007`."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from taojin.stages.reading.formats import grid
from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.pieces import Piece
from taojin.stages.reading.streams import peek

_DELIMITERS = ",\t;|，"
_HEADER_CHARS = 100_000
_NO_LIMIT = 2**31 - 1  # the csv module's own limit is below the length of a book


def read_delimited(source: Source) -> Iterator[Piece]:
    csv.field_size_limit(_NO_LIMIT)
    start, lines = peek(source.text(), grid.HEADER_SEARCH_ROWS)
    headers = [
        (number, delimiter, next(csv.reader([line[:_HEADER_CHARS]], delimiter=delimiter, skipinitialspace=True), []))
        for number, line in enumerate(start, 1)
        for delimiter in _DELIMITERS
    ]
    if not headers:
        return
    with_text = [found for found in headers if source.has_text(found[2])]
    # With no such row, the first that has columns is what the user needs to see in the error.
    headers = with_text or [found for found in headers if grid.filled(found[2]) > 1][:1] or headers
    number, delimiter, header = max(headers, key=lambda found: (grid.header_rank(source, found[2]), len(found[2])))
    spaced = len(header) > 1 and f"{delimiter} " in start[number - 1]
    # In a file of one column nothing is a delimiter, whatever the texts hold.
    dialect = {"delimiter": delimiter if len(header) > 1 else "\0", "skipinitialspace": spaced}
    yield from source.pieces(grid.records(header, _rows(islice(lines, number, None), number + 1, dialect)))


def _rows(lines: Iterable[str], number: int, dialect: dict[str, Any]) -> Iterator[tuple[int, list[str]]]:
    """Rows with the numbers of their first lines.

    A text that merely starts with a quotation mark would swallow the rows after it. When quoting turns out to be
    broken, the row is its first line, taken literally, and the other lines are read again.
    """
    lines, again, taken = iter(lines), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    reader = csv.reader(feed(), strict=True, **dialect)
    while True:
        taken.clear()
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            row = next(csv.reader(taken[:1], quoting=csv.QUOTE_NONE, **dialect))
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader = csv.reader(feed(), strict=True, **dialect)
        yield number, row
        number += len(taken)
