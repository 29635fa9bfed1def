import contextlib
import io
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from importlib.metadata import version

import psutil
import pytest
from helpers import SAMPLE, texts

import taojin
from taojin.cli import main
from taojin.engine.pool import Pool
from taojin.stages import base
from taojin.stages.job import Job
from taojin.stages.params import load
from taojin.stages.pipeline import run_stages
from taojin.store.folder import RunFolder


def test_clean_prints_a_summary_and_agrees_with_python(tmp_path, capsys, sample_run):
    assert main(["clean", *map(str, sorted(SAMPLE.iterdir())), "--out", str(tmp_path)]) == 0
    summary = capsys.readouterr().out
    assert f"= {sample_run.counts.kept} kept" in summary
    assert len(summary.splitlines()) <= 24
    assert texts(taojin.Run(tmp_path)) == texts(sample_run)


def test_set_overrides_the_file_and_an_empty_result_is_no_error(tmp_path, capsys):
    (tmp_path / "p.yaml").write_text("rules: {prose: {min_chars: 1}}")
    options = ["--params", str(tmp_path / "p.yaml"), "--set", "rules.prose.min_chars=99999"]
    options += ["--set", "sources.all={files: '*', content_type: prose}"]
    assert main(["clean", str(SAMPLE), "--out", str(tmp_path / "run"), *options]) == 0
    assert "The corpus is empty" in capsys.readouterr().out
    assert taojin.Run(tmp_path / "run").corpus().empty


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.jsonl"], "does not exist"),
        ([SAMPLE, "--only", "dedupe"], "Did you mean dedup?"),
        ([SAMPLE, "--set", "rule.prose.min_chars=5"], "Unknown parameter"),
        ([SAMPLE, "--set", "language.model=absent.bin"], "absent.bin"),
        ([SAMPLE, "--params", "absent.yaml"], "absent.yaml"),
        ([SAMPLE, "--workers", "0"], "at least 1"),
    ],
)
def test_errors_are_one_line_and_write_nothing(tmp_path, capsys, arguments, message):
    assert main(["clean", *map(str, arguments), "--out", str(tmp_path / "run")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "run").exists()


def test_the_command_line_imports_no_heavy_library():
    code = "import sys, taojin.cli; print({'numpy', 'pyarrow', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_terminal_gets_a_progress_bar():
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    with Pool(2, terminal) as pool:
        assert list(pool.map(abs, range(0, -9, -1), "counting", 9)) == list(range(9))
    assert "counting" in terminal.getvalue()


def test_a_dead_worker_is_named():
    with Pool(2) as pool, pytest.raises(taojin.TaojinError, match="worker process died"):
        list(pool.map(os._exit, [1, 1], ""))


def test_workers_end_with_a_killed_parent():
    code = "import time; from taojin.engine.pool import Pool; list(Pool(2).map(time.sleep, [60, 60], ''))"
    with subprocess.Popen([sys.executable, "-c", code]) as parent:
        while len(workers := psutil.Process(parent.pid).children()) < 2:
            assert parent.poll() is None
            time.sleep(0.05)
        parent.send_signal(signal.SIGKILL)

    def running(worker):
        with contextlib.suppress(psutil.NoSuchProcess):
            return worker.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 30
    while any(map(running, workers)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(running, workers))


def test_cleaning_needs_no_pandas_and_leaves_it_usable(tmp_path):
    code = f"""if True:
        import sys, taojin, taojin.cli
        taojin.cli.main(["clean", {str(SAMPLE)!r}, "--out", {str(tmp_path)!r}])
        print("pandas" in sys.modules, len(taojin.Run({str(tmp_path)!r}).corpus()) > 0)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("False True\n")


@pytest.mark.parametrize("fault", ["cannot see", "has other libraries for dedup"])
def test_a_node_that_would_differ_is_refused(tmp_path, monkeypatch, fault):
    class Elsewhere(Pool):
        is_local = False

        def require(self, check):
            check()
            if fault == "cannot see":
                shutil.rmtree(tmp_path / ".taojin/work")
            monkeypatch.setattr(base, "_version", lambda name: "0" if name == "datasketch" else version(name))
            check()

    with pytest.raises(taojin.TaojinError, match=fault):
        run_stages(Job(RunFolder(tmp_path), Elsewhere(1)), load({"input.path": str(SAMPLE)}), ["ingest", "dedup"])


def test_git_adds_no_text_of_a_run_folder(tmp_path):
    taojin.clean(SAMPLE, tmp_path / "run", only="report")
    listed = subprocess.check_output("git init -q && git ls-files -o --exclude-standard", shell=True, cwd=tmp_path)
    assert listed.split() == [b"run/.gitignore"]


class DiesWhileSent:
    def __reduce__(self):
        threading.Timer(0.01, os._exit, [1]).start()
        return bytes, (bytes(200_000_000),)


def large_result(_):
    return DiesWhileSent()


def test_a_worker_that_dies_while_it_answers_is_named():
    with Pool(2) as pool, pytest.raises(taojin.TaojinError, match="worker process died"):
        list(pool.map(large_result, [1, 1]))


def test_a_workers_error_comes_back_with_its_traceback():
    with Pool(2) as pool, pytest.raises(ValueError, match="In a worker"):
        list(pool.map(int, ["1", "x"]))
