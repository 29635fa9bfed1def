"""The corpus before and after: lengths, languages, types and sources. Each is counted when it is first asked for."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.lengths import Lengths, length_counts
from taojin.analysis.shards import counted, verdict_columns
from taojin.store.run import Version
from taojin.store.shard import Shard, kept, tally
from taojin.text.compiled import Array

_SCRIPTS_NAMED = pa.array(["Hans", "Hant"])


class Tallies(NamedTuple):
    """Records by some value, of those that have one."""

    before: Counter[str]
    after: Counter[str]


class Profile:
    """From the input to `version`."""

    def __init__(self, version: Version) -> None:
        self._version = version

    @cached_property
    def lengths(self) -> Lengths:
        before, after = length_counts(np.empty(0)), length_counts(np.empty(0))
        for shard, staying in self._staying.items():
            before += length_counts(shard.measured("ingest", "input_chars")[0].drop_null().to_numpy())
            last = shard.measured(self._version.stage, "row", "_chars")
            after += length_counts(last["_chars"].to_numpy()[np.isin(last["row"], staying)])
        return Lengths(before, after)

    @cached_property
    def files(self) -> Tallies:
        return self._tallies(lambda shard: shard.measured("ingest", "row", "source"))

    @cached_property
    def named_sources(self) -> Tallies:
        has_any = bool(self._version.steps[0].parameters.get("sources"))
        return self._tallies(lambda shard: verdict_columns(shard, "ingest", ["row", "source_name"]), has_any)

    @cached_property
    def languages(self) -> Tallies:
        return self._tallies(_languages, self._was_detected)

    @cached_property
    def content_types(self) -> Tallies:
        return self._tallies(lambda shard: shard.measured("language", "row", "content_type"), self._was_detected)

    @property
    def _was_detected(self) -> bool:
        return "language" in self._version.manifest.chain

    @cached_property
    def _staying(self) -> dict[Shard, Array]:
        tables = ((own, verdict_columns(own, own.stages[-1], ["row", "reason"])) for own in counted(self._version))
        return {shard: verdicts["row"].to_numpy()[kept(verdicts)] for shard, verdicts in tables}

    def _tallies(self, read: Callable[[Shard], pa.Table], has_any: bool = True) -> Tallies:
        """`read` gives two columns: the row and its value."""
        tallies = Tallies(Counter(), Counter())
        for shard, staying in self._staying.items() if has_any else ():
            rows, values = read(shard).columns
            tallies.before.update(tally(values))
            tallies.after.update(tally(values.filter(np.isin(rows, staying))))
        return tallies


def _languages(shard: Shard) -> pa.Table:
    found = shard.measured("language", "row", "language", "script")
    with_script = pc.binary_join_element_wise(found["language"], found["script"], "-")
    names = pc.if_else(pc.is_in(found["script"], _SCRIPTS_NAMED), with_script, found["language"])
    return pa.table({"row": found["row"], "language": names})
