"""Parse one shard's pieces into the table that ingest stores."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from ftfy.fixes import fix_surrogates

from taojin.stages.reading.pages import main_text
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import MAX_DEPTH, Piece, Problem, Whole
from taojin.stages.reading.shapes import HTML, TEXT, Segments, document, shape_of
from taojin.store.documents import FIELD, SEGMENTS, lengths
from taojin.store.fields import to_column, to_json

MAX_FIELDS = 2000  # per shard: each is a column, and records that name their own fields would make millions of cells


class _Row(NamedTuple):
    id: str | None
    source: str
    line: int
    text: Segments
    fields: dict[str, Any]
    problem: str | None
    empty: str | None


def build_table(pieces: list[Piece], params: IngestParams) -> pa.Table:
    rows = list(_rows(pieces, params))
    schema = pieces[0].schema if pieces else None
    try:
        return _to_table(rows, schema)
    except UnicodeEncodeError:
        return _to_table(without_surrogates(rows), schema)


def _rows(pieces: list[Piece], params: IngestParams) -> Iterator[_Row]:
    columns: set[str] = set()
    for piece in pieces:
        for line, record in piece.records():
            identifier, text, fields = _separate(record, params)
            if isinstance(text, Segments) and not columns.issuperset(fields):
                if len(columns.union(fields)) > MAX_FIELDS:
                    text = Problem("too_many_fields", "")
                else:
                    columns.update(fields)
            if isinstance(text, Problem):
                yield _Row(identifier, piece.source, line, document(text.detail, TEXT), {}, text.reason, None)
                continue
            empty = "empty" if _is_blank(text) else None
            if text.names == (HTML,):
                text = document(main_text(text.texts[0], fields, params.html), HTML)
                empty = empty or ("no_main_text" if _is_blank(text) else None)
            yield _Row(identifier, piece.source, line, text, fields, None, empty)


def _separate(
    record: dict[str, Any] | Whole | Problem, params: IngestParams
) -> tuple[str | None, Segments | Problem, dict[str, Any]]:
    """A record's id, its text and its other fields."""
    if isinstance(record, Problem):
        return None, record, {}
    text: Segments | Problem
    if isinstance(record, Whole):
        fields, id_field, text = record.fields, "id", document(record.text, record.kind)
    elif any(_too_deep(value) for value in record.values() if isinstance(value, dict | list)):
        return None, Problem("too_deep", ""), {}
    else:
        shape = shape_of(tuple(record), params.text_field, params.id_field)
        fields, id_field, text = record, shape.id_field or "", shape.take(record)
    if isinstance(text, Segments) and _too_large(text, params.max_record_bytes):
        text = Problem("too_large", "")
    return _as_id(fields.pop(id_field, None)) if id_field else None, text, fields


def _is_blank(text: Segments) -> bool:
    return not any(part and not part.isspace() for part in text.texts)


def _too_large(text: Segments, limit: int) -> bool:
    could_be = 4 * sum(map(len, text.texts)) > limit
    return could_be and sum(len(part.encode(errors="replace")) for part in text.texts) > limit


def _as_id(value: object) -> str | None:
    if isinstance(value, str):
        return value if value.strip() else None
    if value is None or value != value:
        return None
    if isinstance(value, float) and value.is_integer():  # pandas turns a column of ids with a gap into floats
        return str(int(value))
    return to_json(value) if isinstance(value, dict | list) else str(value)


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        children = (child for item in level for child in (item.values() if isinstance(item, dict) else item))
        if not (level := [child for child in children if isinstance(child, dict | list)]):
            return False
    return True


def _to_table(rows: list[_Row], schema: pa.Schema | None) -> pa.Table:
    ids, sources, lines, texts, fields, problems, empty = zip(*rows, strict=True) if rows else [()] * len(_Row._fields)
    layouts = list(map(tuple, fields))
    columns = {
        "row": np.arange(len(rows), dtype=np.int32),
        "id": pa.array(ids, pa.string()),
        "source": pa.array(sources, pa.string()),
        "line": pa.array(lines, pa.int64()),
        "segments": pa.array([text.texts for text in texts], SEGMENTS),
        "names": pa.array([text.names for text in texts], pa.list_(pa.string())),
        "roles": pa.array([text.roles for text in texts], pa.list_(pa.string())),
        "layout": pa.array(map(_layout_json, layouts), pa.string()),
        "_unreadable": pa.array(problems, pa.string()),
        "_empty": pa.array(empty, pa.string()),
        "_edited": np.zeros(len(rows), bool),
    }
    for name in dict.fromkeys(name for layout in dict.fromkeys(layouts) for name in layout):
        kind = schema.field(name).type if schema and name in schema.names else None
        columns[FIELD + name] = to_column([record.get(name) for record in fields], kind)
    table = pa.table(columns)
    chars = lengths(table)
    readable = table["_unreadable"].is_null().to_numpy()
    return table.append_column("_chars", [chars]).append_column("input_chars", pa.array(chars, mask=~readable))


_layout_json = lru_cache(maxsize=4096)(to_json)


def without_surrogates(value: Any) -> Any:
    """JSON and Python can spell half of a surrogate pair, and UTF-8 cannot. It becomes U+FFFD."""
    if isinstance(value, str):
        return fix_surrogates(value)
    if isinstance(value, dict):
        return {without_surrogates(key): without_surrogates(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return getattr(value, "_make", type(value))(map(without_surrogates, value))
    return value
