"""Throughput and memory of `taojin clean`, alone or as a ratio to peers timed in the same run.

    python benchmarks/throughput.py news.jsonl.zst laws.jsonl.zst --peer 'python run_peer.py {input} --out {out}'

A peer is any command that cleans the JSONL file `{input}` into the new folder `{out}`. Its CPU time is taken from
`cpu_s` in a last line of JSON if it prints one, and is otherwise measured around it.
"""

import argparse
import contextlib
import json
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pyarrow as pa

TAOJIN = Path(sys.executable).with_name("taojin")


def measure(command: list[str]) -> tuple[float, float, float]:
    """CPU seconds, wall seconds and peak resident MB, over the command and all its workers."""
    before, began, peak = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic(), 0
    with tempfile.TemporaryFile() as output:
        with psutil.Popen(command, stdout=output, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with contextlib.suppress(psutil.Error):
                    peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
                time.sleep(0.05)
        if process.returncode:
            sys.exit(f"{shlex.join(command)} exited with {process.returncode}")
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        output.seek(0)
        with contextlib.suppress(ValueError, LookupError, TypeError):
            cpu = json.loads(output.read().splitlines()[-1])["cpu_s"]
    return cpu, time.monotonic() - began, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, help="JSONL with a `text` field, plain or compressed")
    parser.add_argument("--peer", action="append", default=[], metavar="COMMAND")
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "input.jsonl")
        source.write_bytes(b"".join(pa.input_stream(path).read() for path in arguments.files))
        with source.open("rb") as lines:
            megabytes = sum(len(json.loads(line)["text"].encode()) for line in lines) / 1e6

        def ours(out: str, *options: str) -> list[str]:
            return [str(TAOJIN), "clean", str(source), "--out", f"{scratch}/{out}", *options]

        measure(ours("warm-up"))  # compiles the kernels, which happens once per installation
        jobs = {f"taojin, {n} workers": ours(f"ours-{n}", "--workers", str(n)) for n in arguments.workers}
        for number, peer in enumerate(arguments.peer, 1):
            jobs[f"peer {number}"] = [
                part.format(input=source, out=f"{scratch}/{number}") for part in shlex.split(peer)
            ]
        results = {name: measure(command) for name, command in jobs.items()}

    print(
        f"{megabytes:.1f} MB of text\n{'':20}{'MB/CPU-s':>10}{'CPU s':>8}{'wall s':>8}{'peak MB':>9}  times each peer"
    )
    for name, (cpu, wall, peak) in results.items():
        ratios = [f"{other[0] / cpu:.1f}" for key, other in results.items() if key.startswith("peer") and key != name]
        print(f"{name:20}{megabytes / cpu:10.2f}{cpu:8.1f}{wall:8.1f}{peak:9.0f}  {', '.join(ratios)}")


if __name__ == "__main__":
    main()
