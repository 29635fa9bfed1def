"""The stages in their order, and the one function that runs them for every interface."""

import copy
import shutil
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from taojin.errors import TaojinError
from taojin.stages import sharded
from taojin.stages.base import CorpusStage, Job, ShardStage, Stage, SurveyStage
from taojin.stages.decontaminate.stage import Decontaminate
from taojin.stages.dedup.stage import Dedup
from taojin.stages.export.stage import Export
from taojin.stages.ingest.stage import Ingest
from taojin.stages.language.stage import Language
from taojin.stages.lines.stage import Lines
from taojin.stages.normalize.stage import Normalize
from taojin.stages.params import Parameters, load
from taojin.stages.quality.stage import Quality
from taojin.stages.rules.stage import Rules
from taojin.stages.safety.stage import Safety
from taojin.stages.section import flatten
from taojin.store import cache
from taojin.store.folder import OUTPUTS, RunFolder
from taojin.store.manifest import StageManifest, Step
from taojin.text.compiled import start_compiler

STAGES: dict[str, type[Stage[Any]]] = {
    kind.name: kind
    for kind in (Ingest, Normalize, Language, Lines, Rules, Quality, Safety, Decontaminate, Dedup, Export)
}


def build(name: str, params: Parameters) -> Stage[Any]:
    if name == "ingest":
        return Ingest(params.ingest, input=params.input, sources=params.sources)
    own = getattr(params, name)
    by_source = {source: getattr(params.for_source(source), name) for source in params.sources}
    return STAGES[name](own, {source: theirs for source, theirs in by_source.items() if theirs != own})


def rebuild(step: Step) -> Stage[Any]:
    """The stage with the parameters that it ran under."""
    values = dict(step.parameters)
    by_source = values.pop("by_source", {})
    stage = build(step.stage, load(values))
    stage.by_source = {name: type(stage.params).model_validate(theirs) for name, theirs in by_source.items()}
    return stage


def recorded_parameters(steps: list[Step]) -> dict[str, Any]:
    """The parameters that made these steps, in the form of params.yaml."""
    values = copy.deepcopy(
        {name: own for step in steps for name, own in step.parameters.items() if name != "by_source"}
    )
    for step in steps:
        general = dict(flatten(step.parameters[step.stage]))
        for source, theirs in step.parameters.get("by_source", {}).items():
            own = {f"{step.stage}.{key}": value for key, value in flatten(theirs) if value != general.get(key)}
            values["sources"][source].setdefault("set", {}).update(own)
    return values


def run_stages(job: Job, params: Parameters, names: Collection[str], after: StageManifest | None = None) -> None:
    """Bring the stages in `names` up to date, from the input or from the version `after`."""
    planned: list[tuple[Stage[Any], Step]] = []
    parent = after.step.version if after else ""
    for stage in (build(name, params) for name in STAGES if name in names):
        planned.append((stage, stage.plan(parent)))  # a missing file stops the run here, before anything is touched
        parent = planned[-1][1].version
        _refuse_own_output(job.folder, stage)

    with job.folder.locked():
        shutil.rmtree(job.folder.work, ignore_errors=True)
        job = replace(job, folder=replace(job.folder, running=True))
        previous = after
        while planned and (current := _current(job.folder, planned[0][1])):
            previous, planned = current, planned[1:]
        if any(step.stage != "export" for _, step in planned) and start_compiler() and job.pool.progress:
            print(
                "Compiling kernels, which takes about half a minute the first time.", file=job.pool.progress, flush=True
            )
        for group in _groups(planned):
            stage, step = group[0]
            if isinstance(stage, Ingest):
                previous = stage.run(job, step)
                continue
            assert previous is not None
            if isinstance(stage, Export):
                stage.run(job, step, previous)
            else:
                previous = sharded.run_together(job, previous, group, is_last=group[-1] is planned[-1])
        shutil.rmtree(job.folder.work, ignore_errors=True)


def _refuse_own_output(folder: RunFolder, stage: Stage[Any]) -> None:
    """Models that an earlier variant trained may be named, and then stay."""
    ours = [(folder.root / name).resolve() for name in OUTPUTS]
    for path in map(Path.resolve, stage.files().values()):
        if path.suffix != ".npz" and any(map(path.is_relative_to, ours)):
            raise TaojinError(
                f"{stage.name} reads what this run would overwrite. Write to another folder than {folder.root}."
            )


def tidy(folder: RunFolder, names: Collection[str]) -> None:
    """Leave only the versions in `names`. They serve as the next run's cache, so the cache itself goes."""
    with folder.locked():
        for name in STAGES.keys() - names:
            cache.withdraw(folder, name)
        shutil.rmtree(folder.cache, ignore_errors=True)


def _current(folder: RunFolder, step: Step) -> StageManifest | None:
    manifest = None if step.stage == "export" else StageManifest.read(folder.manifest(step.stage))
    if manifest is None or manifest.step.version != step.version:
        return None
    return manifest if all((folder.stage(step.stage) / name).exists() for name in manifest.files) else None


def _groups(planned: list[tuple[Any, Step]]) -> Iterator[list[tuple[Any, Step]]]:
    """Stages that can share one pass over the shards."""
    group: list[tuple[Any, Step]] = []
    for item in planned:
        stage = item[0]
        joins = isinstance(stage, ShardStage) and not isinstance(stage, SurveyStage)
        if group and not (joins and _decides_alone(group[-1][0])):
            yield group
            group = []
        group.append(item)
    if group:
        yield group


def _decides_alone(stage: Stage[Any]) -> bool:
    return isinstance(stage, ShardStage) and not isinstance(stage, CorpusStage)
