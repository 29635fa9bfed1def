"""Run shard stages: measure through the cache, decide, and store. This is the one place that counts and saves."""

import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from taojin.hashing import hash_values
from taojin.stages.base import CorpusStage, Job, ShardStage
from taojin.store import cache
from taojin.store.documents import apply_edits, lengths
from taojin.store.folder import RunFolder
from taojin.store.manifest import Cost, Counts, ShardKeys, StageManifest, Step
from taojin.store.parquet import write_table
from taojin.store.shard import Shard, count, kept, was_edited

Planned = tuple[ShardStage[Any], Step]


@dataclass
class Outcome:
    """What one stage made of one shard."""

    key: str
    reused: bool
    cpu_seconds: float = 0.0
    counts: Counts | None = None
    output: str = ""


def run_together(job: Job, previous: StageManifest, group: list[Planned]) -> StageManifest:
    """Take each shard through all of `group` while its text is in memory. Only the last may be a corpus stage."""
    for stage, _ in group:
        cache.withdraw(job.folder, stage.name)
    measuring = [(stage, hash_values(step.fingerprint.model_dump(), stage.params.measuring())) for stage, step in group]
    task = partial(_advance, job.folder, list(previous.chain), measuring)
    label = ", ".join(stage.name for stage, _ in group)
    by_shard = list(job.pool.map(task, enumerate(previous.shards), label, len(previous.shards)))
    for (stage, step), outcomes in zip(group, zip(*by_shard, strict=True), strict=True):
        began = job.pool.cpu_seconds()
        if isinstance(stage, CorpusStage):
            shards = [Shard(job.folder, index, list(previous.chain)) for index in range(len(outcomes))]
            for shard, outcome, verdicts in zip(shards, outcomes, stage.decide_all(job, shards), strict=True):
                store_verdicts(shard, stage.name, verdicts, outcome)
        previous = finish(job.folder, step, previous.chain, list(outcomes), job.pool.cpu_seconds() - began)
    return previous


def _advance(
    folder: RunFolder, passed: list[str], group: list[tuple[ShardStage[Any], str]], task: tuple[int, ShardKeys]
) -> list[Outcome]:
    shard, incoming, outcomes = Shard(folder, task[0], passed), task[1].output, []
    for stage, measuring in group:
        began = time.process_time()
        key = hash_values(incoming, measuring)
        outcome = Outcome(key, reused=cache.ensure(folder, key, partial(_measure, stage, shard)))
        cache.publish(folder, key, stage.name, shard.index)
        if not isinstance(stage, CorpusStage):
            store_verdicts(shard, stage.name, stage.decide(shard.measured(stage.name)), outcome)
            shard.stages.append(stage.name)
            incoming = outcome.output
        outcome.cpu_seconds = time.process_time() - began
        outcomes.append(outcome)
    return outcomes


def _measure(stage: ShardStage[Any], shard: Shard) -> pa.Table:
    documents = shard.documents()
    measured = stage.measure(documents)
    edited = was_edited(measured)
    chars = lengths(documents)
    if edited.any():
        chars[edited] = lengths(apply_edits(documents.select(["segments"]), measured, edited))
    columns = {name: measured[name] for name in measured.column_names}
    return pa.table({"row": documents["row"], "_chars": chars, "_edited": edited, **columns})


def store_verdicts(shard: Shard, stage: str, verdicts: pa.Table, outcome: Outcome) -> None:
    measured = shard.measured(stage, "row", "_chars", "_edited", "_unreadable")
    write_table(verdicts.add_column(0, "row", measured["row"]), shard.folder.verdicts(stage, shard.index))
    outcome.counts = count(measured, verdicts)
    outcome.output = hash_values(outcome.key, kept(verdicts).tobytes())


def finish(
    folder: RunFolder, step: Step, upstream: dict[str, str], outcomes: list[Outcome], other_seconds: float
) -> StageManifest:
    counts = sum((outcome.counts for outcome in outcomes if outcome.counts), Counts())
    seconds = other_seconds + sum(outcome.cpu_seconds for outcome in outcomes)
    Cost(cpu_seconds=seconds, shards_reused=sum(o.reused for o in outcomes)).write(folder.cost(step.version))
    shards = [ShardKeys(measured=outcome.key, output=outcome.output) for outcome in outcomes]
    manifest = StageManifest(step=step.model_copy(update={"counts": counts}), upstream=upstream, shards=shards)
    manifest.write(folder.manifest(step.stage))
    return manifest
