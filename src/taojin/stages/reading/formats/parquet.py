from collections.abc import Iterator
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.pieces import Piece, Problem, Record
from taojin.store.fields import to_values

_BATCH_ROWS = 64  # few, because a row may be a book


def read_parquet(source: Source) -> Iterator[Piece]:
    with source.seekable() as stream:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        # pandas stores an unnamed index as a column of its own.
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        batches: list[pa.RecordBatch] = []
        line, size = 1, 0
        for batch in file.iter_batches(_BATCH_ROWS, columns=names, use_threads=False):
            batches.append(batch)
            size += batch.get_total_buffer_size()
            if size >= source.params.shard_bytes:
                yield _piece(source.name, line, batches, size)
                batches, line, size = [], line + sum(map(len, batches)), 0
        if batches:
            yield _piece(source.name, line, batches, size)


def _piece(name: str, line: int, batches: list[pa.RecordBatch], size: int) -> Piece:
    table = pa.Table.from_batches(batches)
    schema = pa.schema([field.with_type(_plain(field.type)) for field in table.schema])
    return Piece(name, (line, len(table)), size, partial(_records, line, table), schema)


def _plain(kind: pa.DataType) -> pa.DataType:
    """Dictionaries and views are ways to hold values, not kinds of value."""
    if pa.types.is_dictionary(kind):
        return _plain(kind.value_type)
    return {pa.string_view(): pa.string(), pa.binary_view(): pa.binary()}.get(kind, kind)


def _records(first_line: int, table: pa.Table) -> Iterator[Record]:
    try:
        rows = zip(*map(to_values, table.columns), strict=True)
    except (ValueError, OverflowError) as error:  # a string that is not UTF-8, or a date past the year 9999
        if len(table) == 1:
            yield first_line, Problem("invalid_value", str(error))
        else:
            half = len(table) // 2
            yield from _records(first_line, table[:half])
            yield from _records(first_line + half, table[half:])
    else:
        names = table.column_names
        yield from enumerate((dict(zip(names, row, strict=True)) for row in rows), first_line)
