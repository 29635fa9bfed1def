"""The ledger: one row per input record, with its fate and every signal measured on its way."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.store.parquet import column
from taojin.store.shard import VERDICT, Shard, is_signal, kept


def ledger(shard: Shard) -> pa.Table:
    origin = shard.measured("ingest", "source", "line", "_unreadable")
    size = len(origin)
    names = ["stage", "reason", "value", "limit", "duplicate_of", "language", "content_type"]
    columns = {name: pa.nulls(size, pa.float64() if name in ("value", "limit") else pa.string()) for name in names}
    for stage in shard.stages:
        signals = shard.signals(stage)
        signals = signals.append_column("stage", pc.if_else(kept(signals), pa.scalar(None, pa.string()), stage))
        position = np.full(size, -1)
        position[signals["row"].to_numpy()] = np.arange(len(signals))
        signals = signals.take(pa.array(position, mask=position < 0))
        for name in filter(lambda name: name == "id" or is_signal(name), signals.column_names):
            values = column(signals, name)
            # At most one stage drops a record.
            columns[name] = pc.coalesce(columns[name], values) if name in ("stage", *VERDICT.names) else values
    went = pc.if_else(column(origin, "_unreadable").is_valid(), "unreadable", "dropped")
    status = pc.if_else(columns["reason"].is_null(), "kept", went)
    return pa.table(
        {"id": columns.pop("id"), "source": origin["source"], "line": origin["line"], "status": status, **columns}
    )
