"""The parts of the speed suite that time the ways in: the command line, Python, the workbench and the questions."""

import sys
from collections.abc import Callable
from pathlib import Path

import corpora
import pandas as pd
from bench import BIN, COST_HEADERS, Bench, Cost, measure, print_table
from ruamel.yaml import YAML

import taojin

GIT_IDENTITY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "benchmark"), ("EMAIL", "benchmark@example.com"))
}
OTHER_THRESHOLD = "dedup.near.threshold=0.7"


def _python(code: str, **environment: str) -> Cost:
    return measure(sys.executable, "-c", f"import taojin; {code}", **environment)


def _new_workbench(bench: Bench, source: Path) -> Path:
    folder, yaml = bench.new_path("workbench"), YAML()
    measure(BIN / "taojin", "init", folder, **GIT_IDENTITY)
    params = yaml.load(folder / "params.yaml")
    params["input"]["path"] = str(source)
    yaml.dump(params, folder / "params.yaml")
    measure("sh", "-c", "git add . && git commit --message 'Name the input'", cwd=folder, **GIT_IDENTITY)
    return folder


def _dvc(bench: Bench, folder: Path, *words: str, **environment: str) -> Cost:
    workers = str(bench.options.workers)
    return measure(BIN / "dvc", *words, cwd=folder, TAOJIN_WORKERS=workers, **GIT_IDENTITY, **environment)


def interfaces(bench: Bench) -> None:
    """The same new job through each. Cold means that no kernel has been compiled yet."""
    source, megabytes = bench.input("zh", bench.options.small_mb)
    workers = bench.options.workers
    ways: dict[str, Callable[..., Cost]] = {
        "clean": lambda **cache: bench.clean(source, **cache),
        "python": lambda **cache: _python(f"taojin.clean({str(source)!r}, workers={workers})", **cache),
        "repro": lambda **cache: _dvc(bench, _new_workbench(bench, source), "repro", **cache),
        "exp": lambda **cache: _dvc(bench, _new_workbench(bench, source), "exp", "run", **cache),
    }
    titles = {"clean": "taojin clean", "python": "taojin.clean()", "repro": "dvc repro", "exp": "dvc exp run"}
    costs = [(name, "warm", way()) for name, way in ways.items()]
    costs += [(name, "cold", ways[name](TAOJIN_CACHE=str(bench.new_path("cache")))) for name in bench.options.cold]
    rows = [(f"`{titles[name]}`", cache, *cost, cost.wall / costs[0][2].wall) for name, cache, cost in costs]
    rows.append(("`taojin --help`", "", *measure(BIN / "taojin", "--help"), None))
    headers = ("Interface", "Kernels", *COST_HEADERS, "Times the first's wall")
    print_table(f"By interface, {megabytes:.0f} MB of Chinese", headers, rows)


def workbench(bench: Bench) -> None:
    """What DVC, the notebooks and MLflow add to a large job, and what a variant of it costs."""
    source, megabytes = bench.new_path("large.jsonl"), bench.options.workbench_mb
    corpora.write_jsonl(source, corpora.first(corpora.recombined(bench.rows("zh")), megabytes))
    folder = _new_workbench(bench, source)
    clean, repro = bench.clean(source), _dvc(bench, folder, "repro")
    again, variant = _dvc(bench, folder, "repro"), _dvc(bench, folder, "exp", "run", "-S", OTHER_THRESHOLD)
    rows = [
        ("`taojin clean`", *clean, None, None),
        ("`dvc repro`", *repro, repro.wall / clean.wall, None),
        ("`dvc repro` with nothing changed", *again, None, again.wall / repro.wall),
        (f"`dvc exp run -S {OTHER_THRESHOLD}`", *variant, None, variant.wall / repro.wall),
    ]
    headers = ("Command", *COST_HEADERS, "Times `clean`'s wall", "Share of a full `repro`")
    print_table(f"The workbench, {megabytes:,.0f} MB of Chinese", headers, rows)


def questions(bench: Bench) -> None:
    """Each in a new process. `tune` gets labels that keep everything, because only its time matters here."""
    source, megabytes = bench.input("zh", bench.options.large_mb)
    run, other, labels = (str(bench.new_path(name)) for name in ("run", "run", "labels"))
    bench.clean(source, out=Path(run))
    bench.clean(source, "--set", "rules.prose.min_chars=300", out=Path(other))
    _keep_a_sample(run, labels, bench.new_path("sheet.csv"))
    measure(BIN / "taojin", "ablate", run, other, "--seeds", 3, "--budget", 100_000)  # compiles its kernels
    # The arguments on the command line, and after the run in Python.
    asked = {
        "explain": (["0"], "'0'"),
        "sweep": (["rules.prose.min_chars", 100, 200], "'rules.prose.min_chars', [100, 200]"),
        "compare": ([other], repr(other)),
        "ablate": ([other], repr(other)),
        "review": (["--labels", labels, "--by", "benchmark"], f"labels={labels!r}, by='benchmark'"),
        "tune": (["--labels", labels], repr(labels)),
        "plan": (["--set", OTHER_THRESHOLD], "{'dedup.near.threshold': 0.7}"),
        "costs": ([], ""),
    }
    rows = []
    for name, (words, arguments) in asked.items():
        in_python = _python(f"print(taojin.{name}({run!r}, {arguments}))")
        rows.append((f"`{name}`", *measure(BIN / "taojin", name, run, *words), in_python.cpu))
    print_table(f"Questions, {megabytes:.0f} MB of Chinese", ("Command", *COST_HEADERS, "CPU s in Python"), rows)


def _keep_a_sample(run: str, labels: str, sheet: Path) -> None:
    taojin.review(run, labels=labels, by="benchmark").to_sheet(sheet)
    pd.read_csv(sheet).assign(label="keep").to_csv(sheet, index=False)
    taojin.read_labels(run, sheet, labels=labels, by="benchmark")
