"""Draw documents to show. Their text is raw here: only `taojin.text.excerpt` may put it on a page."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.store.documents import joined
from taojin.store.parquet import column
from taojin.store.run import Version
from taojin.store.shard import kept

Grouping = Callable[[pa.Table], pa.Array]
"""From a shard's verdicts and measurements to each document's group, or null to leave it out."""


@dataclass(frozen=True)
class Example:
    id: str
    source: str
    line: int
    before: str
    after: str
    signals: dict[str, Any]


def by_reason(signals: pa.Table) -> pa.Array:
    return column(signals, "reason")


def where(condition: Callable[[pa.Table], Any], group: str = "") -> Grouping:
    return lambda signals: pc.if_else(condition(signals), group, pa.scalar(None, pa.string())).combine_chunks()


def draw(version: Version, grouping: Grouping, count: int, seed: int = 0) -> dict[str, list[Example]]:
    """Up to `count` random documents from each group, among those that reached the stage."""
    rng, shards = np.random.default_rng(seed), list(version.shards())
    drawn: dict[str, list[tuple[float, int, int, dict[str, Any]]]] = defaultdict(list)
    for shard in shards:
        if grouping is by_reason and kept(shard.verdicts(version.stage)).all():
            continue
        signals = shard.signals(version.stage).append_column("_edited", shard.measured(version.stage, "_edited")[0])
        groups, lots = grouping(signals), rng.random(len(signals))
        for group in groups.unique().drop_null().to_pylist():
            members = np.flatnonzero(pc.equal(groups, group).fill_null(False).to_numpy(zero_copy_only=False))
            luckiest = members[np.argsort(lots[members])[:count]]
            found = zip(luckiest, signals.take(luckiest).to_pylist(), strict=True)
            drawn[group] = sorted([*drawn[group], *((lots[at], shard.index, at, row) for at, row in found)])[:count]
    wanted: dict[int, list[tuple[str, int, dict[str, Any]]]] = defaultdict(list)
    for group, winners in drawn.items():
        for _, index, at, row in winners:
            wanted[index].append((group, at, row))
    examples: dict[str, list[Example]] = {group: [] for group in drawn}
    for index, picks in sorted(wanted.items()):
        rows, order = np.unique([row["row"] for _, _, row in picks], return_inverse=True)
        before, after = (table.take(order) for table in shards[index].only(rows).last_stage())
        origins = before.select(["id", "source", "line"]).to_pylist()
        texts = zip(joined(before).to_pylist(), joined(after).to_pylist(), strict=True)
        for (group, _, row), origin, (old, new) in zip(picks, origins, texts, strict=True):
            examples[group].append(Example(**origin, before=old, after=new, signals=row))
    return examples


def texts_by_id(version: Version, ids: Iterable[str]) -> dict[str, str]:
    wanted = pa.array(set(ids), pa.string())
    found: dict[str, str] = {}
    for shard in version.shards():
        verdicts = shard.verdicts("ingest")
        if len(rows := verdicts["row"].filter(pc.is_in(verdicts["id"], wanted))):
            documents = shard.only(rows.to_numpy()).documents()
            found.update(zip(documents["id"].to_pylist(), joined(documents).to_pylist(), strict=True))
    return found
