"""Totals and samples of a stage's stored signals."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from taojin.analysis.shards import counted, sampled, verdict_columns
from taojin.store.parquet import read_table
from taojin.store.run import Version
from taojin.store.shard import Shard, tally

SAMPLE_ROWS = 200_000


def sample_tables(tables: Iterable[pa.Table], rows: int) -> pa.Table:
    """Of tables with about that many rows in all: every row, or a random 200,000."""
    share, rng = SAMPLE_ROWS / max(rows, 1), np.random.default_rng(0)
    return pa.concat_tables(table if share >= 1 else table.filter(rng.random(len(table)) < share) for table in tables)


def sample_signals(version: Version, read: Callable[[Shard, str], pa.Table] = Shard.signals) -> pa.Table:
    shards = sampled(version)
    rows = version.counts.documents_in * len(shards) // len(version.manifest.shards)
    return sample_tables((read(shard, version.stage) for shard in shards), rows)


def tally_verdicts(version: Version, name: str) -> Counter[Any]:
    """Documents by their value in one column of the stage's verdicts."""
    return sum((tally(verdict_columns(shard, version.stage, [name])[0]) for shard in counted(version)), Counter())


def sum_signals(version: Version, prefix: str) -> Counter[str]:
    """The totals of the measurements whose names start with `prefix`."""
    totals: Counter[str] = Counter()
    for shard in counted(version):
        totals.update(sums_in(shard, prefix))
    return totals


def sums_in(shard: Shard, prefix: str) -> Counter[str]:
    table = read_table(shard.folder.measured(shard.stages[-1], shard.index), lambda name: name.startswith(prefix))
    return Counter({name.removeprefix(prefix): int(table[name].to_numpy().sum()) for name in table.column_names})
