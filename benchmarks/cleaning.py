"""The parts of the speed suite that time `taojin clean`: beside peers, by input, by format and by option."""

import shlex
from importlib.util import find_spec
from pathlib import Path

import corpora
from bench import COST_HEADERS, Bench, Cost, measure, print_table

import taojin

KINDS = {"zh": "Chinese", "en": "English", "pages": "web pages", "posts": "short posts", "books": "long books"}
WITHOUT_REPORT = "normalize,language,lines,rules,quality,safety,decontaminate,dedup"
TINY_MB = 0.02  # costs only the start-up
MODEL_MB = 0.02  # for neural models, which are a thousand times slower than the rest


def peers(bench: Bench) -> None:
    """One worker each, and no report, because the peers write none."""
    if not bench.options.peer:
        return
    rows = []
    for kind in ("zh", "en", "pages"):
        sizes = (TINY_MB, bench.options.small_mb * (3 if kind == "pages" else 1), bench.options.large_mb)
        tiny, small, large = inputs = [bench.input(kind, megabytes) for megabytes in sizes]
        start, ours, whole = (bench.clean(one.path, "--only", WITHOUT_REPORT, "--workers", 1) for one in inputs)
        our_rate = (large.megabytes - tiny.megabytes) / (whole.cpu - start.cpu)
        rows.append((f"{KINDS[kind]}, {small.megabytes:.0f} MB", "taojin", *ours, None, our_rate, None))
        for name, command in bench.options.peer:
            start, theirs = (_peer(bench, command, kind, one.path) for one in (tiny, small))
            rate = (small.megabytes - tiny.megabytes) / (theirs.cpu - start.cpu)
            rows.append(("", name, *theirs, theirs.cpu / ours.cpu, rate, our_rate / rate))
    headers = ("Small job", "Tool", *COST_HEADERS, "Times taojin's CPU", "MB per CPU s", "taojin's, times this")
    print_table("Beside the peers", headers, rows)


def _peer(bench: Bench, command: str, kind: str, source: Path) -> Cost:
    values = {"language": "zh" if kind == "zh" else "en", "html": "--html" if kind == "pages" else ""}
    words = [word.format(input=source, out=bench.new_path(), **values) for word in shlex.split(command)]
    return measure(*filter(None, words))


def inputs(bench: Bench) -> None:
    rows = []
    for kind, title in KINDS.items():
        sources = (bench.input(kind, mb) for mb in (bench.options.small_mb, bench.options.large_mb))
        for source in {source.megabytes: source for source in sources}.values():  # there may be too little for two
            cost = bench.clean(source.path)
            rows.append((title, source.megabytes, *cost, source.megabytes / cost.cpu))
    print_table("By input, with start-up and report", ("Input", "MB", *COST_HEADERS, "MB per CPU s"), rows)


def formats(bench: Bench) -> None:
    """Only ingest and export run. Ingest's own seconds are those that the run records."""
    documents, rows = list(corpora.first(bench.rows("zh"), bench.options.small_mb)), []
    for name in ("array.json", "table.csv"):  # compiles their kernels
        corpora.WRITERS[name](source := bench.new_path(name), documents[:5])
        bench.clean(source, "--only", "ingest")
    for name, write in corpora.WRITERS.items():
        source, out = bench.new_path(name), bench.new_path()
        write(source, documents)
        cost, run = bench.clean(source, "--only", "ingest", out=out), taojin.Run(out)
        rows.append((name, *cost, run.cost(run.manifest.steps[0]).cpu_seconds))
    megabytes, of_jsonl = sum(map(corpora.size, documents)) / 1e6, rows[0][-1]
    headers = ("File", *COST_HEADERS, "CPU s in ingest", "Times JSONL")
    print_table(f"By format, {megabytes:.0f} MB of Chinese", headers, [(*row, row[-1] / of_jsonl) for row in rows])


def options(bench: Bench) -> None:
    """What is off by default, against the defaults on the same input. A missing extra leaves its row out."""
    chinese, pages = (bench.input(kind, bench.options.small_mb) for kind in ("zh", "pages"))
    few, tests = bench.input("zh", MODEL_MB), bench.new_path("tests.jsonl")
    corpora.write_jsonl(tests, ({"question": row["text"][:80]} for row in bench.rows("zh")[::10]))
    cases = [
        (chinese, "safety.pii.names=true", None),
        (chinese, f"decontaminate.benchmarks=[{tests}]", None),
        (chinese, "dedup.near.method=simhash", None),
        (chinese, "dedup.passages.enabled=true", None),
        (chinese, "export.jsonl=true", None),
        (pages, "ingest.html.extractor=trafilatura", "trafilatura"),
        (few, "dedup.semantic.enabled=true", "sentence_transformers"),
    ]
    if bench.options.language_model:
        cases.append((few, f"quality.neural.model={bench.options.language_model}", "transformers"))
    for _, setting, extra in cases:
        if not extra:  # compiles its kernels
            bench.clean(bench.input("zh", 1).path, "--set", setting, "--only", WITHOUT_REPORT)
    cases = [(source, setting) for source, setting, extra in cases if not extra or find_spec(extra)]
    defaults = {source: bench.clean(source.path) for source in dict(cases)}
    rows = []
    for source, setting in cases:
        cost, shown = bench.clean(source.path, "--set", setting), setting.replace(str(tests), "FILE")
        rows.append((f"`{shown}`", source.megabytes, *cost, cost.cpu / defaults[source].cpu))
    print_table("By option", ("Setting", "MB", *COST_HEADERS, "Times the defaults' CPU"), rows)
