"""Take records apart into id, text and other fields, and collect those as a list per column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import batched, chain, repeat
from typing import Any

from taojin.stages.reading.pages import main_text
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import MAX_DEPTH, Piece, Problem, Whole
from taojin.stages.reading.shapes import HTML, TEXT, Segments, document, shape_of
from taojin.store.fields import to_json

MAX_FIELDS = 2000  # per shard: each is a column, and records that name their own fields would make millions of cells
_BATCH = 64  # records that are tried at once; an unusual one slows only its own batch
_NESTING = frozenset((dict, list))


@dataclass
class Rows:
    ids: list[str | None] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    """The segments of all rows. A row has one for each of its `names`."""
    names: list[tuple[str, ...]] = field(default_factory=list)
    roles: list[tuple[str, ...]] = field(default_factory=list)
    fields: list[dict[str, Any]] = field(default_factory=list)
    unreadable: dict[int, str] = field(default_factory=dict)
    """Reasons by row."""
    empty: dict[int, str] = field(default_factory=dict)


def read_rows(pieces: Iterable[Piece], params: IngestParams) -> Rows:
    rows, columns = Rows(), set[str]()
    for piece in pieces:
        for batch in batched(piece.records(), _BATCH, strict=False):
            lines, records = zip(*batch, strict=True)
            rows.sources += repeat(piece.source, len(lines))
            rows.lines += lines
            if not _add_usual(rows, records, columns, params):
                for record in records:
                    _add(rows, record, columns, params)
    return rows


def _add_usual(rows: Rows, records: Sequence[Any], columns: set[str], params: IngestParams) -> bool:
    """Do what `_add` would, a column at a time, if these are plain documents with the same known fields."""
    if set(map(type, records)) != {dict} or len(layouts := set(map(tuple, records))) != 1:
        return False
    shape = shape_of(layouts.pop(), params.text_field, params.id_field)
    if not (texts := shape.plain_texts(records)) or not all(texts) or any(map(str.isspace, texts)):
        return False
    if _could_be_too_large(max(map(len, texts)), params) or _too_deep(records):
        return False
    if not columns.issuperset(set(shape.fields) - {shape.text_field, shape.id_field}):
        return False
    for record in records:
        del record[shape.text_field]
    rows.ids += (_as_id(record.pop(shape.id_field, None)) for record in records)
    rows.texts += texts
    _, names, roles = document("", TEXT)
    rows.names += repeat(names, len(texts))
    rows.roles += repeat(roles, len(texts))
    rows.fields += records
    return True


def _add(rows: Rows, record: dict[str, Any] | Whole | Problem, columns: set[str], params: IngestParams) -> None:
    identifier, text, fields = _separate(record, params)
    if isinstance(text, Segments):
        whole = "".join(text.texts)
        if _could_be_too_large(len(whole), params) and len(whole.encode(errors="replace")) > params.max_record_bytes:
            text = Problem("too_large", "")
        elif not columns.issuperset(fields) and not _make_room(columns, fields):
            text = Problem("too_many_fields", "")
    if isinstance(text, Problem):
        rows.unreadable[len(rows.ids)], text, fields = text.reason, document(text.detail, TEXT), {}
    else:
        if not whole or whole.isspace():
            rows.empty[len(rows.ids)] = "empty"
        if text.names == (HTML,):
            text = document(main_text(whole, fields, params.html), HTML)
            if not text.texts[0].strip():
                rows.empty.setdefault(len(rows.ids), "no_main_text")
    rows.ids.append(identifier)
    rows.texts += text.texts
    rows.names.append(text.names)
    rows.roles.append(text.roles)
    rows.fields.append(fields)


def _separate(
    record: dict[str, Any] | Whole | Problem, params: IngestParams
) -> tuple[str | None, Segments | Problem, dict[str, Any]]:
    """A record's id, its text and its other fields."""
    if isinstance(record, dict):
        if _too_deep([record]):
            return None, Problem("too_deep", ""), {}
        shape = shape_of(tuple(record), params.text_field, params.id_field)
        text = shape.take(record)
        return _as_id(record.pop(shape.id_field, None)) if shape.id_field else None, text, record
    if isinstance(record, Whole):
        text = document(record.text, record.kind, params.encoding)
        return _as_id(record.fields.pop("id", None)), text, record.fields
    return None, record, {}


def _could_be_too_large(characters: int, params: IngestParams) -> bool:
    return 4 * characters > params.max_record_bytes


def _make_room(columns: set[str], fields: dict[str, Any]) -> bool:
    """Add the names of `fields` to `columns`, if they fit."""
    new = [name for name in fields if name not in columns]
    if fits := len(columns) + len(new) <= MAX_FIELDS:
        columns.update(new)
    return fits


def _as_id(value: object) -> str | None:
    if isinstance(value, str):
        return value if value.strip() else None
    if value is None or value != value:
        return None
    if isinstance(value, float) and value.is_integer():  # pandas turns a column of ids with a gap into floats
        return str(int(value))
    return to_json(value) if isinstance(value, dict | list) else str(value)


def _too_deep(records: Sequence[dict[str, Any]]) -> bool:
    if _NESTING.isdisjoint(map(type, chain.from_iterable(map(dict.values, records)))):
        return False
    level: Sequence[Any] = records
    for _ in range(MAX_DEPTH + 1):
        level = [v for item in level for v in (item.values() if type(item) is dict else item) if type(v) in _NESTING]
        if not level:
            return False
    return True
