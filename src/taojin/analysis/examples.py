"""Draw documents to show. Their text is raw here: only `taojin.text.excerpt` may put it on a page."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.shards import verdict_columns
from taojin.store.documents import joined
from taojin.store.run import Version
from taojin.store.shard import Shard
from taojin.text.compiled import Array

type Grouping = Callable[[pa.Table], Mapping[str, Any]]
"""From a shard's verdicts and measurements to groups, each as an Arrow mask of the documents in it."""


@dataclass(frozen=True)
class Example:
    id: str
    source: str
    line: int
    before: str
    after: str
    signals: dict[str, Any]


class _Pick(NamedTuple):
    rank: float
    shard: Shard
    signals: dict[str, Any]


def by_value(values: pa.Array | pa.ChunkedArray) -> dict[str, Any]:
    return {value: pc.equal(values, value) for value in values.unique().drop_null().to_pylist()}


def draw(shards: Iterable[Shard], condition: Callable[[pa.Table], Any], count: int, **options: Any) -> list[Example]:
    """`draw_groups`, for just one."""
    return draw_groups(shards, lambda signals: {"": condition(signals)}, count, **options).get("", [])


def draw_groups(
    shards: Iterable[Shard],
    grouping: Grouping,
    count: int,
    seed: int = 0,
    rank: Callable[[pa.Table], Array] | None = None,
) -> dict[str, list[Example]]:
    """Up to `count` documents of each group that has any: random ones, or those of the lowest `rank`."""
    rng = np.random.default_rng(seed)
    picks: dict[str, list[_Pick]] = defaultdict(list)
    for shard in shards:
        stage = shard.stages[-1]
        signals = shard.signals(stage).append_column("_edited", shard.measured(stage, "_edited")[0])
        ranks = rank(signals) if rank else rng.random(len(signals))
        for group, mask in grouping(signals).items():
            members = np.flatnonzero(mask.fill_null(False))
            if len(picks[group]) == count > 0:
                members = members[ranks[members] < picks[group][-1].rank]
            for at in members[np.argsort(ranks[members], kind="stable")[:count]]:
                picks[group].append(_Pick(ranks[at], shard, signals.slice(at, 1).to_pylist()[0]))
            picks[group] = sorted(picks[group], key=lambda pick: pick.rank)[:count]
    texts = _texts(pick for own in picks.values() for pick in own)
    return {
        group: [Example(**texts[pick.shard, pick.signals["row"]], signals=pick.signals) for pick in own]
        for group, own in picks.items()
        if own
    }


def _texts(picks: Iterable[_Pick]) -> dict[tuple[Shard, int], dict[str, Any]]:
    """By shard and row. Each shard is opened once."""
    rows: dict[Shard, list[int]] = defaultdict(list)
    for pick in picks:
        rows[pick.shard].append(pick.signals["row"])
    found = {}
    for shard, own in rows.items():
        before, after = shard.only(np.unique(own)).last_stage()
        table = before.select(["row", "id", "source", "line"])
        for record in table.append_column("before", joined(before)).append_column("after", joined(after)).to_pylist():
            found[shard, record.pop("row")] = record
    return found


def texts_by_id(version: Version, ids: Iterable[str], shards: Iterable[Shard] | None = None) -> dict[str, str]:
    """Those that are in `shards`, which by default are all."""
    wanted = pa.array(set(ids), pa.string())
    found: dict[str, str] = {}
    for shard in version.shards() if shards is None else shards:
        if len(found) == len(wanted):
            break
        named = verdict_columns(shard, "ingest", ["row", "id"])
        if len(rows := named["row"].filter(pc.is_in(named["id"], wanted))):
            documents = shard.only(rows.to_numpy()).documents()
            found.update(zip(documents["id"].to_pylist(), joined(documents).to_pylist(), strict=True))
    return found
