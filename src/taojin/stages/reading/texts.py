"""Read files for a purpose other than cleaning them: trusted text, test questions, evaluation text."""

from collections.abc import Iterator
from typing import Any

from taojin.stages.reading.discovery import discover
from taojin.stages.reading.files import read_file
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import Problem, Whole, pack
from taojin.stages.reading.table import build_table
from taojin.store.documents import joined


def read_records(paths: list[str], params: IngestParams) -> Iterator[tuple[str, int, dict[str, Any] | Whole | Problem]]:
    """Each record as its reader gives it, with its source and line."""
    for name, path in discover(paths).items():
        for piece in read_file(name, path, params):
            yield from ((piece.source, line, record) for line, record in piece.records())


def read_texts(paths: list[str]) -> Iterator[str]:
    """The text of every readable record that has one, as ingest would find it by default."""
    params = IngestParams()
    pieces = (piece for name, path in discover(paths).items() for piece in read_file(name, path, params))
    for shard in pack(pieces, params.shard_bytes):
        table = build_table(shard, params)
        has_text = table["_unreadable"].is_null().to_numpy() & table["_empty"].is_null().to_numpy()
        yield from joined(table).filter(has_text).to_pylist()
