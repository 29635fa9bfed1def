"""What every part of the speed suite shares: its inputs, its scratch folder, its clock and its tables."""

import contextlib
import ctypes
import json
import os
import random
import resource
import shlex
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import corpora
import psutil
from corpora import Row
from tabulate import tabulate

BIN = Path(sys.executable).parent
COST_HEADERS = ("CPU s", "Wall s", "Peak MB")
_SAMPLING_SECONDS = 0.1
_PR_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    cpu: float
    wall: float
    peak_mb: int


class Input(NamedTuple):
    path: Path
    megabytes: float  # of text, or of HTML


def measure(*command: object, cwd: Path | None = None, **environment: str) -> Cost:
    """The cost of a command and all its processes. A last line of JSON with `cpu_s` and `wall_s` replaces those two."""
    words = list(map(str, command))
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **environment}
    cpu, began, peak = _cpu_of_children(), time.monotonic(), 0
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        with psutil.Popen(words, cwd=cwd, env=environment, stdout=output, stderr=errors) as process:
            while not _ends_within(process, _SAMPLING_SECONDS):
                with contextlib.suppress(psutil.Error):
                    peak = max(peak, sum(p.memory_info().rss for p in _descendants()))
        cost = Cost(_cpu_of_children() - cpu, time.monotonic() - began, round(peak / 1e6))
        output.seek(0), errors.seek(0)
        if process.returncode:
            sys.exit(f"{shlex.join(words)} exited with {process.returncode}:\n{errors.read().decode()[-2000:]}")
        with contextlib.suppress(ValueError, LookupError, TypeError):
            own = json.loads(output.read().splitlines()[-1])
            return cost._replace(cpu=own["cpu_s"], wall=own["wall_s"])
    return cost


def adopt_orphans() -> None:
    """The workbench runs its stages in a detached process. On Linux, this keeps it among those that are measured."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def _cpu_of_children() -> float:
    """Of those that were waited for, and of those that are left."""
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for process in _descendants():
        with contextlib.suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def _ends_within(process: psutil.Popen, seconds: float) -> bool:
    with contextlib.suppress(psutil.TimeoutExpired):
        process.wait(seconds)
        return True
    return False


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = tabulate(rows, headers, "github", floatfmt=",.2f", intfmt=",")
    print(f"### {title}\n\n{table}\n", flush=True)


class Bench:
    def __init__(self, options: Namespace, scratch: Path) -> None:
        self.options, self._scratch, self._numbers = options, scratch, count()
        self._rows: dict[str, list[Row]] = {}
        self._inputs: dict[tuple[str, float], Input] = {}

    def new_path(self, name: str = "run") -> Path:
        return self._scratch / f"{next(self._numbers)}-{name}"

    def rows(self, kind: str) -> list[Row]:
        """In a random order, so that a small cut is like the whole."""
        if kind == "books":
            return list(corpora.books(self.rows("zh")))
        if kind not in self._rows:
            field, rows = "html" if kind == "pages" else "text", corpora.read(self.options.data / kind)
            random.Random(0).shuffle(rows)
            self._rows[kind] = [{"id": str(number), field: row[field]} for number, row in enumerate(rows)]
        return self._rows[kind]

    def input(self, kind: str, megabytes: float) -> Input:
        """JSONL with that much text of a kind, or with all that there is."""
        if (kind, megabytes) not in self._inputs:
            rows, path = list(corpora.first(self.rows(kind), megabytes)), self.new_path(f"{kind}.jsonl")
            corpora.write_jsonl(path, rows)
            self._inputs[kind, megabytes] = Input(path, sum(map(corpora.size, rows)) / 1e6)
        return self._inputs[kind, megabytes]

    def clean(self, source: Path, *options: object, out: Path | None = None, **environment: str) -> Cost:
        """`taojin clean` with the suite's number of workers, unless `options` name another."""
        where = ("--out", out or self.new_path(), "--workers", self.options.workers)
        return measure(BIN / "taojin", "clean", source, *where, *options, **environment)
