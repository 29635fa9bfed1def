"""The processes of a `dvc repro`: what they share, and how they end."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import psutil
import pytest
from helpers import articles, write_jsonl

import taojin
from taojin.stages.params import read_file
from taojin.workbench.init import init

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, each stage runs in its own command")

RULE = """
import os, pathlib, time

def stall(text):
    if "STALL" in text and os.path.exists("armed"):
        pathlib.Path("stalled").touch()
        time.sleep(600)
"""
WHERE = "import os, taojin; print(os.getppid(), os.getcwd(), os.environ.get('COLOUR'), taojin.__doc__[:6])"


@pytest.fixture
def bench(tmp_path_factory):
    init(folder := tmp_path_factory.mktemp("w"))  # a socket's path must be short
    return folder


def start(bench, stages):
    (bench / "dvc.yaml").write_text(json.dumps({"stages": stages}))
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "BENCH": str(bench)}
    environment["TMPDIR"] = str(bench / "tmp")
    (bench / "tmp").mkdir(exist_ok=True)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
    return subprocess.Popen(["dvc", "repro"], cwd=bench, env=environment | {"TAOJIN_WORKERS": "2"}, **options)


def processes(bench):
    found = psutil.process_iter(["environ"])
    return [process for process in found if (process.info["environ"] or {}).get("BENCH") == str(bench)]


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never happened.")


def finish(bench, dvc):
    output = dvc.communicate()[0]
    wait_until(lambda: not processes(bench))
    assert not list((bench / "tmp").glob("taojin-*"))
    assert "Traceback" not in output
    return output


def write_notebook(bench, stage, *cells):
    (path,) = (bench / "notebooks").glob(f"*_{stage}.ipynb")
    notebook = nbformat.read(path, 4)
    notebook.cells[2:] = map(nbformat.v4.new_code_cell, cells)
    nbformat.write(notebook, path)


def outputs(bench, stage):
    (path,) = (bench / "reports/notebooks").glob(f"*_{stage}.ipynb")
    nbformat.validate(notebook := nbformat.read(path, 4))
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def test_stages_share_a_process_only_while_code_and_environment_stay_the_same(bench):
    (bench / "src").mkdir()
    subprocess.run(["cp", "-r", Path(taojin.__file__).parent, bench / "src"], check=True)
    write_notebook(bench, "ingest", WHERE, "os.environ['COLOUR'] = 'left behind'")
    for stage in ("normalize", "language", "lines"):
        write_notebook(bench, stage, WHERE)
    commands = ["sh stage.sh ingest", "sh stage.sh normalize", "COLOUR=gold sh stage.sh language"]
    commands += ["sed -i '1s/taojin/edited/' src/taojin/__init__.py", "sh stage.sh lines"]
    finish(bench, start(bench, {"all": {"cmd": commands}}))
    first, second, other, edited = (
        outputs(bench, stage)[0].text.split() for stage in ("ingest", "normalize", "language", "lines")
    )
    assert first == second
    assert [own[1:] for own in (first, other, edited)] == [
        [str(bench), *end] for end in (("None", "taojin"), ("gold", "taojin"), ("None", "edited"))
    ]


def test_cells_show_what_they_would_in_jupyter_and_fail_in_one_line(bench):
    figure = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    write_notebook(bench, "ingest", "print('a', 1); display(2); 3", figure, "!echo shell")
    write_notebook(
        bench, "normalize", "class Broken:\n  def _repr_html_(self): raise KeyError('13912345678')\nBroken()"
    )
    write_notebook(bench, "language", "with open('/dev/full', 'w') as file: file.write('x')")
    commands = [f"sh stage.sh {stage}; echo {stage}=$?" for stage in ("ingest", "normalize", "language")]
    output = finish(bench, start(bench, {"all": {"cmd": commands}}))
    printed, displayed, result, picture, shell = outputs(bench, "ingest")
    assert (printed.text, displayed.data["text/plain"], result.data["text/plain"]) == ("a 1\n", "2", "3")
    assert picture.data["image/png"].startswith("iVBOR")
    assert shell.text.strip() == "shell"
    assert "ingest=0" in output
    assert "02_normalize.ipynb failed in cell 3: KeyError: '<PHONE>'" in output
    assert "No space left on device" in output
    assert "language=1" in output


def test_after_each_kind_of_stop_nothing_runs_on_and_finished_shards_are_kept(bench):
    write_jsonl(bench / "in.jsonl", [{"text": text} for text in (*articles(), "STALL")])
    (bench / "stall.py").write_text(RULE)
    params = {"input": {"path": "in.jsonl"}, "ingest": {"shard_mb": 0.01}}
    params["rules"] = {"custom": {"stall": {"function": "stall.py:stall", "max": 1}}}
    (bench / "params.yaml").write_text(json.dumps(params))
    ingest = read_file(bench / "dvc.yaml")["stages"]["ingest"] | {"params": [], "deps": ["in.jsonl"]}
    rules = {"cmd": "sh stage.sh rules", "deps": ["data/stages/ingest"], "outs": ["data/stages/rules"]}
    stages = {"ingest": ingest, "rules": rules}

    def kill_the_kernel(_):
        (lock,) = (bench / "data/.taojin").glob("lock")
        holders = [own for own in processes(bench) if str(lock) in (file.path for file in own.open_files())]
        next(own for own in holders if own.parent() not in holders).kill()

    stops = {
        "Interrupted": lambda dvc: os.killpg(dvc.pid, signal.SIGINT),
        "DVC was killed": subprocess.Popen.kill,
        "The process that ran rules died": kill_the_kernel,
    }
    (bench / "armed").touch()
    for message, stop in stops.items():
        dvc = start(bench, stages)
        wait_until(lambda dvc=dvc: (bench / "stalled").exists() or dvc.poll() is not None)
        stop(dvc)
        assert message in finish(bench, dvc)
        (bench / "stalled").unlink()
    (bench / "armed").unlink()
    finish(bench, start(bench, stages))
    run = taojin.Run(bench / "data")
    version = run.version("rules")
    assert run.cost(version.steps[-1]).shards_reused >= len(version.manifest.shards) - 2 > 0
