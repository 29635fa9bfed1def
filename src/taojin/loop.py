"""The researcher's questions. A run is a `Run`, a run folder, a DVC experiment's name or a git revision."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from taojin.analysis.questions.ablate import Ablation
from taojin.analysis.questions.compare import Comparison
from taojin.analysis.questions.costs import Costs
from taojin.analysis.questions.explain import Explanation
from taojin.analysis.questions.plan import Plan
from taojin.analysis.questions.sweep import Sweep
from taojin.errors import explaining_storage
from taojin.paths import as_path, is_remote
from taojin.stages.params import read_file_or_preset
from taojin.store.folder import WORKBENCH_RUN
from taojin.store.revisions import revision_folder
from taojin.store.run import Run

RunLike = Run | str | os.PathLike[str]
Files = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def open_run(run: RunLike) -> Run:
    """A folder of that name comes first. `workspace`, or a workbench's own folder, is the run that it holds now."""
    if isinstance(run, Run):
        return run
    path = as_path(run)
    if is_remote(path):
        with explaining_storage(path):
            path.exists()
        return Run(path)
    if str(run) == "workspace" and not path.exists():
        path = workbench_around(Path.cwd()) or path
    if is_workbench(path):
        return Run(path / WORKBENCH_RUN)
    return Run(path if path.is_dir() else revision_folder(str(run)))


def is_workbench(folder: Path) -> bool:
    return not is_remote(folder) and (folder / "dvc.yaml").exists()


def workbench_around(folder: Path) -> Path | None:
    return next(filter(is_workbench, (folder, *folder.parents)), None)


def explain(run: RunLike, record: str | int) -> Explanation:
    """One record's way through the stages: each edit, each signal against its limit, and the copy that stayed."""
    return Explanation(open_run(run), str(record))


def sweep(run: RunLike, key: str, values: Sequence[Any], listed: int | None = 20) -> Sweep:
    """How many documents pass a stage at each value of one threshold, and the ids of `listed` that change sides."""
    return Sweep(open_run(run), key, list(values), listed)


def compare(*runs: RunLike) -> Comparison:
    """Two or more variants or batches side by side."""
    return Comparison(named(runs))


def ablate(*runs: RunLike, eval: Files = (), budget: int | None = None, seeds: int | None = None) -> Ablation:
    """Train a proxy model on `budget` characters of each variant, once per seed, and score it on the text in `eval`.

    `eval` is files, folders or globs in any input format. Without it, documents that every variant kept are held out.
    """
    files = [eval] if isinstance(eval, str | os.PathLike) else eval
    return Ablation(named(runs), [os.fspath(file) for file in files], budget, seeds)


def costs(run: RunLike, cpu_hour: float | None = None, gb_month: float | None = None) -> Costs:
    """CPU time and storage per stage, and their prices at these rates."""
    return Costs(open_run(run), cpu_hour, gb_month)


def plan(
    run: RunLike, params: Mapping[str, Any] | None = None, params_file: str | os.PathLike[str] | None = None
) -> Plan:
    """The stages that these changes, and any to code or files, would run again. A workbench's params.yaml counts."""
    opened = open_run(run)
    root = opened.folder.root
    own = root.parent / "params.yaml" if root.name == WORKBENCH_RUN and is_workbench(root.parent) else None
    return Plan(opened, *(read_file_or_preset(name) for name in (own, params_file) if name), params or {})


def named(runs: Sequence[RunLike]) -> dict[str, Run]:
    """Each run under a short name that no other has."""
    paths = [as_path(run.folder.root if isinstance(run, Run) else run).parts for run in runs]
    depth = next((n for n in range(1, 4) if len({parts[-n:] for parts in paths}) == len(runs)), 0)
    names = ["/".join(parts[-depth:]) or "." if depth else chr(ord("A") + i) for i, parts in enumerate(paths)]
    return dict(zip(names, map(open_run, runs), strict=True))
