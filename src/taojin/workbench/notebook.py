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
from taojin.stages.export.params import ReportParams
from taojin.stages.job import open_job
from taojin.stages.pipeline import run_stages
from taojin.stages.safety.personal.masking import names_model
from taojin.store.folder import WORKBENCH_RUN
from taojin.store.run import Run
from taojin.text.excerpt import set_name_masking
from taojin.workbench.bench import UNDER_RUNNER, Workbench


def run_stage(name: str, params: dict[str, Any] | None = None, run_folder: str = WORKBENCH_RUN) -> View:
    """Run the stage `name` with params.yaml, overridden by `params`, and return a view of what it did.

    In JupyterLab, the stages before it are first brought up to date. Under `dvc repro`, that is DVC's job.
    """
    bench, by_runner = Workbench.find(), UNDER_RUNNER in os.environ
    order = bench.stages()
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
        return _report(bench, run, settings.report)
    return RunView(run) if name == "export" else _view(name)(run.version(name))


def _report(bench: Workbench, run: Run, params: ReportParams) -> RunView:
    params = params.model_copy(update={"topics": params.topics is not False})
    counted = write_report(run, params, bench.report, plots=bench.report.with_name("plots"))
    with replacing(bench.metrics) as partial:
        partial.write_text(json.dumps(metrics(run), indent=2) + "\n")
    return RunView(run, counted)


def warm_up(bench: Workbench) -> None:
    """Do once what every notebook would otherwise do again on its first kernel, excerpt, table and figure."""
    Html("pairs", [("13800000000 a@example.com", 1)], "", "")
    figures.bars({"淘金": 1}, "").render("png")
    for stage in bench.stages():
        _view(stage)


def _view(stage: str) -> type[View]:
    module = f"taojin.analysis.views.{stage}"
    return getattr(import_module(module), f"{stage.title()}View") if find_spec(module) else View
