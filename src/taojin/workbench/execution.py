"""Execute a stage's notebook with papermill, and keep the result."""

import logging
import os
from pathlib import Path
from typing import Any

import nbformat
import papermill
from papermill.engines import Engine, NotebookExecutionManager, papermill_engines

from taojin.errors import TaojinError
from taojin.paths import replacing
from taojin.stages.params import sections_of
from taojin.store.folder import WORKBENCH_RUN
from taojin.text.excerpt import excerpt
from taojin.workbench.bench import UNDER_RUNNER, Workbench
from taojin.workbench.kernel import Kernel

_ENGINE = "taojin"


def execute_notebook(bench: Workbench, stage: str) -> None:
    notebook, params = bench.notebook(stage), bench.params()
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    os.environ[UNDER_RUNNER] = "1"
    injected = {"params": {name: getattr(params, name).model_dump() for name in sections_of(stage)}}
    executed = papermill.execute_notebook(
        notebook, None, injected | {"run_folder": WORKBENCH_RUN}, _ENGINE, kernel_name="python3", progress_bar=False
    )
    # Timings and random cell ids would change dvc.lock on every run.
    executed.metadata.pop("papermill", None)
    for number, cell in enumerate(executed.cells):
        cell.metadata.pop("papermill", None)
        cell.id = f"cell-{number}"
    with replacing(bench.root / "reports" / "notebooks" / notebook.name) as partial:
        nbformat.write(executed, partial)


def warm_up() -> None:
    Kernel.start()
    nbformat.validate(nbformat.v4.new_notebook())


class _InProcess(Engine):  # type: ignore[misc]
    @classmethod
    def execute_managed_notebook(cls, nb_man: NotebookExecutionManager, kernel_name: str, **options: Any) -> None:
        kernel = Kernel.start()
        for number, cell in enumerate((cell for cell in nb_man.nb.cells if cell.cell_type == "code"), 1):
            kernel.execute(cell.source)
            if kernel.error:
                raise _explained(kernel.error, Path(options["input_path"]).name, number) from None
            cell.execution_count, cell.outputs = number, nbformat.from_dict(kernel.outputs)
            for output in cell.outputs:
                if output.output_type == "execute_result":
                    output.execution_count = number


papermill_engines.register(_ENGINE, _InProcess)


def _explained(error: BaseException, notebook: str, cell: int) -> BaseException:
    """The command line has words for some errors, such as a full disk. Any other may quote the corpus."""
    if isinstance(error, TaojinError | KeyboardInterrupt) or (isinstance(error, OSError) and error.errno):
        return error
    detail = f"{type(error).__name__}: {excerpt(' '.join(str(error).split()), 300)}"
    return TaojinError(f"{notebook} failed in cell {cell}: {detail}\nRun it in JupyterLab for the traceback.")
