"""Store a stage's verdicts and count them, shard by shard, and then write its manifest."""

from dataclasses import dataclass

import pyarrow as pa

from taojin.hashing import hash_values
from taojin.store import files
from taojin.store.folder import RunFolder
from taojin.store.manifest import Cost, Counts, ShardKeys, StageManifest, Step
from taojin.store.parquet import write_table
from taojin.store.shard import Shard, count, kept


@dataclass
class Outcome:
    """What one stage made of one shard."""

    key: str
    reused: bool
    cpu_seconds: float = 0.0
    counts: Counts | None = None
    output: str = ""
    survey: str | None = None
    text: str | None = None
    """A name for the text that the stage leaves, if `key` changes more often than that does."""


def store_verdicts(shard: Shard, stage: str, verdicts: pa.Table, outcome: Outcome) -> pa.Table:
    """Complete `outcome`, and return the verdicts as they are stored."""
    measured = shard.measured(stage, "row", "_chars", "_edited", "_unreadable")
    verdicts = verdicts.add_column(0, "row", measured["row"])
    write_table(verdicts, shard.folder.verdicts(stage, shard.index))
    outcome.counts = count(measured, verdicts)
    # Later stages measure by the types that sources fix, and by the text that a verdict carries.
    given = [verdicts[name].to_pylist() for name in ("_fixed_type", "segments") if name in verdicts.column_names]
    outcome.output = hash_values(outcome.text or outcome.key, kept(verdicts).tobytes(), given)
    return verdicts


class Tally:
    """The outcomes of one stage. Of each it keeps only the keys, because there may be millions."""

    def __init__(self, step: Step) -> None:
        self.step, self.cpu_seconds = step, 0.0
        self._counts, self._reused, self._shards = Counts(), 0, list[ShardKeys]()

    def add(self, outcome: Outcome) -> None:
        assert outcome.counts is not None
        self._counts += outcome.counts
        self._reused += outcome.reused
        self.cpu_seconds += outcome.cpu_seconds
        self._shards.append(ShardKeys(measured=outcome.key, output=outcome.output, survey=outcome.survey))

    def finish(self, folder: RunFolder, upstream: dict[str, str]) -> StageManifest:
        Cost(cpu_seconds=self.cpu_seconds, shards_reused=self._reused).write(folder.cost(self.step.version))
        names = sorted(name for name in files.names_in(folder.stage(self.step.stage)) if not name.startswith("."))
        done = self.step.model_copy(update={"counts": self._counts})
        manifest = StageManifest(step=done, upstream=upstream, shards=self._shards, files=names)
        manifest.write(folder.manifest(self.step.stage))
        return manifest
