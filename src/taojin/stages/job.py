"""What a running stage works with: the run folder, an engine and a memory budget."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TextIO

from taojin.engine import spill
from taojin.engine.base import Engine
from taojin.engine.pool import Pool
from taojin.engine.spill import Array
from taojin.errors import TaojinError, missing_extra
from taojin.stages.execution import ExecutionParams
from taojin.store.folder import RunFolder


@dataclass(frozen=True)
class Job:
    folder: RunFolder
    engine: Engine
    memory_mb: float = ExecutionParams().memory_mb

    def filled(self, size: int, kind: Any, value: Any = 0) -> Array:
        """An array on disk."""
        return spill.filled(self.folder.local_scratch, size, kind, value)

    def growing(self, kind: Any) -> spill.Growing:
        return spill.Growing(self.folder.local_scratch, kind)


@contextmanager
def open_job(
    folder: RunFolder, params: ExecutionParams, workers: int | None = None, progress: TextIO | None = None
) -> Iterator[Job]:
    """`workers` overrides the parameter."""
    if workers is not None and workers < 1:
        raise TaojinError(f"The number of workers must be at least 1, not {workers}.")
    with _engine(params.engine)(workers or params.workers, progress) as engine:
        yield Job(folder, engine, params.memory_mb)


def _engine(name: str) -> Any:
    if name == "local":
        return Pool
    try:
        from taojin.engine.cluster import Cluster
    except ImportError:
        raise missing_extra("ray", "ray") from None
    return Cluster
