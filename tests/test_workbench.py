"""A real workbench under DVC, papermill and MLflow. The tests share it, and each leaves it as it found it."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from helpers import ROOT, articles, texts, write_jsonl

import taojin
from taojin.stages.params import read_file, sections_of
from taojin.stages.pipeline import STAGES
from taojin.workbench.bench import Workbench
from taojin.workbench.init import PARTS, init

ENVIRONMENT = {
    **os.environ,
    **{f"GIT_{role}_{field}": "test" for role in ("AUTHOR", "COMMITTER") for field in ("NAME", "EMAIL")},
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}
PERSONAL = ["13912345678", "li.wei@example.com", "11010519000101001X", "6222000000000000004"]
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
PLANTED = "电话{}，邮箱{}，身份证{}，卡号{}。`{}`".format(*PERSONAL, MARKUP)


def shell(folder, command, succeeds=True):
    done = subprocess.run(command, shell=True, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr


def stages_run(output):
    return re.findall(r"Running stage '(\w+)'", output)


def query(bench, sql):
    with closing(sqlite3.connect(bench / "mlflow.db")) as database:
        return database.execute(sql).fetchall()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A workbench that has cleaned raw data with personal data and markup in every kind of record."""
    bench = tmp_path_factory.mktemp("workbench") / "语料 bench"
    shell(bench.parent, f"taojin init '{bench.name}'")
    good, japanese = articles()[0], "これは日本語で書かれた長い文章です。明日も晴れるでしょう。" * 9
    bodies = [PLANTED + good, PLANTED + good + "完。", f"\u200b<b>{PLANTED}</b>{articles()[1]}", PLANTED + japanese]
    records = [{"id": f"{PLANTED}{i}", "text": body} for i, body in enumerate([*bodies, PLANTED + "好" * 400])]
    raw = write_jsonl(
        bench / "data/raw" / f"{PERSONAL[0]} <img src=x onerror=alert(3)>.jsonl", [*records, {PLANTED: 1}]
    )
    with raw.open("a") as file:
        file.write(json.dumps({"text": PLANTED})[:-2] + "\n")
    shell(bench, f"dvc cache dir --local '{bench.parent}/cache'")  # as the manual says, for a path that is not ASCII
    params = bench / "params.yaml"
    params.write_text(params.read_text().replace("path: data/sample", "path: data/raw"))
    log = shell(bench, "dvc repro")
    shell(bench, "git add --all && git commit --quiet --message base")
    return bench, log


@pytest.fixture
def bench(built):
    yield built[0]
    shell(built[0], "git checkout --quiet . && dvc checkout --force")


def test_nothing_planted_is_live_anywhere(built):
    bench, log = built
    assert set(taojin.Run(bench / "data").ledger().stage.dropna()) == {"ingest", "language", "rules", "dedup"}
    notebooks = sorted((bench / "reports/notebooks").iterdir())
    files = [*notebooks, *(bench / "reports").glob("*.*"), bench / "mlflow.db", *(bench / "mlartifacts").rglob("*.*")]
    assert len(notebooks) == len(STAGES) + 1
    for name, content in {"log": log, **{path: path.read_bytes().decode(errors="ignore") for path in files}}.items():
        assert not [value for value in (*PERSONAL, "<img src=x", "<script") if value in content], name
    for path in (bench / "reports/report.html", notebooks[0]):
        assert "&lt;PHONE&gt;" in path.read_text()
        assert "&lt;img src=x" in path.read_text()


def test_the_report_stands_alone(built):
    page = (built[0] / "reports/report.html").read_text()
    assert "2 of 7 records were kept" in page
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page))


def test_notebooks_and_python_agree_and_git_holds_no_text(built):
    bench, _ = built
    assert texts(taojin.Run(bench / "data")) == texts(taojin.clean(bench / "data/raw"))
    tracked = shell(bench, "git ls-files reports data").split("\n")
    assert [name for name in tracked if name and "data/sample" not in name] == ["reports/metrics.json"]


def test_a_repeat_reruns_and_logs_nothing(bench):
    before = query(bench, "select count(*) from runs")
    assert stages_run(shell(bench, "dvc repro")) == ["fingerprint", "track"]
    shell(bench, "dvc repro --force --single-item dedup")
    assert shell(bench, "git status --porcelain") == ""
    assert query(bench, "select count(*) from runs") == before


