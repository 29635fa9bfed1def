"""The benchmarks' inputs: read from the data folder, cut or grown to a size, and written in each format."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from warcio.warcwriter import WARCWriter

Row = dict[str, Any]
BOOK_BYTES = 2_000_000
SENTENCES_PER_DOCUMENT = 24


def read(stem: Path) -> list[Row]:
    """The rows of `stem.jsonl`, which may be compressed."""
    path = next(stem.parent.glob(f"{stem.name}.jsonl*"), None)
    if path is None:
        raise SystemExit(f"{stem}.jsonl is missing.")
    with pa.input_stream(path) as file:
        return [json.loads(line) for line in file.read().splitlines()]


def size(row: Row) -> int:
    return len((row.get("html") or row["text"]).encode())


def first(rows: Iterable[Row], megabytes: float) -> Iterator[Row]:
    """Rows until there is that much text, or there are no more."""
    total = 0
    for row in rows:
        yield row
        total += size(row)
        if total >= megabytes * 1e6:
            return


def books(rows: list[Row]) -> Iterator[Row]:
    """Documents joined as the chapters of long ones."""
    rest = iter(rows)
    for number in count():
        if not (chapters := [row["text"] for row in first(rest, BOOK_BYTES / 1e6)]):
            return
        yield {"id": str(number), "text": "\n\n".join(chapters)}


def recombined(rows: list[Row]) -> Iterator[Row]:
    """Endless distinct documents, made of these documents' sentences. Repeats would only measure exact dedup."""
    sentences, rng = [s for row in rows for s in re.findall(r"[^。\n]{10,120}。", row["text"])], random.Random(0)
    for number in count():
        chosen = rng.choices(sentences, k=SENTENCES_PER_DOCUMENT)
        yield {"id": str(number), "text": "\n".join("".join(chosen[at : at + 6]) for at in range(0, len(chosen), 6))}


def write_jsonl(path: Path, rows: Iterable[Row], opener: Callable[..., Any] = open, encoding: str = "utf-8") -> None:
    with opener(path, "wt", encoding=encoding) as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def write_csv(path: Path, rows: list[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])


def write_xlsx(path: Path, rows: list[Row]) -> None:
    with xlsxwriter.Workbook(path, {"strings_to_urls": False, "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate([rows[0].keys(), *(row.values() for row in rows)]):
            sheet.write_row(number, 0, list(cells))


def write_xml(path: Path, rows: list[Row]) -> None:
    records = (f"<doc><id>{row['id']}</id><text>{escape(row['text'])}</text></doc>\n" for row in rows)
    path.write_text(f"<docs>\n{''.join(records)}</docs>\n", "utf-8")


def write_wet(path: Path, rows: list[Row]) -> None:
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        for row in rows:
            url, body = f"https://example.com/{row['id']}", io.BytesIO(row["text"].encode())
            writer.write_record(writer.create_warc_record(url, "conversion", body, warc_content_type="text/plain"))


def write_folder(path: Path, rows: list[Row]) -> None:
    path.mkdir()
    for row in rows:
        (path / f"{row['id']}.txt").write_text(row["text"], "utf-8")


def write_zip(path: Path, rows: list[Row]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for row in rows:
            archive.writestr(f"{row['id']}.txt", row["text"])


WRITERS: dict[str, Callable[[Path, list[Row]], object]] = {
    "lines.jsonl": write_jsonl,
    "gb18030.jsonl": partial(write_jsonl, encoding="gb18030"),
    "lines.jsonl.gz": partial(write_jsonl, opener=partial(gzip.open, compresslevel=1)),
    "lines.jsonl.zst": partial(write_jsonl, opener=zstd.open),
    "lines.jsonl.bz2": partial(write_jsonl, opener=bz2.open),
    "lines.jsonl.xz": partial(write_jsonl, opener=partial(lzma.open, preset=0)),
    "array.json": lambda path, rows: path.write_text(json.dumps(rows, ensure_ascii=False, indent=1), "utf-8"),
    "table.parquet": lambda path, rows: pq.write_table(pa.Table.from_pylist(rows), path),
    "table.csv": write_csv,
    "table.xlsx": write_xlsx,
    "records.xml": write_xml,
    "texts.wet": write_wet,
    "folder-of-txt": write_folder,
    "txt-files.zip": write_zip,
}
