"""Documents in the shape that users get: `id`, `text` and the record's other fields."""

import json
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from taojin.store import fields, files
from taojin.store.documents import FIELD, field_names, joined, segment_offsets, segments
from taojin.store.folder import RunFolder
from taojin.store.parquet import column, read_schema, read_table

type FieldTypes = dict[str, pa.DataType]


def field_types(folder: RunFolder, shards: int) -> FieldTypes:
    """One type per field, for the whole corpus."""
    paths = [folder.measured("ingest", index) for index in range(shards)]
    seen: dict[str, dict[int, pa.DataType]] = {}
    for index, schema in enumerate(files.each(folder.root, read_schema, paths)):
        for name in field_names(schema):
            seen.setdefault(name, {})[index] = schema.field(name).type
    types = {name: fields.common_type(kinds.values()) for name, kinds in seen.items()}
    for name, kinds in seen.items():
        for index, kind in kinds.items():
            if types[name] not in (kind, fields.JSON):  # widening can still fail: not every integer is a float
                types[name] = fields.convert(column(read_table(paths[index], name.__eq__), name), types[name]).type
    return types


def as_table(documents: pa.Table, types: FieldTypes) -> pa.Table:
    documents = _with_segments_in_place(documents)
    columns = {"id": column(documents, "id"), "text": joined(documents).cast(pa.string())}
    for name, kind in types.items():
        present = name in documents.column_names
        values = fields.convert(column(documents, name) if present else pa.nulls(len(documents)), kind)
        columns[_free_name(name, ("id", "text"), types)] = values.storage if kind == fields.JSON else values
    return pa.table(columns)


def as_dicts(documents: pa.Table) -> Iterator[dict[str, Any]]:
    """Each record with the fields that it came with, and no others. A dialogue gets no joined `text`."""
    documents = _with_segments_in_place(documents)
    values = {name: fields.to_values(documents[name]) for name in field_names(documents.schema)}
    ids, layouts, roles = (documents[name].to_pylist() for name in ("id", "layout", "roles"))
    for row, text in enumerate(joined(documents).to_pylist()):
        record = {"id": ids[row], "text": text} if roles[row] == ["text"] else {"id": ids[row]}
        ours = tuple(record)
        for name in (FIELD + name for name in json.loads(layouts[row])):
            record[_free_name(name, ours, values)] = values[name][row]
        yield record


def _free_name(stored: str, ours: tuple[str, ...], others: dict[str, Any]) -> str:
    """A field called `text` that was not the text comes out as `original_text`, and likewise for `id`."""
    name = stored.removeprefix(FIELD)
    while name in ours or (FIELD + name != stored and FIELD + name in others):
        name = f"original_{name}"
    return name


def _with_segments_in_place(documents: pa.Table) -> pa.Table:
    """Put each segment of a dialogue back into the field that ingest took it from."""
    roles = column(documents, "roles").flatten()
    if roles.unique().to_pylist() in ([], ["text"]):
        return documents
    offsets, paths = segment_offsets(documents), column(documents, "names").flatten().to_pylist()
    texts, parts = segments(documents).to_pylist(), roles.to_pylist()
    filled: dict[str, list[Any]] = {}
    for row in range(len(documents)):
        for at in range(offsets[row], offsets[row + 1]):
            if parts[at] != "text" and paths[at]:
                name, *steps = paths[at].split("/")
                if name not in filled:
                    filled[name] = fields.to_values(documents[FIELD + name])
                holder: Any = filled[name]
                key: Any = row
                for step in steps:
                    holder = holder[key]
                    key = int(step) if isinstance(holder, list) else step
                holder[key] = texts[at]
    for name, values in filled.items():
        position = documents.column_names.index(FIELD + name)
        refilled = fields.to_column(values, documents[position].type)
        documents = documents.set_column(position, FIELD + name, refilled)
    return documents
