"""taojin (淘金) cleans text corpora for training language models, Chinese first.

`clean` runs the pipeline, and `Run` opens what it wrote.
"""

from typing import TYPE_CHECKING

from taojin.errors import TaojinError

if TYPE_CHECKING:
    from taojin.api import Run, clean

__all__ = ["Run", "TaojinError", "clean"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'taojin' has no attribute {name!r}")
    from taojin import api  # on first use, so that `taojin --help` imports no heavy library

    return getattr(api, name)
