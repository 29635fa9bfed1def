"""What DVC calls for each of its stages."""

import json
import logging
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from taojin.errors import TaojinError
from taojin.hashing import PACKAGE, hash_source
from taojin.paths import replacing
from taojin.stages.params import sections_of
from taojin.store.folder import WORKBENCH_RUN
from taojin.workbench.bench import UNDER_RUNNER, Workbench


def run_dvc_stage(name: str) -> None:
    bench = Workbench.find()
    if name == "fingerprint":
        write_fingerprints(bench)
    elif name == "track":
        finish(bench)
    else:
        execute_notebook(bench, name)


def write_fingerprints(bench: Workbench) -> None:
    """DVC cannot follow globs, lists of files or installed code, so each stage depends on a file of their hashes."""
    from taojin.stages.pipeline import STAGES, build

    params = bench.params()
    # An executed notebook also depends on the code that draws it, and on whether its excerpts hide names.
    code = hash_source(PACKAGE / part for part in ("analysis", "workbench/notebook.py", "text/pii", "text/names"))
    display = {"display_code": code, "names": [params.safety.pii.names, params.safety.pii.names_model]}
    for name in (*STAGES, "report"):
        fingerprint = {}
        if name in STAGES:
            # With the parameters, because each stage depends on only its own part of `sources`.
            step = build(name, params).plan("")
            fingerprint = step.fingerprint.model_dump() | {"parameters": step.parameters}
        with replacing(bench.root / WORKBENCH_RUN / "fingerprints" / f"{name}.json") as partial:
            partial.write_text(json.dumps(fingerprint | display, indent=1) + "\n")


def finish(bench: Workbench) -> None:
    """A stage that DVC restores from its cache runs no code, so logging waits for this step, which always runs."""
    from taojin.analysis.summary import summary
    from taojin.store.run import Run
    from taojin.workbench.tracking import log_run

    run = Run(bench.folder())
    log_run(bench, run)
    print(f"\n{summary(run, bench.report)}\n")
    if notice := bench.unread_raw_data():
        print(f"NOTE: {notice}\n")


def execute_notebook(bench: Workbench, stage: str) -> None:
    notebook, params = bench.notebook(stage), bench.params()
    # nbformat would spend half a second building a grammar for a format that notebooks do not use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    import nbformat
    import papermill
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient.exceptions import DeadKernelError

    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    os.environ[UNDER_RUNNER] = "1"
    sections = {name: getattr(params, name).model_dump() for name in sections_of(stage)}
    with tempfile.TemporaryDirectory() as sockets:

        class OwnKernel(AsyncKernelManager):
            """This very Python, not one that the user has registered as python3, and on no network port."""

            def __init__(self, **options: Any) -> None:
                specs = KernelSpecManager(kernel_dirs=[])
                super().__init__(kernel_spec_manager=specs, transport="ipc", ip=f"{sockets}/kernel", **options)

        try:
            executed = papermill.execute_notebook(
                notebook, None, {"params": sections, "run_folder": WORKBENCH_RUN},
                kernel_name="python3", progress_bar=False, record_timing=False,
                kernel_manager_class=OwnKernel, shutdown_kernel="immediate",
            )  # fmt: skip
        except papermill.PapermillExecutionError as error:
            raise TaojinError(_explain(error, notebook)) from None
        except DeadKernelError:
            raise TaojinError(f"The kernel of {notebook.name} died, most often for lack of memory.") from None
    # Timings and random cell ids would change dvc.lock on every run.
    executed.metadata.pop("papermill", None)
    for number, cell in enumerate(executed.cells):
        cell.metadata.pop("papermill", None)
        cell.id = f"cell-{number}"
    with replacing(bench.root / "reports" / "notebooks" / notebook.name) as partial:
        nbformat.write(executed, partial)


def _explain(error: Exception, notebook: Path) -> str:
    kind, message, cell = (getattr(error, name) for name in ("ename", "evalue", "exec_count"))
    if kind == TaojinError.__name__:
        return message
    from taojin.text.excerpt import excerpt

    detail = excerpt(re.sub(r"\s+", " ", message), 300)
    return f"{notebook.name} failed in cell {cell}: {kind}: {detail}\nRun it in JupyterLab for the traceback."
