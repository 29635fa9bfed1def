"""A sample as a spreadsheet, and the marks that come back in it."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from taojin.analysis.review.items import Item
from taojin.analysis.review.labels import Labels, Mark, Subject
from taojin.errors import TaojinError
from taojin.hashing import hash_values
from taojin.paths import replacing
from taojin.stages.reading.dialogues import canonical
from taojin.stages.reading.files import read_file
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import Problem
from taojin.text.excerpt import excerpt

_COLUMNS = {"item": 12, "label": 9, "text": 80, "other": 50, "question": 30}  # and their widths
_WORDS: dict[Mark, str] = {
    "keep": "keep kept k yes y true 1 保留 留 是",
    "drop": "drop dropped d no n false 0 丢弃 丟棄 丢 删除 刪除 否",
}
_MARKS = {word: mark for mark, words in _WORDS.items() for word in words.split()}
_UNDECIDED = ("", "?", "-", "skip", "n/a", "na", "nan", "null", "none", "跳过")
_FORMULA = re.compile(r"^(?=\s*[=+\-@＝＋－＠])", re.MULTILINE)
_AFTER_SEPARATOR = re.compile(r"(?<=[;\t])(?=[\s\"]*[=+\-@])")


def item_id(sample: str, subject: Subject) -> str:
    """It starts with a letter that is no digit's, so no spreadsheet takes it for a number or a date."""
    return f"tj{hash_values(sample, subject)[:12]}"


def write_sheet(path: Path, sample: str, items: list[Item]) -> None:
    suffix = path.suffix.lower()
    if suffix not in (".xlsx", ".csv"):
        raise TaojinError(f"Name a spreadsheet that ends in .xlsx or .csv, unlike {path.name}.")
    rows = [list(_COLUMNS)]
    for item in items:
        text, other, *_ = [pane[0][0] for pane in item.panes] + [""]
        rows.append([item_id(sample, (item.question, item.key)), "", _inert(text), _inert(other), item.prompt])
    with replacing(path) as partial:
        if suffix == ".xlsx":
            _write_workbook(partial, rows)
        else:
            with partial.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the BOM
                csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)


def _inert(text: str) -> str:
    """No formula, even once the file is saved as CSV and opened where the separator is a semicolon.

    >>> _inert("=1+1;@SUM(A1)")
    "'=1+1;'@SUM(A1)"
    """
    return _AFTER_SEPARATOR.sub("'", _FORMULA.sub("'", text))


def _write_workbook(path: Path, rows: list[list[str]]) -> None:
    import xlsxwriter

    with path.open("wb") as file, xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("review")
        plain, bold = book.add_format({"text_wrap": True, "valign": "top"}), book.add_format({"bold": True})
        for column, width in enumerate(_COLUMNS.values()):
            sheet.set_column(column, column, width + 4, plain)
            for row, cells in enumerate(rows):
                sheet.write_string(row, column, cells[column], plain if row else bold)
        choices = {"validate": "list", "source": ["keep", "drop", "保留", "丢弃"], "show_error": False}
        sheet.data_validation(1, 1, len(rows), 1, choices)
        sheet.autofilter(0, 0, len(rows) - 1, len(_COLUMNS) - 1)
        sheet.freeze_panes(1, 2)


def read_sheet(path: Path, labels: Labels) -> dict[str, dict[Subject, Mark]]:
    """The marks, by sample. One that is unclear stops the whole file."""
    known = {
        item_id(sample.id, subject): (sample.id, subject)
        for sample in labels.samples.values()
        for subject in ((draw.question, draw.key) for draw in sample.draws)
    }
    marks: dict[str, dict[Subject, Mark]] = defaultdict(dict)
    for line, name, word in _rows(path):
        if word in _UNDECIDED or (not name.startswith("tj") and word not in _MARKS):  # a note under the table
            continue
        place = f"{path}, row {line}"
        if name not in known:
            raise TaojinError(f"{place}: no sample in {labels.folder} has the item '{excerpt(name, 30)}'.")
        if word not in _MARKS:
            raise TaojinError(f"{place}: '{excerpt(word, 30)}' is not a label. Write keep, drop, 保留 or 丢弃.")
        sample, subject = known[name]
        if marks[sample].setdefault(subject, _MARKS[word]) != _MARKS[word]:
            raise TaojinError(f"{place}: {name} is marked both keep and drop.")
    return marks


def _rows(path: Path) -> Iterator[tuple[int, str, str]]:
    if not path.is_file():
        raise TaojinError(f"There is no spreadsheet at {path}.")
    kind: Any = "csv" if path.suffix.lower() == ".txt" else None  # Excel's "Unicode text"
    has_columns = False
    for piece in read_file(path.name, path, IngestParams(format=kind, text_field="label")):
        for line, record in piece.records():
            if isinstance(record, Problem):
                raise TaojinError(f"{path}, row {line}, cannot be read ({record.reason}). Save it as .xlsx.")
            cells = {canonical(name): cell for name, cell in record.items()} if isinstance(record, dict) else {}
            has_columns |= {"item", "label"} <= cells.keys()
            yield line, _word(cells.get("item")), _word(cells.get("label"))
    if not has_columns:
        raise TaojinError(f"{path} has no rows under the headings item and label.")


def _word(cell: object) -> str:
    return "" if cell is None else unicodedata.normalize("NFKC", str(cell)).lower().strip(" \t\r\n\u200b'\".。")
