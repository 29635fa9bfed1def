"""taojin (淘金) cleans text corpora for training language models, Chinese first.

`clean` runs the pipeline, `Run` opens what it wrote, and the other functions ask questions of it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from taojin.errors import TaojinError

if TYPE_CHECKING:
    from taojin.api import clean
    from taojin.labelling import read_labels, review, tune
    from taojin.loop import ablate, compare, costs, explain, open_run, plan, sweep
    from taojin.store.run import Run

__all__ = [
    "Run",
    "TaojinError",
    "ablate",
    "clean",
    "compare",
    "costs",
    "explain",
    "open_run",
    "plan",
    "read_labels",
    "review",
    "sweep",
    "tune",
]
_HOMES = {"Run": "taojin.store.run", "clean": "taojin.api"}
_HOMES |= dict.fromkeys(("read_labels", "review", "tune"), "taojin.labelling")


def __getattr__(name: str) -> object:
    """Imported on first use, so that `taojin --help` needs no heavy library."""
    if name not in __all__:
        raise AttributeError(f"module 'taojin' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "taojin.loop")), name)
