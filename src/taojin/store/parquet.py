"""Read and write one Parquet file, on one thread: the parallelism is across shards."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from taojin.errors import TaojinError
from taojin.paths import replacing
from taojin.store.files import in_memory, open_parts

_PART_BYTES = 1_000_000
_LEVEL = 2  # level 1 passes over repeats of two Chinese characters, and leaves a quarter more bytes
_FEW_VALUES = {"source", "layout", "status", "stage", "reason", "language", "script", "content_type"}


def write_table(table: pa.Table, path: Path, in_parts: bool = False) -> None:
    """`in_parts` makes row groups of about a megabyte, so that a few documents can be read without the rest."""
    # Dictionaries and statistics of long texts cost more time than compressing them does.
    dictionary = [*sorted(_FEW_VALUES), "names.list.element", "roles.list.element"]
    group = math.ceil(len(table) / max(table.nbytes / _PART_BYTES, 1)) if in_parts and len(table) else None
    ascending = dict.fromkeys({"row"} & {f.name for f in table.schema if f.type == pa.int32()}, "DELTA_BINARY_PACKED")
    options = {"compression_level": _LEVEL, "column_encoding": ascending or None, "write_statistics": False}
    with replacing(path) as partial:
        pq.write_table(table, partial, group, compression="zstd", use_dictionary=dictionary, **options)


def read_table(
    path: Path, wanted: Callable[[str], bool] = lambda _: True, rows: Any = None, reader: object = None
) -> pa.Table:
    """The columns whose names are `wanted`, each in one chunk; with `rows`, only where `row` is one of those."""
    with _naming_damage(path), in_memory(path, reader) as source:
        file = pq.ParquetFile(source, pre_buffer=False)  # which would hand each read to another thread
        names = file.schema_arrow.names
        columns = None if all(map(wanted, names)) else list(filter(wanted, names))
        if rows is None:
            return file.read(columns, use_threads=False).combine_chunks()
        stored = file.read(["row"], use_threads=False)[0].to_numpy()
        places = np.flatnonzero(np.isin(stored, rows, kind="sort"))
        sizes = np.array([file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)], int)
        owners = np.searchsorted(np.cumsum(sizes), places, "right")
        is_read = np.bincount(owners, minlength=len(sizes)) > 0
        table = file.read_row_groups(np.flatnonzero(is_read).tolist(), columns, use_threads=False)
        return table.take(places - np.cumsum(sizes * ~is_read)[owners]).combine_chunks()


def read_schema(path: Path) -> pa.Schema:
    with _naming_damage(path), open_parts(path) as source:
        return pq.read_schema(source)


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    """A power cut can leave a file empty under its final name."""
    try:
        yield
    except pa.ArrowInvalid:
        raise TaojinError(f"{path} is damaged. Delete it and the run's .taojin folder, and run again.") from None


def column(table: pa.Table, name: str) -> pa.Array:
    """A column as one array, copied only if it is in several chunks."""
    chunks = table[name]
    return chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()


def columns_of(table: pa.Table) -> dict[str, pa.ChunkedArray]:
    return dict(zip(table.column_names, table.columns, strict=True))
