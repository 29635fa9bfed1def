"""Read a stage's stored signals without holding the corpus in memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from taojin.store.run import Version
from taojin.store.shard import tally

SAMPLE_ROWS = 200_000


def signal_tables(version: Version) -> Iterator[pa.Table]:
    return (shard.signals(version.stage) for shard in version.shards())


def sample_tables(tables: Iterable[pa.Table], rows: int) -> pa.Table:
    """All the rows, or a random 200,000."""
    share, rng = SAMPLE_ROWS / max(rows, 1), np.random.default_rng(0)
    return pa.concat_tables(table.filter(rng.random(len(table)) < share) for table in tables)


def sample_signals(version: Version) -> pa.Table:
    return sample_tables(signal_tables(version), version.counts.documents_in)


def tally_signal(version: Version, name: str) -> Counter[Any]:
    return sum((tally(table[name]) for table in signal_tables(version)), Counter())


def sum_signals(version: Version, prefix: str) -> Counter[str]:
    """The totals of the signals whose names start with `prefix`."""
    totals: Counter[str] = Counter()
    for table in signal_tables(version):
        names = [name for name in table.column_names if name.startswith(prefix)]
        totals.update({name.removeprefix(prefix): int(table[name].to_numpy().sum()) for name in names})
    return totals
