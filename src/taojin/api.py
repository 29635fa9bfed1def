"""The whole job as one call."""

from __future__ import annotations  # so that `inspect.signature` works, though pandas is not imported

import difflib
import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from taojin.errors import TaojinError, explaining_storage
from taojin.paths import is_remote
from taojin.stages import params as parameters
from taojin.stages.ingest.memory import save_records
from taojin.stages.job import open_job
from taojin.stages.pipeline import STAGES, running_stages, tidy
from taojin.store.folder import RunFolder
from taojin.store.run import Run

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]


def clean(
    source: PathLike | pd.DataFrame | Iterable[os.PathLike[str] | str | Mapping[str, Any]],
    out: PathLike | None = None,
    *,
    params: Mapping[str, Any] | None = None,
    params_file: PathLike | None = None,
    only: str | Iterable[str] | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Run:
    """Clean `source` into the run folder `out`, reusing whatever there is still valid.

    Args:
        source: A file, folder, glob or s3:// URL; a list of `Path`s; a DataFrame; or a list of texts or of records.
        out: A folder or an s3:// URL. Without one, the run lives in a temporary folder for as long as the result does.
        params: Settings, nested or dotted, as in `{"rules.prose.min_chars": 100}`. They override `params_file`.
        params_file: A YAML file in the form of params.yaml. It may give only some keys. Or a preset, such as "strict".
        only: The stages to run besides ingest and export. By default, all.
        workers: Processes to use. By default, one per core. It does not change the result.
        progress: Whether to draw progress bars.

    >>> run = clean(["<p>山不在高，有仙则名。</p>", "山不在高，有仙则名。"], only="normalize,dedup")
    >>> run.corpus().text.tolist(), run.ledger().status.tolist()
    (['山不在高，有仙则名。'], ['kept', 'dropped'])
    """
    layers = [parameters.read_file_or_preset(params_file) if params_file else {}, params or {}]
    parameters.load(*layers)  # a wrong one is reported before anything is written
    names = _chosen(only)
    run = Run(RunFolder.temporary() if out is None else out)
    with explaining_storage(run.folder.root):
        run.folder.check_ours()
        settings = parameters.load(*layers, {"input.path": _paths(source, run.folder)})
    with (
        open_job(run.folder, settings.execution, workers, sys.stderr if progress else None) as job,
        running_stages(job, settings, names),
    ):
        tidy(run.folder, names)
        if "report" in names:
            from taojin.analysis.report import write_report

            write_report(run, settings.report, run.folder.report)
    return run


def _chosen(only: str | Iterable[str] | None) -> list[str]:
    known = [*STAGES, "report"]
    if only is None:
        return known
    names = [name.strip().lower() for name in (only.replace("，", ",").split(",") if isinstance(only, str) else only)]
    for name in names:
        if name and name not in known:
            nearest = difflib.get_close_matches(name, known, n=1)
            hint = f"Did you mean {nearest[0]}?" if nearest else f"The stages are {', '.join(known)}."
            raise TaojinError(f"There is no stage {name!r}. {hint}")
    return [name for name in known if name in (*names, "ingest", "export")]


def _paths(source: Any, folder: RunFolder) -> str | list[str]:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    if hasattr(source, "columns"):
        return str(save_records(source, folder))
    if is_remote(source):
        return str(source)
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise TaojinError(f"Cannot clean a {type(source).__name__}. Give a path, a DataFrame or a list of texts.")
    items = list(source)
    if items and all(isinstance(item, os.PathLike) or is_remote(item) for item in items):
        return [str(item) if is_remote(item) else os.fspath(item) for item in items]
    if items and all(isinstance(item, str) and os.path.isfile(item) for item in items):  # noqa: PTH113 (never raises)
        raise TaojinError(
            "These strings are the names of files. Pass them as pathlib.Path: a string in a list is a text."
        )
    return str(save_records(source if hasattr(source, "to_frame") else items, folder))
