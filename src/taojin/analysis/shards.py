"""Which shards a view or the report reads. Their number has a bound, so a larger corpus takes no longer to show."""

from collections import Counter
from collections.abc import Callable, Collection

import pyarrow as pa

from taojin.store.parquet import read_table
from taojin.store.run import Version
from taojin.store.shard import Shard, tally

COUNTED = 256
"""Shards whose totals are added up, from a column or two. That is all of a corpus of up to 2 GB."""
SAMPLED = 16
"""Shards whose signals are read in full, for figures and examples."""


def spread(version: Version, most: int | None) -> list[Shard]:
    """Evenly, because an input is often sorted by source or date."""
    total, stages = len(version.manifest.shards), list(version.manifest.chain)
    count = min(most or total, total)
    return [Shard(version.folder, (2 * i + 1) * total // (2 * count), stages) for i in range(count)]


def counted(version: Version) -> list[Shard]:
    return spread(version, COUNTED)


def sampled(version: Version) -> list[Shard]:
    return spread(version, SAMPLED)


def with_examples(
    version: Version, totals: Counter[str], count: int, holds: Callable[[Shard], Counter[str]]
) -> list[Shard]:
    """The sampled shards that hold any of these kinds of document, and more until there are `count` of each kind."""
    lacking = +Counter({kind: min(total, count) for kind, total in totals.items()})
    sample = {shard.index: shard for shard in sampled(version)} if lacking else {}
    chosen = []
    for index, shard in (sample | {shard.index: shard for shard in counted(version)}).items():
        if index not in sample and not lacking:
            break
        if (held := +holds(shard)) and (index in sample or held.keys() & lacking.keys()):
            chosen.append(shard)
        lacking -= held
    return chosen


def with_drops(version: Version, count: int) -> list[Shard]:
    """With examples of each reason for which the stage removed a document."""
    removed = version.counts.dropped + version.counts.unreadable
    return with_examples(version, removed, count, lambda own: tally(verdict_columns(own, version.stage, ["reason"])[0]))


def verdict_columns(shard: Shard, stage: str, names: Collection[str]) -> pa.Table:
    return read_table(shard.folder.verdicts(stage, shard.index), names.__contains__)