def test_an_experiment_reruns_only_what_it_changes(bench):
    output = shell(bench, "dvc exp run -n exact -S dedup.near.threshold=null")
    assert stages_run(output) == ["fingerprint", "dedup", "export", "report", "track"]
    difference = json.loads(shell(bench, "dvc metrics diff --json"))["reports/metrics.json"]
    assert (difference["kept"]["old"], difference["kept"]["new"]) == (2, 3)
    logged = dict(query(bench, "select key, value from latest_metrics join runs using (run_uuid) where name = 'exact'"))
    assert logged["kept"] == 3
    assert logged["dedup.cpu_seconds"] > 0
    assert logged["language.dropped.min_wanted_share"] == 1
    compared = json.loads(shell(bench / "notebooks", "taojin compare HEAD exact workspace --json"))
    assert [pair["only_in_b_by_reason"] for pair in compared["against_first"]] == [{"dedup: near_duplicate": 1}] * 2
    assert "not a run folder" in shell(bench, "taojin explain no-such-run 1", succeeds=False)


def test_an_experiment_in_a_copy_finds_raw_data_and_logs_at_home(bench):
    shell(bench, "dvc exp run --temp -n jsonl -S export.jsonl=true")
    where = "name = 'jsonl' and key = 'export.jsonl'"
    ((value, artifacts),) = query(
        bench, f"select value, artifact_uri from params join runs using (run_uuid) where {where}"
    )
    assert value == "true"
    assert artifacts.startswith((bench / "mlartifacts").as_uri())
    assert not list((bench / "data/corpus").glob("*.jsonl"))


def test_editing_one_stages_code_changes_only_its_fingerprint(bench):
    def fingerprints():
        shell(bench, "sh stage.sh fingerprint")
        return {path.stem: path.read_text() for path in (bench / "data/fingerprints").iterdir()}

    before = fingerprints()
    source = shutil.copytree(ROOT / "src", bench / "src")
    with (source / "taojin/stages/safety/stage.py").open("a") as file:
        file.write("# edited\n")
    after = fingerprints()
    shutil.rmtree(source)
    assert [name for name in before if before[name] != after[name]] == ["safety"]


def test_a_wrong_parameter_stops_the_run_before_anything_is_deleted(bench):
    params = bench / "params.yaml"
    params.write_text(params.read_text().replace("min_chars:", "min_char:", 1))
    output = shell(bench, "dvc repro", succeeds=False)
    assert "Did you mean" in output
    assert "Traceback" not in output
    assert taojin.Run(bench / "data").counts.kept == 2


def test_notebooks_run_by_themselves_in_any_order(tmp_path):
    init(tmp_path)
    stages, others = (sorted((tmp_path / "notebooks").glob(pattern)) for pattern in ("[0-9]*", "[a-z]*"))
    notebooks = " ".join(path.name for path in stages[::-1] + others)
    output = shell(tmp_path / "notebooks", f"pytest -q --nbval-lax --nbval-current-env -p no:cacheprovider {notebooks}")
    assert int(re.search(r"(\d+) passed", output)[1]) > 40
    assert (tmp_path / "reports/report.html").exists()


def test_the_first_run_may_find_folders_that_dvc_made(tmp_path):
    init(tmp_path)
    (tmp_path / "data/stages").mkdir()
    shell(tmp_path, "sh stage.sh ingest")
    assert len(taojin.Run(tmp_path / "data").version("ingest")) > 100


def test_raw_data_that_is_not_read_is_pointed_out(tmp_path):
    init(tmp_path)
    assert Workbench(tmp_path).unread_raw_data() is None
    write_jsonl(tmp_path / "data/raw/mine.jsonl", [{"text": "x"}])
    assert "input.path" in Workbench(tmp_path).unread_raw_data()
    with pytest.raises(taojin.TaojinError, match="already holds"):
        init(tmp_path)


def test_each_stage_depends_on_its_notebook_its_parameters_and_the_stage_before(tmp_path):
    stages = read_file(ROOT / "dvc.yaml")["stages"]
    assert list(stages) == ["fingerprint", *STAGES, "report", "track"]
    for name in (*STAGES, "report"):
        notebook = Workbench(ROOT).notebook(name).relative_to(ROOT).as_posix()
        assert stages[name]["deps"][:2] == [notebook, f"data/fingerprints/{name}.json"]
        assert tuple(stages[name]["params"]) == sections_of(name)
    Workbench(ROOT).check_order()
    del stages["quality"]
    (tmp_path / "dvc.yaml").write_text(json.dumps({"stages": stages}))
    with pytest.raises(taojin.TaojinError, match=r"add data/stages/rules/manifest\.json to the deps of safety"):
        Workbench(tmp_path).check_order()


def test_the_wheel_packs_what_init_copies():
    packed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert packed["force-include"] == {part: f"taojin/workbench/template/{part}" for part in PARTS}
