"""One part of a run's exported corpus or ledger, without the others."""

import pyarrow as pa

from taojin.store.parquet import read_table
from taojin.store.run import Run


def count_parts(run: Run) -> int:
    return sum(name.startswith("ledger/") for name in run.manifest.files)


def read_part(run: Run, output: str, shard: int, *columns: str) -> pa.Table:
    """Those of `columns` that the `corpus` or `ledger` has; by default, all."""
    return read_table(run.folder.root / output / run.folder.part(shard), lambda name: not columns or name in columns)
