from collections.abc import Iterator
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.pieces import Piece, Problem, Record, batches
from taojin.store.fields import to_values

_BATCH_BYTES, _MAX_BATCH_ROWS = 250_000, 256


def read_parquet(source: Source) -> Iterator[Piece]:
    with source.seekable() as stream:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        # pandas stores an unnamed index as a column of its own.
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        read = file.iter_batches(_batch_rows(file.metadata), columns=names, use_threads=False)
        schema, line = None, 1
        for parts, size in batches(((part, part.get_total_buffer_size()) for part in read), source.params.shard_bytes):
            table = pa.Table.from_batches(parts)
            schema = schema or pa.schema([field.with_type(_plain(field.type)) for field in table.schema])
            yield Piece(source.name, size, partial(_records, line, table), schema)
            line += len(table)


def _batch_rows(metadata: pq.FileMetaData) -> int:
    """Many posts, or one book. The cap is for repeated values, which the file's sizes count only once."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    row_bytes = max((group.total_byte_size / group.num_rows for group in groups if group.num_rows), default=0)
    return min(int(_BATCH_BYTES / (row_bytes + 1)) + 1, _MAX_BATCH_ROWS)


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
