"""Read and write one Parquet file, on one thread: the parallelism is across shards."""

from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from taojin.paths import replacing

_FEW_VALUES = {"source", "layout", "status", "stage", "reason", "language", "script"}


def write_table(table: pa.Table, path: Path) -> None:
    # Dictionaries and statistics of long texts cost more time than compressing them does.
    dictionary = [*_FEW_VALUES, "names.list.element", "roles.list.element"]
    with replacing(path) as partial:
        pq.write_table(table, partial, compression="zstd", use_dictionary=dictionary, write_statistics=False)


def read_table(path: Path, wanted: Callable[[str], bool] = lambda _: True) -> pa.Table:
    """The columns whose names are `wanted`, each in one chunk."""
    with pq.ParquetFile(path) as file:
        names = file.schema_arrow.names
        columns = None if all(map(wanted, names)) else list(filter(wanted, names))
        return file.read(columns, use_threads=False).combine_chunks()


def read_schema(path: Path) -> pa.Schema:
    return pq.read_schema(path)


def column(table: pa.Table, name: str) -> pa.Array:
    """A column as one array, copied only if it is in several chunks."""
    chunks = table[name]
    return chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
