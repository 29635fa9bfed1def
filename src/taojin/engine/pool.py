"""The default engine: a process pool on this machine."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cached_property
from typing import Any, TextIO

import pyarrow as pa

from taojin.engine.base import Engine, Task, timed
from taojin.engine.machine import usable_workers
from taojin.errors import TaojinError

_GRACE_SECONDS = 1
_DIED = "A worker process died, most often for lack of memory. Run again with fewer workers; finished shards are kept."


class Pool(Engine):
    """Workers start at the first job with more than one task, and serve every later job."""

    def __init__(self, workers: int | None = None, progress: TextIO | None = None) -> None:
        super().__init__(progress)
        self._wanted = workers
        self._executor: ProcessPoolExecutor | None = None

    @cached_property
    def workers(self) -> int:  # type: ignore[override]
        return self._wanted or usable_workers()

    def halt(self) -> None:
        if self._executor:
            self._abandoned.value = True  # a worker has a moment to finish, and then leaves its task
            self._executor.shutdown(cancel_futures=True)
            self._executor = None

    def _submit(self, function: Callable[[Task], Any], task: Task) -> Any:
        if self._executor is None:
            # Forked workers inherit the imports, and the user's script needs no __main__ guard.
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
            self._abandoned = context.RawValue(ctypes.c_bool)
            self._executor = ProcessPoolExecutor(self.workers, context, _start_worker, (os.getpid(), self._abandoned))
        try:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Arrow's idle threads
                return self._executor.submit(timed, function, task)
        except BrokenProcessPool:
            raise TaojinError(_DIED) from None

    def _wait(self, handle: Any) -> tuple[Any, float]:
        try:
            return handle.result()
        except BrokenProcessPool:
            raise TaojinError(_DIED) from None


def _start_worker(parent: int, abandoned: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, with no traceback of its own
    pa.set_cpu_count(1)
    threading.Thread(target=_exit_with, args=(parent, abandoned), daemon=True).start()


def _exit_with(parent: int, abandoned: Any) -> None:
    """Workers would otherwise outlive a `kill -9` of their parent."""
    while os.getppid() == parent and not abandoned.value:
        time.sleep(0.2)
    if os.getppid() == parent:
        time.sleep(_GRACE_SECONDS)
    os._exit(1)
