"""Read the items of a test set's file."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from taojin.stages.decontaminate.fields import ANSWER, LABEL, Item, item_of
from taojin.stages.decontaminate.params import DecontaminateParams
from taojin.stages.reading.files import read_file
from taojin.stages.reading.pages import main_text
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import Record, Whole
from taojin.stages.reading.shapes import CODE, HTML, document

_ABOUT_THE_SET = re.compile(r"(?:^|/)(?:readme|licen[cs]e)[^/]*$", re.IGNORECASE)
_CSV = re.compile(r"\.csv(?:\.\w+)?$", re.IGNORECASE)


def read_items(name: str, path: Path, params: DecontaminateParams) -> Iterator[tuple[str, Item | None]]:
    """Each item with its source, which in an archive is the member. None stands for an unreadable one."""
    reading = IngestParams(text_field=params.question_field or "question", split="line")
    headerless = {name} if _CSV.search(name) else set()
    for source, records in _sources(name, path, reading):
        items: Iterable[Item | None] = _items(records, params)
        if _CSV.search(source) and not any(items := list(items)):
            headerless.add(source)
        else:
            headerless.discard(source)
            yield from ((source, item) for item in items)
    for source, records in _sources(name, path, IngestParams(format="text", split="line")) if headerless else ():
        if source in headerless:
            yield from ((source, item) for item in _without_header(records))


def _sources(name: str, path: Path, reading: IngestParams) -> Iterator[tuple[str, Iterator[Record]]]:
    for source, pieces in groupby(read_file(name, path, reading), lambda piece: piece.source):
        if not _ABOUT_THE_SET.search(source):
            yield source, (record for piece in pieces for record in piece.records())


def _items(records: Iterable[Record], params: DecontaminateParams) -> Iterator[Item | None]:
    """In plain text an item is a line, with the choices and the answer below it. A source file is one item."""
    start, lines = 0, list[str]()
    for line, record in records:
        if not isinstance(record, Whole):
            yield item_of(record, line, params) if isinstance(record, dict) else None
            continue
        text = document(record.text, record.kind).texts[0]
        text = main_text(text, {}, IngestParams().html) if record.kind == HTML else text
        for number, part in enumerate(text.splitlines(), line):
            if lines and part.strip() and not (record.kind == CODE or LABEL.match(part.lstrip()) or ANSWER.match(part)):
                yield item_of({"text": "\n".join(lines)}, start, DecontaminateParams())
                lines = []
            start = start if lines else number
            lines.append(part)
    if lines:
        yield item_of({"text": "\n".join(lines)}, start, DecontaminateParams())


def _without_header(records: Iterable[Record]) -> Iterator[Item | None]:
    """MMLU's layout: the question, the choices, and the letter of the answer."""
    lines = (f"{record.text!s}\n" for _, record in records if isinstance(record, Whole))
    for number, row in enumerate(csv.reader(lines), 1):
        fits = len(row) > 3 and re.fullmatch("[A-J]", row[-1].strip())
        yield Item(str(number), row[0], row[1:-1], "") if fits else None
