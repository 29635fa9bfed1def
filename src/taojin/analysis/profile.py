"""The corpus before and after: lengths, languages, types and sources, counted over every record."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.lengths import length_counts
from taojin.store.ledger import ledger
from taojin.store.run import Version
from taojin.store.shard import Shard, kept, tally
from taojin.text.compiled import Array

_SCRIPTS_NAMED = pa.array(["Hans", "Hant"])


@dataclass
class Profile:
    lengths_before: Array = field(default_factory=lambda: length_counts(np.empty(0)))
    lengths_after: Array = field(default_factory=lambda: length_counts(np.empty(0)))
    before: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """Records by `language`, `content_type`, `source` and `source_name`, of those that have one."""
    after: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))


def profile(version: Version) -> Profile:
    """From the input to `version`."""
    result = Profile()
    for shard in version.shards():
        rows = ledger(Shard(shard.folder, shard.index, [s for s in shard.stages if s in ("ingest", "language")]))
        last = shard.measured(version.stage, "row", "_chars").filter(kept(shard.verdicts(version.stage)))
        result.lengths_before += length_counts(rows["input_chars"].drop_null().to_numpy())
        result.lengths_after += length_counts(last["_chars"].to_numpy())
        groups = {name: rows[name] for name in ("content_type", "source", "source_name")}
        for name, values in {**groups, "language": _languages(rows)}.items():
            result.before[name] += tally(values)
            result.after[name] += tally(values.take(last["row"]))
    return result


def _languages(rows: pa.Table) -> pa.ChunkedArray:
    if "script" not in rows.column_names:
        return rows["language"]
    with_script = pc.binary_join_element_wise(rows["language"], rows["script"], "-")
    return pc.if_else(pc.is_in(rows["script"], _SCRIPTS_NAMED), with_script, rows["language"])
