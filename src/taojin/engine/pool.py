"""A process pool over shards."""

import itertools
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Self, TextIO, TypeVar

import pyarrow as pa
from tqdm import tqdm

from taojin.errors import TaojinError

Task = TypeVar("Task")
Result = TypeVar("Result")

tqdm.monitor_interval = 0  # its watcher thread could hold a lock at the moment we fork


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    """Workers start at the first job with more than one task, and serve every later job."""

    def __init__(self, workers: int | None = None, progress: TextIO | None = None) -> None:
        if workers is not None and workers < 1:
            raise TaojinError(f"The number of workers must be at least 1, not {workers}.")
        self.workers = workers or usable_cores()
        self.progress = progress
        self._executor: ProcessPoolExecutor | None = None
        self._worker_seconds = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)

    def cpu_seconds(self) -> float:
        """A clock that counts this process, and the tasks that workers have handed back."""
        return time.process_time() + self._worker_seconds

    def map(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], label: str, total: int | None = None
    ) -> Iterator[Result]:
        """Results in task order. Tasks are drawn only as workers need them, so they may be large."""
        tasks = iter(tasks)
        first = list(itertools.islice(tasks, 2))
        run = self._in_workers if self.workers > 1 and len(first) > 1 else map
        results = run(function, itertools.chain(first, tasks))
        # A log file gets a line now and then; a terminal gets a live bar that clears itself.
        live = self.progress is not None and self.progress.isatty()
        pace = {"mininterval": 0.1, "delay": 0} if live else {"mininterval": 10, "delay": 10}
        yield from tqdm(
            results, label, total, not live, self.progress, unit=" shards", disable=not self.progress, **pace
        )

    def _in_workers(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        if self._executor is None:
            # Forked workers inherit the imports, and the user's script needs no __main__ guard.
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
            self._executor = ProcessPoolExecutor(self.workers, context, _start_worker, (os.getpid(),))
        pending: deque[Future[tuple[Result, float]]] = deque()
        try:
            for task in tasks:
                with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Arrow's idle threads
                    pending.append(self._executor.submit(_timed, function, task))
                if len(pending) > 2 * self.workers:
                    yield self._collect(pending.popleft())
            while pending:
                yield self._collect(pending.popleft())
        except BrokenProcessPool:
            raise TaojinError(
                "A worker process died, most often for lack of memory. "
                "Run again with fewer workers; finished shards are kept."
            ) from None

    def _collect(self, future: Future[tuple[Result, float]]) -> Result:
        result, seconds = future.result()
        self._worker_seconds += seconds
        return result


def _timed(function: Callable[[Task], Result], task: Task) -> tuple[Result, float]:
    began = time.process_time()
    return function(task), time.process_time() - began


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, with no traceback of its own
    pa.set_cpu_count(1)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """Workers would otherwise outlive a `kill -9` of their parent."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
