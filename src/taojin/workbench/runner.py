"""What DVC calls for each of its stages. It starts 13 times a run, so the heavy imports wait."""

import sys
from collections.abc import Iterator

from taojin.workbench.warm import run_warm


def run_dvc_stage(name: str) -> None:
    # nbformat would spend half a second building a grammar for a format that notebooks do not use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    run_warm(_run, name, _warm_up())


def _run(name: str) -> None:
    from taojin.workbench.bench import Workbench

    bench = Workbench.find()
    if name == "fingerprint":
        from taojin.workbench.fingerprints import write_fingerprints

        write_fingerprints(bench)
    elif name == "track":
        from taojin.workbench.tracking import finish

        finish(bench)
    else:
        from taojin.workbench.execution import execute_notebook

        execute_notebook(bench, name)


def _warm_up() -> Iterator[None]:
    """Load what the fingerprints need, then what the notebooks need, then MLflow, and make its database."""
    from taojin.workbench.bench import Workbench

    bench = Workbench.find()
    bench.params()
    bench.stages()
    yield
    from taojin.workbench import execution, notebook

    execution.warm_up()
    notebook.warm_up(bench)
    yield
    from taojin.workbench import tracking

    yield
    tracking.create_database(bench)
    yield
