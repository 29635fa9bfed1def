"""The corpus before and after: lengths, languages, types and sources."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.lengths import Chart, chart, length_counts
from taojin.analysis.shards import counted, verdict_columns
from taojin.store.run import Version
from taojin.store.shard import kept, tally
from taojin.text.compiled import Array

_SCRIPTS_NAMED = pa.array(["Hans", "Hant"])


@dataclass
class Profile:
    lengths_before: Array = field(default_factory=lambda: length_counts(np.empty(0)))
    lengths_after: Array = field(default_factory=lambda: length_counts(np.empty(0)))
    before: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """Records by `language`, `content_type`, `source` and `source_name`, of those that have one."""
    after: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def lengths(self) -> Chart:
        return chart({"before": self.lengths_before, "after": self.lengths_after})

    def add(self, rows: pa.ChunkedArray, staying: Array, **groups: pa.ChunkedArray) -> None:
        stays = pa.array(np.isin(rows, staying))
        for name, values in groups.items():
            self.before[name].update(tally(values))
            self.after[name].update(tally(values.filter(stays)))


def profile(version: Version) -> Profile:
    """From the input to `version`."""
    result = Profile()
    for shard in counted(version):
        last = shard.measured(version.stage, "row", "_chars")
        last = last.filter(kept(verdict_columns(shard, version.stage, ["reason"])))
        staying = last["row"].to_numpy()
        read = shard.measured("ingest", "row", "source", "input_chars")
        result.lengths_before += length_counts(read["input_chars"].drop_null().to_numpy())
        result.lengths_after += length_counts(last["_chars"].to_numpy())
        named = verdict_columns(shard, "ingest", ["source_name"])[0]
        result.add(read["row"], staying, source=read["source"], source_name=named)
        if "language" in shard.stages:
            found = shard.measured("language", "row", "language", "script", "content_type")
            result.add(found["row"], staying, language=_languages(found), content_type=found["content_type"])
    return result


def _languages(found: pa.Table) -> pa.ChunkedArray:
    with_script = pc.binary_join_element_wise(found["language"], found["script"], "-")
    return pc.if_else(pc.is_in(found["script"], _SCRIPTS_NAMED), with_script, found["language"])
