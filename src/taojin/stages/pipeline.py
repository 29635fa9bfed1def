"""The stages in their order, and the one function that runs them for every interface."""

import copy
import functools
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from taojin.engine.machine import usable_memory
from taojin.errors import TaojinError, explaining_storage
from taojin.paths import is_remote, is_url
from taojin.stages import sharded
from taojin.stages.base import CorpusStage, ShardStage, Stage
from taojin.stages.decontaminate.stage import Decontaminate
from taojin.stages.dedup.stage import Dedup
from taojin.stages.export.stage import Export
from taojin.stages.ingest.stage import Ingest
from taojin.stages.job import Job
from taojin.stages.language.stage import Language
from taojin.stages.lines.stage import Lines
from taojin.stages.nodes import require_same_view
from taojin.stages.normalize.stage import Normalize
from taojin.stages.params import Parameters, load
from taojin.stages.quality.stage import Quality
from taojin.stages.rules.stage import Rules
from taojin.stages.safety.stage import Safety
from taojin.stages.section import flatten
from taojin.store import cache, files, snapshots
from taojin.store.folder import OUTPUTS, RunFolder
from taojin.store.manifest import StageManifest, Step
from taojin.text.compiled import start_compiler

STAGES: dict[str, type[Stage[Any]]] = {
    kind.name: kind
    for kind in (Ingest, Normalize, Language, Lines, Rules, Quality, Safety, Decontaminate, Dedup, Export)
}
_COMPILING = "Compiling kernels, which takes up to a minute the first time."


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


type Plan = list[tuple[Stage[Any], Step]]


def run_stages(job: Job, params: Parameters, names: Collection[str], after: StageManifest | None = None) -> None:
    """Bring the stages in `names` up to date, from the input or from the version `after`."""
    with running_stages(job, params, names, after):
        pass


@contextmanager
def running_stages(
    job: Job, params: Parameters, names: Collection[str], after: StageManifest | None = None
) -> Iterator[None]:
    """The same, and then keep the folder locked."""
    with explaining_storage(", ".join([*filter(is_url, params.input.paths), str(job.folder.root)])):
        planned = _plan(job.folder, params, names, after)  # a missing file stops the run before anything is touched
        with job.folder.locked():
            while planned and (current := _current(job.folder, planned[0][1])):
                after, planned = current, planned[1:]
            if planned:
                _run(job, planned, after, params)
            yield


def _plan(folder: RunFolder, params: Parameters, names: Collection[str], after: StageManifest | None) -> Plan:
    planned: Plan = []
    parent = after.step.version if after else ""
    for stage in (build(name, params) for name in STAGES if name in names):
        planned.append((stage, stage.plan(parent)))
        parent = planned[-1][1].version
        _refuse_own_output(folder, stage)
    return planned


def _run(job: Job, planned: Plan, after: StageManifest | None, params: Parameters) -> None:
    steps, room = [step for _, step in planned], 0
    if job.engine.is_local:
        room = snapshots.room(job.folder, usable_memory(), params.ingest.shard_bytes)
        if steps[0].stage != "export" and start_compiler() and job.engine.progress:
            print(_COMPILING, file=job.engine.progress, flush=True)
    else:
        require_same_view(job, steps, rebuild)
    until = None if steps[-1].stage == "export" else steps[-1].version
    with snapshots.keeping(job.folder, room, after.step.version if after else None, until) as folder:
        try:
            _run_groups(replace(job, folder=folder), planned, after)
        finally:
            job.engine.halt()


def _run_groups(job: Job, planned: Plan, previous: StageManifest | None) -> None:
    for group in _groups(planned):
        stage, step = group[0]
        if isinstance(stage, Ingest):
            previous = stage.run(job, step)
            continue
        assert previous is not None
        if isinstance(stage, Export):
            stage.run(job, step, previous)
        else:
            previous = sharded.run_together(job, previous, group)


def _refuse_own_output(folder: RunFolder, stage: Stage[Any]) -> None:
    """Models that an earlier variant trained may be named, and then stay."""
    ours = tuple(f"{(folder.root / name).resolve()}/" for name in OUTPUTS)
    assets = stage.assets() if isinstance(stage, ShardStage) else {}
    spared = {f"{(folder.stage(stage.name) / name).resolve()}/" for name in assets}
    if any(path.startswith(ours) for path in set(_real_names(stage.files().values())) - spared):
        raise TaojinError(
            f"{stage.name} reads what this run would overwrite. Write to another folder than {folder.root}."
        )


def _real_names(paths: Iterable[Path]) -> Iterator[str]:
    """Each folder is resolved once, because there may be very many files."""
    resolve = functools.cache(lambda folder: folder.resolve())
    for path in paths:
        is_link = not is_remote(path) and path.is_symlink()
        yield f"{path.resolve()}/" if is_link else f"{resolve(path.parent)}/{path.name}/"


def tidy(folder: RunFolder, names: Collection[str]) -> None:
    """Leave only the versions in `names`. They serve as the next run's cache, so the cache itself goes."""
    for name in STAGES.keys() - names:
        cache.withdraw(folder, name)
    files.remove_folder(folder.cache)


def _current(folder: RunFolder, step: Step) -> StageManifest | None:
    manifest = None if step.stage == "export" else StageManifest.read(folder.manifest(step.stage))
    if manifest is None or manifest.step.version != step.version:
        return None
    return manifest if files.names_in(folder.stage(step.stage)).issuperset(manifest.files) else None


def _groups(planned: list[tuple[Any, Step]]) -> Iterator[list[tuple[Any, Step]]]:
    """Stages that can share one pass over the shards."""
    group: list[tuple[Any, Step]] = []
    for item in planned:
        stage = item[0]
        joins = isinstance(stage, ShardStage) and not stage.surveys
        if group and not (joins and _decides_alone(group[-1][0])):
            yield group
            group = []
        group.append(item)
    if group:
        yield group


def _decides_alone(stage: Stage[Any]) -> bool:
    return isinstance(stage, ShardStage) and not isinstance(stage, CorpusStage)
