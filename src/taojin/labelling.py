"""Judge a run by people's labels. A run is a `Run`, a run folder, a DVC experiment's name or a git revision."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from taojin.analysis.review.labels import Labels, person
from taojin.analysis.review.session import Imported, Review
from taojin.analysis.review.tuning import Tuning
from taojin.errors import TaojinError
from taojin.loop import RunLike, is_workbench, open_run, workbench_around
from taojin.paths import is_remote
from taojin.store.folder import OUTPUTS, SCRATCH
from taojin.store.run import Run

PathLike = str | os.PathLike[str]


def review(
    run: RunLike,
    size: int = 200,
    seed: int = 0,
    only: str | Sequence[str] = (),
    personal: bool = False,
    labels: PathLike | None = None,
    by: str | None = None,
) -> Review:
    """A sample to mark, with `.widget()` or `.to_sheet()`. Drawing it writes nothing.

    `only` names reasons, stages or `kept`. `personal` asks about masked and possibly missed personal data instead.
    """
    opened, reasons = open_run(run), [only] if isinstance(only, str) else only
    return Review(opened, _labels(opened, labels), person(by), size, seed, reasons, personal)


def read_labels(run: RunLike, sheet: PathLike, labels: PathLike | None = None, by: str | None = None) -> Imported:
    """Save the marks in a spreadsheet that `review` wrote, for this run or an earlier one."""
    return Imported(Path(sheet).expanduser(), _labels(open_run(run), labels), person(by))


def tune(run: RunLike, labels: PathLike | None = None) -> Tuning:
    """Each rule's false-drop rate, the miss rate, and the changes to limits that the labels support."""
    opened = open_run(run)
    return Tuning(opened, _labels(opened, labels))


def _labels(run: Run, named: PathLike | None) -> Labels:
    root = run.folder.root.resolve()
    folder = (Path(named).expanduser() if named else _home(root) / "labels").resolve()
    if not is_remote(root) and any(folder.is_relative_to(root / name) for name in (*OUTPUTS, SCRATCH)):
        raise TaojinError(f"A run would overwrite {folder}. Name another folder for the labels.")
    if folder.is_file():
        raise TaojinError(f"{folder} is a file. Name the folder that holds the label files.")
    return Labels(folder)


def _home(root: Path) -> Path:
    """The workbench, or else the run folder's parent, where its variants find the labels too. It is never remote."""
    if is_workbench(root.parent):
        return root.parent
    has_no_neighbours = is_remote(root) or root.parent == Path(tempfile.gettempdir()).resolve()
    return workbench_around(Path.cwd()) or (Path.cwd() if has_no_neighbours else root.parent)
