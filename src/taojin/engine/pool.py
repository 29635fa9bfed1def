"""The default engine: a process pool on this machine.

Each worker has a connection of its own. The standard pools share one, and hang if a worker dies while it writes there.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TextIO

import pyarrow as pa

from taojin.engine.base import Engine, timed
from taojin.engine.machine import usable_workers
from taojin.errors import TaojinError

_DIED = "A worker process died, most often for lack of memory. Run again with fewer workers; finished shards are kept."


class Pool(Engine):
    """Workers start at the first job with more than one task, and serve every later job."""

    def __init__(self, workers: int | None = None, progress: TextIO | None = None) -> None:
        super().__init__(progress)
        self._wanted = workers
        self._processes: list[Any] = []
        self._idle: SimpleQueue[Connection] = SimpleQueue()

    @cached_property
    def workers(self) -> int:  # type: ignore[override]
        return self._wanted or usable_workers()

    def halt(self) -> None:
        if self._processes:
            for process in self._processes:
                process.kill()
            self._callers.shutdown(cancel_futures=True)
            while self._processes:
                self._processes.pop().join()
            self._idle = SimpleQueue()

    def _start(self) -> None:
        # Forked workers inherit the imports, and the user's script needs no __main__ guard.
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._callers = ThreadPoolExecutor(self.workers)
        with _forking():
            for _ in range(self.workers):
                ours, theirs = context.Pipe()
                with theirs:
                    (process := context.Process(target=_work, args=(theirs, os.getpid()), daemon=True)).start()
                self._processes.append(process)
                self._idle.put(ours)

    def _submit[Task](self, function: Callable[[Task], Any], task: Task) -> Any:
        if not self._processes:
            self._start()
        return self._callers.submit(self._call, function, task)

    def _call[Task](self, function: Callable[[Task], Any], task: Task) -> Any:
        connection = self._idle.get()
        try:
            connection.send((function, task))
            return connection.recv()
        except EOFError, OSError:
            return TaojinError(_DIED)
        finally:
            self._idle.put(connection)

    def _wait(self, handle: Any) -> tuple[Any, float]:
        if isinstance(answer := handle.result(), Exception):
            raise answer
        return answer


@contextmanager
def _forking() -> Iterator[object]:
    """Hold every object, which in a worker is for good, because it never leaves this block.

    It would otherwise finalise its parent's garbage and exit handlers, and crash in a client whose threads are gone.
    """
    everything = gc.get_objects()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Arrow's idle threads
        yield everything


def _work(connection: Connection, parent: int) -> None:
    gc.freeze()  # a collection would copy every inherited page
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, with no traceback of its own
    pa.set_cpu_count(1)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    with suppress(EOFError, ConnectionError):  # the parent is gone
        while True:
            connection.send(_answer(*connection.recv()))


def _answer[Task](function: Callable[[Task], Any], task: Task) -> Any:
    try:
        return timed(function, task)
    except TaojinError as error:
        return error
    except Exception as error:
        error.add_note(f"In a worker:\n{''.join(traceback.format_tb(error.__traceback__))}")
        return error


def _exit_with(parent: int) -> None:
    """Workers would otherwise outlive a `kill -9` of their parent."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
