"""The one call that each notebook makes."""

import contextlib
import json
import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from taojin.analysis import figures
from taojin.analysis.html import Html
from taojin.analysis.metrics import metrics
from taojin.analysis.report import write_report
from taojin.analysis.views.base import View
from taojin.analysis.views.run import RunView
from taojin.errors import TaojinError
from taojin.paths import replacing
from taojin.stages.job import open_job
from taojin.stages.pipeline import STAGES, run_stages
from taojin.stages.safety.personal.masking import names_model
from taojin.store.folder import WORKBENCH_RUN
from taojin.store.run import Run
from taojin.text.compiled import start_compiler
from taojin.text.excerpt import set_name_masking
from taojin.workbench.bench import UNDER_RUNNER, Workbench


def run_stage(name: str, params: dict[str, Any] | None = None, run_folder: str = WORKBENCH_RUN) -> View:
    """Run the stage `name` with params.yaml, overridden by `params`, and return a view of what it did.

    In JupyterLab, the stages before it are first brought up to date. Under `dvc repro`, that is DVC's job.
    """
    bench, by_runner = Workbench.find(), UNDER_RUNNER in os.environ
    order = [stage for stage in (*STAGES, "report") if stage in bench.dvc_stages()]
    if name not in order:
        raise TaojinError(f"dvc.yaml has no stage {name!r}. It has {', '.join(order)}.")
    earlier, settings = order[: order.index(name)], bench.params(params)
    set_name_masking(bool(settings.safety.pii.names), names_model(settings.safety.pii))
    run = Run(bench.folder(run_folder))
    if run_folder != WORKBENCH_RUN:  # that one is ours by dvc.yaml, and DVC may have made its folders already
        run.folder.check_ours()
    workers = int(os.environ["TAOJIN_WORKERS"]) if "TAOJIN_WORKERS" in os.environ else None
    # papermill captures sys.stderr, and sys.__stderr__ is still the terminal.
    progress = sys.__stderr__ if by_runner else None
    with contextlib.chdir(bench.root), open_job(run.folder, settings.execution, workers, progress) as job:
        if not by_runner:
            run_stages(job, settings, [*earlier, name])
        elif name != "report":
            run_stages(job, settings, [name], run.version(earlier[-1]).manifest if earlier else None)
    if name == "report":
        report = settings.report.model_copy(update={"topics": settings.report.topics is not False})
        write_report(run, report, bench.report, plots=bench.report.with_name("plots"))
        with replacing(bench.metrics) as partial:
            partial.write_text(json.dumps(metrics(run), indent=2) + "\n")
    return RunView(run) if name in ("export", "report") else _view(name)(run.version(name))


def warm_up() -> None:
    """Do once what every notebook would otherwise do again on its first kernel, excerpt, table and figure."""
    start_compiler()
    Html("pairs", [("13800000000 a@example.com", 1)], "", "")
    figures.bars({"淘金": 1}, "").render("png")
    for stage in STAGES:
        _view(stage)


def _view(stage: str) -> type[View]:
    module = f"taojin.analysis.views.{stage}"
    return getattr(import_module(module), f"{stage.title()}View") if find_spec(module) else View
