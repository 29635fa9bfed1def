"""The parts of the speed suite that size a large job: what a document costs, and inputs of awkward shapes."""

import contextlib
import random
import subprocess
import time
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import corpora
import psutil
from bench import BIN, COST_HEADERS, Bench, print_table
from corpora import Row

import taojin

_FILES, _TINY_FILES, _ONE_DOCUMENT_MB = 20, 100_000, 50
_COPY_EVERY = 10


def sizing(bench: Bench) -> None:
    source, out, rows = bench.new_path("input"), bench.new_path(), _with_near_copies(bench.rows("zh"))
    source.mkdir()
    for number in range(_FILES):
        corpora.write_jsonl(source / f"{number:02}.jsonl", corpora.first(rows, bench.options.workbench_mb / _FILES))
    peak = _watch([BIN / "taojin", "clean", source, "--out", out, "--workers", str(max(bench.options.workers, 2))], out)
    run = taojin.Run(out)
    each = 1 / run.counts.documents_in
    costs = [
        ("input, bytes", _bytes_in(source) * each),
        ("CPU of all processes, µs", sum(run.cost(step).cpu_seconds for step in run.manifest.steps) * 1e6 * each),
        ("CPU of the coordinator, µs", peak["cpu"] * 1e6 * each),
        ("run folder, bytes", _bytes_in(out) * each),
        ("shuffle in the run folder, peak bytes", peak["shuffle"] * each),
        ("coordinator's scratch, peak bytes", peak["scratch"] * each),
    ]
    title = f"Per document, of {run.counts.documents_in:,}; peak private memory {peak['memory'] / 1e6:,.0f} MB"
    print_table(title, ("", "Per document"), [(name, round(value)) for name, value in costs])


def shapes(bench: Bench) -> None:
    tiny, whole = bench.new_path("tiny"), bench.new_path("whole.txt")
    documents = islice(corpora.recombined(bench.rows("zh")), _TINY_FILES)
    corpora.write_folder(tiny, [row | {"text": row["text"].partition("\n")[0]} for row in documents])
    chapters = corpora.first(corpora.recombined(bench.rows("zh")), _ONE_DOCUMENT_MB)
    whole.write_text("\n\n".join(row["text"] for row in chapters), "utf-8")
    inputs = {f"{_TINY_FILES:,} files": tiny, "one document": whole}
    costs = [(name, round(_bytes_in(path) / 1e6), *bench.clean(path)) for name, path in inputs.items()]
    print_table("Awkward shapes", ("Input", "MB", *COST_HEADERS), costs)


def _with_near_copies(rows: list[Row]) -> Iterator[Row]:
    rng, recent = random.Random(0), deque(maxlen=10_000)
    for number, row in enumerate(corpora.recombined(rows), 1):
        recent.append(row["text"])
        yield row if number % _COPY_EVERY else row | {"text": rng.choice(recent).rpartition("。")[0][:-10] + "。"}


def _watch(command: list[object], out: Path) -> Counter[str]:
    """The peaks of a run. The coordinator's scratch files have no names, so they are found through /proc."""
    peak: Counter[str] = Counter()
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error, OSError):
                usage = [member.memory_info() for member in (process, *process.children())]
                opened = (link.stat() for link in Path(f"/proc/{process.pid}/fd").iterdir())
                peak |= Counter(
                    cpu=sum(process.cpu_times()[:2]),
                    memory=sum(memory.rss - memory.shared for memory in usage),
                    shuffle=sum(map(_bytes_in, out.glob(".taojin/work/shuffle-*"))),
                    scratch=sum({file.st_ino: file.st_size for file in opened if not file.st_nlink}.values()),
                )
            time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"taojin exited with {process.returncode}.")
    return peak


def _bytes_in(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
