"""What every engine does: keep its workers fed, hand back results in order, and show progress."""

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self, TextIO

from tqdm import tqdm

from taojin.engine.process import release_free_memory

tqdm.monitor_interval = 0  # its watcher thread could hold a lock at the moment we fork
tqdm.set_lock(threading.RLock())  # its own is a semaphore, for which Python starts a process that outlives a kill


class Engine:
    workers: int
    is_local = True
    """Whether the workers share this machine's memory and disks."""

    def __init__(self, progress: TextIO | None = None) -> None:
        self.progress = progress
        self._worker_seconds = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.halt()

    def halt(self) -> None:
        """End every task, so that none writes to a folder after its lock is given up. The engine can be used again."""
        raise NotImplementedError

    def require(self, check: Callable[[], None]) -> None:
        """Have each worker on another machine pass `check` before its first task."""

    def cpu_seconds(self) -> float:
        """A clock that counts this process, and the tasks that workers have handed back."""
        return time.process_time() + self._worker_seconds

    def map[Task, Result](
        self, function: Callable[[Task], Result], tasks: Iterable[Task], label: str = "", total: int | None = None
    ) -> Iterator[Result]:
        """Results in task order. Tasks are drawn only as workers need them, so they may be large.

        A task may run twice, so whatever it writes must be the same each time. With a label, progress is shown.
        """
        tasks = iter(tasks)
        first = list(itertools.islice(tasks, 2))
        here = self.is_local and (len(first) < 2 or self.workers == 1)
        results = (_in_turn if here else self._in_workers)(function, itertools.chain(first, tasks))
        del first
        # A log file gets a line now and then; a terminal gets a live bar that clears itself.
        live = self.progress is not None and self.progress.isatty()
        pace = {"mininterval": 0.1, "delay": 0} if live else {"mininterval": 10, "delay": 10}
        shown = bool(self.progress and label)
        yield from tqdm(results, label, total, not live, self.progress, unit=" tasks", disable=not shown, **pace)

    def _in_workers[Task, Result](self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        pending: deque[Any] = deque()
        for task in tasks:
            pending.append(self._submit(function, task))
            if len(pending) > 2 * self.workers:
                yield self._collect(pending.popleft())
        while pending:
            yield self._collect(pending.popleft())

    def _collect(self, handle: Any) -> Any:
        result, seconds = self._wait(handle)
        self._worker_seconds += seconds
        return result

    def _submit[Task](self, function: Callable[[Task], Any], task: Task) -> Any:
        """Start `timed(function, task)` on a worker."""
        raise NotImplementedError

    def _wait(self, handle: Any) -> tuple[Any, float]:
        raise NotImplementedError


def _in_turn[Task, Result](function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    return map(lambda task: timed(function, task)[0], tasks)  # noqa: C417 (a generator would hold on to its task)


def timed[Task, Result](function: Callable[[Task], Result], task: Task) -> tuple[Result, float]:
    began = time.process_time()
    release_free_memory()
    return function(task), time.process_time() - began
