"""The corpus before and after: lengths, languages and sources, counted over every record."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.figures import length_counts
from taojin.store.ledger import ledger
from taojin.store.run import Version
from taojin.store.shard import Shard, kept, tally
from taojin.text.compiled import Array

_SCRIPTS_NAMED = pa.array(["Hans", "Hant"])


@dataclass
class Profile:
    lengths_before: Array = field(default_factory=lambda: length_counts(np.empty(0)))
    lengths_after: Array = field(default_factory=lambda: length_counts(np.empty(0)))
    languages_before: Counter[str] = field(default_factory=Counter)
    languages_after: Counter[str] = field(default_factory=Counter)
    sources_before: Counter[str] = field(default_factory=Counter)
    sources_after: Counter[str] = field(default_factory=Counter)


def profile(version: Version) -> Profile:
    """From the input to `version`."""
    result = Profile()
    for shard in version.shards():
        rows = ledger(
            Shard(shard.folder, shard.index, [name for name in shard.stages if name in ("ingest", "language")])
        )
        last = shard.measured(version.stage, "row", "_chars").filter(kept(shard.verdicts(version.stage)))
        result.lengths_before += length_counts(rows["input_chars"].drop_null().to_numpy())
        result.lengths_after += length_counts(last["_chars"].to_numpy())
        result.sources_before += tally(rows["source"])
        result.sources_after += tally(rows["source"].take(last["row"]))
        if "script" in rows.column_names:
            with_script = pc.binary_join_element_wise(rows["language"], rows["script"], "-")
            languages = pc.if_else(pc.is_in(rows["script"], _SCRIPTS_NAMED), with_script, rows["language"])
            result.languages_before += tally(languages)
            result.languages_after += tally(languages.take(last["row"]))
    return result
