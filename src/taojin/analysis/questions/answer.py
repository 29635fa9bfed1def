"""An answer is a list of blocks, written once and shown in a terminal or a notebook."""

import base64
import math
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from taojin.analysis.privacy import shown_as
from taojin.store.run import Run
from taojin.text.excerpt import excerpt

if TYPE_CHECKING:
    from taojin.analysis.figures import Picture

CELL_CHARS = 60
_NUMBER = re.compile(r"[-+<>]?[\d,.e-]*%?|null")


class Heading(NamedTuple):
    text: str


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


class Text(NamedTuple):
    """Corpus text."""

    text: str
    chars: int = 300


class Changes(NamedTuple):
    """Excerpts that are masked already, each a list of `(mark, text)` where the mark is "-", "+" or ""."""

    places: Sequence[Sequence[tuple[str, str]]]


Block = str | Heading | Table | Text | Changes


class Answer:
    runs: Sequence[Run] = ()
    """Those whose text it shows."""

    def to_json(self) -> dict[str, Any]:
        """Numbers and ids, and no text."""
        raise NotImplementedError

    def blocks(self) -> Iterator[Block]:
        raise NotImplementedError

    def pictures(self) -> Iterator[Picture]:
        """Shown in a notebook only."""
        return iter(())

    def __repr__(self) -> str:
        with shown_as(*self.runs):
            return "\n".join(map(_plain, self.blocks())).strip()

    def _repr_html_(self) -> str:
        with shown_as(*self.runs):
            return self._html()

    def _html(self) -> str:
        from taojin.analysis.html import Html

        blocks = [
            (type(block).__name__, _cells(block) if isinstance(block, Table) else block) for block in self.blocks()
        ]
        images = [base64.b64encode(picture.render("png")).decode() for picture in self.pictures()]
        return Html("answer", blocks, images)._repr_html_()


def show(value: Any) -> str:
    """
    >>> [show(value) for value in (None, 12345, 0.123456, 2.0, True)]
    ['', '12,345', '0.1235', '2', 'yes']
    """
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return excerpt(" ".join(str(value).split()), CELL_CHARS)


def _cells(table: Table) -> tuple[list[str], list[list[str]], list[bool]]:
    """The headings, the rows, and which columns hold numbers."""
    rows = [list(map(show, row)) for row in table.rows]
    numeric = [all(_NUMBER.fullmatch(row[i]) for row in rows) for i in range(len(table.columns))]
    return list(map(show, table.columns)), rows, [number and i > 0 for i, number in enumerate(numeric)]


def _plain(block: Block) -> str:
    if isinstance(block, Table):
        from tabulate import tabulate

        columns, rows, numeric = _cells(block)
        sides = ["right" if number else "left" for number in numeric] if rows else None
        return tabulate(rows, columns, disable_numparse=True, colalign=sides) + "\n"
    if isinstance(block, Changes):
        forms = {"": "{}", "-": "[-{}-]", "+": "{{+{}+}}"}
        return "\n".join("  " + "".join(forms[mark].format(text) for mark, text in place) for place in block.places)
    if isinstance(block, Text):
        return "  " + excerpt(*block).replace("\n", "\n  ")
    return f"\n== {excerpt(block.text)}" if isinstance(block, Heading) else excerpt(block, 500)
