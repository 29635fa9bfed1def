"""An existing Ray cluster as the engine. Ray runs a task again if its node dies, and results live in the run folder."""

import contextlib
import logging
import os
import pickle
from collections.abc import Callable
from functools import cache
from typing import Any, TextIO

import pyarrow as pa
import ray
from ray import exceptions

from taojin.engine.base import Engine, timed
from taojin.errors import TaojinError

_CANCEL_SECONDS = 30
_PASSED_ON = ("DVC_ROOT",)  # credentials are not: each node has its own


class Cluster(Engine):
    is_local = False

    def __init__(self, workers: int | None = None, progress: TextIO | None = None) -> None:
        super().__init__(progress)
        self._wanted, self._check, self._running = workers, b"", set[Any]()
        self._task = ray.remote(num_cpus=1, max_retries=5, scheduling_strategy="SPREAD")(_run)
        self._is_our_connection = not ray.is_initialized()
        if self._is_our_connection:
            _connect()

    def __exit__(self, *_: object) -> None:
        self.halt()
        if self._is_our_connection:
            ray.shutdown()

    def halt(self) -> None:
        for handle in self._running:
            ray.cancel(handle, force=True)
        ray.wait(list(self._running), num_returns=len(self._running), timeout=_CANCEL_SECONDS)
        self._running.clear()

    @property
    def workers(self) -> int:  # type: ignore[override]
        """Nodes come and go."""
        return self._wanted or max(int(ray.cluster_resources().get("CPU", 0)), 1)

    def require(self, check: Callable[[], None]) -> None:
        variables = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        self._check = pickle.dumps((os.getcwd(), variables, check))  # noqa: PTH109

    def _submit[Task](self, function: Callable[[Task], Any], task: Task) -> Any:
        # Ray's own serialiser would hand the worker read-only arrays, for which numba compiles every kernel again.
        self._running.add(handle := self._task.remote(self._check, pickle.dumps((function, task))))
        return handle

    def _wait(self, handle: Any) -> tuple[Any, float]:
        try:
            result = ray.get(handle)
            self._running.remove(handle)
            return pickle.loads(result)
        except exceptions.RayTaskError as error:
            raise error.cause from None
        except exceptions.RayError as error:
            raise TaojinError(
                f"Ray gave up on a task ({type(error).__name__}). Run again; finished shards are kept."
            ) from None


def _connect() -> None:
    """`auto` never starts a cluster. It takes RAY_ADDRESS, or the cluster that this machine belongs to."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        ray.init(address="auto", log_to_driver=False, logging_level=logging.ERROR)
    except ConnectionError:
        raise TaojinError("No Ray cluster answers. Run taojin on one of its nodes, or set RAY_ADDRESS.") from None


def _run(check: bytes, work: bytes) -> bytes:
    _prepare(check)
    return pickle.dumps(timed(*pickle.loads(work)))


@cache
def _prepare(check: bytes) -> None:
    pa.set_cpu_count(1)
    if check:
        folder, variables, passes = pickle.loads(check)
        os.environ.update(variables)
        with contextlib.suppress(OSError):  # only the relative paths in parameters need it
            os.chdir(folder)
        passes()
