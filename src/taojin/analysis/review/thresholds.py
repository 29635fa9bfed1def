"""Every limit of a run, with its key in params.yaml and the records that it governs."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.stages.base import Stage
from taojin.stages.pipeline import rebuild
from taojin.stages.rules.custom import PREFIX
from taojin.stages.section import Limit, flatten
from taojin.store.run import Version
from taojin.text.compiled import Array


class Threshold(NamedTuple):
    key: str | None
    stage: str
    limit: Limit
    source: str | None = None
    """The named source whose own limit this is."""
    exempt: tuple[str, ...] = ()
    """The named sources that override it."""

    def values(self, records: pa.Table) -> Array:
        """The signal that it bounds, and NaN for the records that it does not govern."""
        if self.limit.signal not in records.column_names:
            return np.full(len(records), np.nan)
        governed = ~among(records["source_name"], *self.exempt) if self.exempt else np.ones(len(records), bool)
        if self.source:
            governed &= among(records["source_name"], self.source)
        if self.limit.scope:
            governed &= among(records["content_type"], self.limit.scope)
        return np.where(governed, records[self.limit.signal].to_numpy(), np.nan)


def among(strings: pa.ChunkedArray, *wanted: str) -> Array:
    return pc.is_in(strings, pa.array(wanted, pa.string())).to_numpy(zero_copy_only=False)


def thresholds(version: Version) -> Iterator[Threshold]:
    for step in version.steps[1:]:
        stage = rebuild(step)
        general, theirs = stage.limits(), {name: stage.for_source(name).limits() for name in stage.by_source}
        for limit in general:
            exempt = tuple(name for name, limits in theirs.items() if limit not in limits)
            yield Threshold(_key(stage, limit), stage.name, limit, exempt=exempt)
        for name, limits in theirs.items():
            for limit in (limit for limit in limits if limit not in general):
                key = _key(stage.for_source(name), limit)
                yield Threshold(key and f"sources.{name}.set.{key}", stage.name, limit, source=name)


def _key(stage: Stage[Any], limit: Limit) -> str | None:
    if stage.name == "dedup":
        return "dedup.near.threshold" if limit.signal == "similarity" else None
    if stage.name == "rules" and limit.signal.startswith(PREFIX):
        return f"rules.custom.{limit.signal.removeprefix(PREFIX)}.{'min' if limit.is_minimum else 'max'}"
    keys = (key for key, _ in flatten({stage.name: stage.params.model_dump()}))
    return next((key for key in keys if key.endswith(f".{limit.rule}")), None)
