"""Run shard stages: measure through the cache, decide, and store. This is the one place that counts and saves."""

import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from taojin.hashing import hash_values
from taojin.paths import replacing
from taojin.stages.base import CorpusStage, Job, ShardStage, SurveyStage
from taojin.stages.routing import routed
from taojin.store import cache
from taojin.store.documents import apply_edits, lengths
from taojin.store.folder import RunFolder
from taojin.store.manifest import Cost, Counts, ShardKeys, StageManifest, Step
from taojin.store.parquet import columns_of, write_table
from taojin.store.shard import Shard, count, kept, was_edited
from taojin.text.compiled import Array

Planned = tuple[ShardStage[Any], Step]


@dataclass
class Outcome:
    """What one stage made of one shard."""

    key: str
    reused: bool
    cpu_seconds: float = 0.0
    counts: Counts | None = None
    output: str = ""
    survey: str | None = None


class _Task(NamedTuple):
    shard: int
    incoming: str
    findings: Array | None


def run_together(job: Job, previous: StageManifest, group: list[Planned], is_last: bool) -> StageManifest:
    """Take each shard through all of `group` while its text is in memory.

    Only the first may be a survey stage, and only the last a corpus stage.
    """
    for stage, _ in group:
        cache.withdraw(job.folder, stage.name)
    began, incoming = job.pool.cpu_seconds(), [keys.output for keys in previous.shards]
    surveys, findings = _survey(job, previous, *group[0])
    tasks = list(map(_Task, range(len(incoming)), incoming, findings))
    survey_seconds = job.pool.cpu_seconds() - began

    measuring = [(stage, hash_values(step.fingerprint.model_dump(), stage.params.measuring())) for stage, step in group]
    pass_follows = not is_last or isinstance(group[-1][0], CorpusStage)
    advance = partial(_advance, job.folder, list(previous.chain), measuring, pass_follows)
    by_shard = list(job.pool.map(advance, tasks, ", ".join(stage.name for stage, _ in group), len(tasks)))
    for outcomes, survey in zip(by_shard, surveys, strict=False):
        outcomes[0].survey = survey
    for (stage, step), column in zip(group, zip(*by_shard, strict=True), strict=True):
        began, survey_seconds = job.pool.cpu_seconds() - survey_seconds, 0
        if isinstance(stage, CorpusStage):
            shards = [Shard(job.folder, index, list(previous.chain)) for index in range(len(tasks))]
            for shard, outcome, verdicts in zip(shards, column, stage.decide_all(job, shards), strict=True):
                store_verdicts(shard, stage.name, verdicts, outcome)
        _place_assets(job.folder, stage)
        previous = finish(job.folder, step, previous.chain, list(column), job.pool.cpu_seconds() - began)
    return previous


def _place_assets(folder: RunFolder, stage: ShardStage[Any]) -> None:
    """An earlier variant's assets go, unless the parameters now name them."""
    for name, source in stage.assets().items():
        path = folder.stage(stage.name) / name
        if source:
            with replacing(path) as copy:
                shutil.copyfile(source, copy)
        elif path.exists() and path.resolve() not in map(Path.resolve, stage.files().values()):
            path.unlink()


def _survey(job: Job, previous: StageManifest, stage: ShardStage[Any], step: Step) -> tuple[list[str], Iterable[Any]]:
    """The cache keys of the stage's surveys, and its findings for each shard."""
    if not isinstance(stage, SurveyStage):
        return [], repeat(None)
    how = hash_values("survey", step.fingerprint.model_dump(), stage.surveying())
    keys = [hash_values(shard.output, how) for shard in previous.shards]
    task = partial(_survey_shard, job.folder, list(previous.chain), stage)
    paths = list(job.pool.map(task, enumerate(keys), f"{stage.name}: survey", len(keys)))
    return keys, stage.findings(job, paths)


def _survey_shard(folder: RunFolder, passed: list[str], stage: SurveyStage[Any], task: tuple[int, str]) -> Path:
    index, key = task
    cache.ensure(folder, key, lambda: stage.survey(routed(Shard(folder, index, passed), stage.needs)))
    cache.publish(folder, key, folder.survey(stage.name, index))
    return folder.survey(stage.name, index)


def _advance(
    folder: RunFolder, passed: list[str], group: list[tuple[ShardStage[Any], str]], pass_follows: bool, task: _Task
) -> list[Outcome]:
    shard, incoming, outcomes = Shard(folder, task.shard, passed), task.incoming, []
    if task.findings is not None:
        incoming = hash_values(incoming, task.findings.tobytes())
    for stage, measuring in group:
        began = time.process_time()
        key = hash_values(incoming, measuring)
        outcome = Outcome(key, reused=cache.ensure(folder, key, partial(_measure, stage, shard, task.findings)))
        cache.publish(folder, key, folder.measured(stage.name, shard.index))
        if not isinstance(stage, CorpusStage):
            verdicts = store_verdicts(shard, stage.name, stage.judge(shard, stage.stored_signals(shard)), outcome)
            shard.hold(folder.verdicts(stage.name, shard.index), verdicts)
            shard.stages.append(stage.name)
            incoming = outcome.output
        outcome.cpu_seconds = time.process_time() - began
        outcomes.append(outcome)
    if pass_follows:
        shard.put_aside()
    return outcomes


def _measure(stage: ShardStage[Any], shard: Shard, findings: Any) -> pa.Table:
    documents = routed(shard, stage.needs)
    measured = stage.measure_with(documents, findings) if isinstance(stage, SurveyStage) else stage.measure(documents)
    edited = was_edited(measured)
    chars = (
        shard.lookup(shard.measured(shard.stages[-1], "row", "_chars"), "_chars", documents["row"]).to_numpy().copy()
    )
    if edited.any():
        chars[edited] = lengths(apply_edits(documents.select(["segments"]), measured, edited))
    needs = {f"_{need}": documents[need] for need in stage.needs}
    table = pa.table({"row": documents["row"], "_chars": chars, "_edited": edited, **needs, **columns_of(measured)})
    return shard.hold(shard.folder.measured(stage.name, shard.index), table)


def store_verdicts(shard: Shard, stage: str, verdicts: pa.Table, outcome: Outcome) -> pa.Table:
    measured = shard.measured(stage, "row", "_chars", "_edited", "_unreadable")
    verdicts = verdicts.add_column(0, "row", measured["row"])
    write_table(verdicts, shard.folder.verdicts(stage, shard.index))
    outcome.counts = count(measured, verdicts)
    fixed_types = verdicts["_fixed_type"].to_pylist() if stage == "ingest" else None  # later stages measure by them
    outcome.output = hash_values(outcome.key, kept(verdicts).tobytes(), fixed_types)
    return verdicts


def finish(
    folder: RunFolder, step: Step, upstream: dict[str, str], outcomes: list[Outcome], other_seconds: float
) -> StageManifest:
    counts = sum((outcome.counts for outcome in outcomes if outcome.counts), Counts())
    seconds = other_seconds + sum(outcome.cpu_seconds for outcome in outcomes)
    Cost(cpu_seconds=seconds, shards_reused=sum(o.reused for o in outcomes)).write(folder.cost(step.version))
    shards = [ShardKeys(measured=outcome.key, output=outcome.output, survey=outcome.survey) for outcome in outcomes]
    files = sorted(path.name for path in folder.stage(step.stage).glob("[!.]*"))
    done = step.model_copy(update={"counts": counts})
    manifest = StageManifest(step=done, upstream=upstream, shards=shards, files=files)
    manifest.write(folder.manifest(step.stage))
    return manifest
