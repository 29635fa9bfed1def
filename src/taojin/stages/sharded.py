"""Run shard stages: measure through the cache, and decide."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple, cast

import pyarrow as pa

from taojin.hashing import hash_values
from taojin.paths import replacing
from taojin.stages.base import CorpusStage, ShardStage, SurveyStage
from taojin.stages.job import Job
from taojin.stages.routing import routed
from taojin.stages.saving import Outcome, Tally, store_verdicts
from taojin.store import cache
from taojin.store.documents import is_content, lengths
from taojin.store.edits import as_patches, is_valid, was_edited
from taojin.store.folder import RunFolder
from taojin.store.manifest import StageManifest, Step
from taojin.store.parquet import column, columns_of
from taojin.store.shard import Shard
from taojin.text.compiled import Array

type Planned = tuple[ShardStage[Any], Step]


class _Task(NamedTuple):
    shard: int
    incoming: str
    survey: str | None
    findings: Array | None


def run_together(job: Job, previous: StageManifest, group: list[Planned]) -> StageManifest:
    """Take each shard through all of `group` while its text is in memory.

    Only the first may survey, and only the last may be a corpus stage.
    """
    for stage, _ in group:
        cache.withdraw(job.folder, stage.name)
    tallies, began = [Tally(step) for _, step in group], job.engine.cpu_seconds()
    incoming = [keys.output for keys in previous.shards]
    tasks = map(_Task, range(len(incoming)), incoming, *_survey(job, previous, *group[0]), strict=False)

    measuring = [(stage, stage.measuring_key(step.fingerprint)) for stage, step in group]
    advance = partial(_advance, job.folder, list(previous.chain), measuring)
    undecided: list[Outcome] = []
    for outcomes in job.engine.map(advance, tasks, ", ".join(stage.name for stage, _ in group), len(incoming)):
        for tally, outcome in zip(tallies, outcomes, strict=True):
            began += outcome.cpu_seconds
            (tally.add if outcome.counts else undecided.append)(outcome)
    tallies[0].cpu_seconds += job.engine.cpu_seconds() - began  # the survey, and what lies between the stages

    for (stage, _), tally in zip(group, tallies, strict=True):
        if isinstance(stage, CorpusStage):
            _decide_all(job, stage, list(previous.chain), undecided, tally)
        _place_assets(job.folder, stage)
        previous = tally.finish(job.folder, previous.chain)
    return previous


def _decide_all(job: Job, stage: CorpusStage[Any], passed: list[str], outcomes: list[Outcome], tally: Tally) -> None:
    began = job.engine.cpu_seconds()
    shards = [Shard(job.folder, index, passed) for index in range(len(outcomes))]
    tasks = zip(shards, stage.decide_all(job, shards), outcomes, strict=True)
    for outcome in job.engine.map(partial(_store, stage.name), tasks):
        tally.add(outcome)
    tally.cpu_seconds += job.engine.cpu_seconds() - began


def _store(stage: str, task: tuple[Shard, pa.Table, Outcome]) -> Outcome:
    shard, verdicts, outcome = task
    store_verdicts(shard, stage, verdicts, outcome)
    return outcome


def _place_assets(folder: RunFolder, stage: ShardStage[Any]) -> None:
    """An earlier variant's assets go, unless the parameters now name them."""
    for name, source in stage.assets().items():
        path = folder.stage(stage.name) / name
        if source:
            with replacing(path) as copy:
                copy.write_bytes(source.read_bytes())
        elif path.exists() and path.resolve() not in [named.resolve() for named in stage.files().values()]:
            path.unlink()


def _survey(job: Job, previous: StageManifest, stage: Any, step: Step) -> tuple[Iterable[Any], Iterator[Any]]:
    """The cache keys of the stage's surveys, and its findings for each shard."""
    if not stage.surveys:
        return repeat(None), repeat(None)
    how = hash_values("survey", step.fingerprint.model_dump(), stage.surveying())
    keys = [hash_values(shard.output, how) for shard in previous.shards]
    task = partial(_survey_shard, job.folder, list(previous.chain), stage)
    paths = list(job.engine.map(task, enumerate(keys), f"{stage.name}: survey", len(keys)))
    return keys, iter(stage.findings(job, paths))


def _survey_shard(folder: RunFolder, passed: list[str], stage: SurveyStage[Any], task: tuple[int, str]) -> Path:
    index, key = task
    cache.ensure(folder, key, lambda: stage.survey(routed(Shard(folder, index, passed), stage.needs)))
    cache.publish(folder, key, folder.survey(stage.name, index))
    return folder.survey(stage.name, index)


def _advance(
    folder: RunFolder, passed: list[str], group: list[tuple[ShardStage[Any], str]], task: _Task
) -> list[Outcome]:
    shard, incoming, outcomes = Shard(folder, task.shard, passed), task.incoming, []
    if task.findings is not None:
        incoming = hash_values(incoming, task.findings.tobytes())
    for stage, measuring in group:
        began = time.process_time()
        key = hash_values(incoming, measuring)
        outcome = Outcome(key, reused=cache.ensure(folder, key, partial(_measure, stage, shard, task.findings)))
        cache.publish(folder, key, folder.measured(stage.name, shard.index))
        if stage.surveys:  # new findings seldom change an edit, and then the later stages have nothing to redo
            edits = repr(shard.columns(stage.name, is_content).to_pydict())
            outcome.text = hash_values(task.incoming, measuring, edits.encode())
        if not isinstance(stage, CorpusStage):
            verdicts = store_verdicts(shard, stage.name, stage.judge(shard, stage.stored_signals(shard)), outcome)
            shard.hold(folder.verdicts(stage.name, shard.index), verdicts)
            shard.stages.append(stage.name)
            incoming = outcome.output
        outcome.cpu_seconds = time.process_time() - began
        outcomes.append(outcome)
    outcomes[0].survey = task.survey
    shard.put_aside(edited=any(outcome.counts and outcome.counts.edited for outcome in outcomes))
    return outcomes


def _measure(stage: ShardStage[Any], shard: Shard, findings: Any) -> pa.Table:
    documents = routed(shard, stage.needs)
    surveyed = cast(SurveyStage[Any], stage)
    measured = surveyed.measure_with(documents, findings) if stage.surveys else stage.measure(documents)
    before = shard.measured(shard.stages[-1], "row", "_chars")
    chars, columns = shard.lookup(before, "_chars", documents["row"]).to_numpy().copy(), columns_of(measured)
    if "segments" in columns:
        changed = is_valid(columns.pop("segments"))
        chars[changed] = lengths(measured)[changed]
        columns["patches"] = as_patches(documents, column(measured, "segments"))
    needs = {f"_{need}": documents[need] for need in stage.needs}
    table = pa.table({"row": documents["row"], "_chars": chars, "_edited": was_edited(measured), **needs, **columns})
    return shard.hold(shard.folder.measured(stage.name, shard.index), table)
