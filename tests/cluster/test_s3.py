import gzip
import os
import signal
import subprocess

import pandas as pd
import pytest
from helpers import SAMPLE, articles, jsonl, reprints, rows, start_clean, stored, texts, wait_until, write_jsonl

import taojin
from taojin import TaojinError
from taojin.cli import main
from taojin.stages.reading.discovery import discover
from taojin.store import lock
from taojin.workbench.init import init

SMALL = {"ingest.shard_mb": 0.1, "execution.memory_mb": 0.3}


def test_a_run_from_and_to_s3_is_the_local_one(store, bucket, tmp_path, capsys):
    write_jsonl(tmp_path / "in" / "新 a.jsonl", reprints(200))
    pd.DataFrame({"text": articles()[:5]}).to_parquet(tmp_path / "in" / "b.parquet")
    (tmp_path / "in" / "c.jsonl.gz").write_bytes(gzip.compress(jsonl([{"text": articles()[6]}]).encode()))
    store.put(f"{tmp_path}/in/", f"{bucket}/in/", recursive=True)
    settings = [f"--set={key}={value}" for key, value in SMALL.items()]

    assert main(["clean", f"{bucket}/in", "--out", f"{bucket}/run", "--workers", "2", *settings]) == 0
    assert f"{bucket}/run/report.html" in capsys.readouterr().out
    run, local = taojin.open_run(f"{bucket}/run"), taojin.clean(tmp_path / "in", params=SMALL)
    assert stored(run) == stored(local)
    assert not store.find(f"{bucket}/run/.taojin/cache") + store.find(f"{bucket}/run/.taojin/work")

    copy = next(row for row in rows(run, "ledger") if row["duplicate_of"])
    assert copy["duplicate_of"] in repr(taojin.explain(f"{bucket}/run", copy["id"]))
    assert taojin.compare(f"{bucket}/run", local).to_json()["only_in_a"] == 0
    swept = [taojin.sweep(each, "dedup.near.threshold", [0.5]).to_json()["passed"] for each in (run, local)]
    assert swept[0] == swept[1]
    batch = taojin.clean(list(texts(run).values())[:3], only="dedup", params={"dedup.against": f"{bucket}/run"})
    assert [row["duplicate_of"] for row in rows(batch, "ledger")] == list(texts(run))[:3]


def test_a_changed_object_is_read_again_and_the_rest_reused(store, bucket):
    store.pipe(f"{bucket}/in/a.jsonl", jsonl(reprints(100)).encode())
    for text in ("甲乙丙丁", "戊己庚辛"):
        store.pipe(f"{bucket}/in/b.jsonl", jsonl([{"id": "b", "text": text}]).encode())
        run = taojin.clean(f"{bucket}/in", f"{bucket}/run", params=SMALL, only="normalize", workers=1)
        assert texts(run)["b"] == text
    assert run.cost(run.manifest.steps[1]).shards_reused == len(run.version("ingest").manifest.shards) - 1


def test_models_are_trained_in_a_remote_run(bucket):
    params = {"quality.trusted": str(SAMPLE / "articles.jsonl")}
    remote, local = (taojin.clean(reprints(40), out, params=params, only="quality") for out in (f"{bucket}/run", None))
    assert stored(remote) == stored(local)


@pytest.mark.parametrize(
    "pattern", ["", "a", "a/", "a/x.txt", "*.txt", "a/*", "**/*.txt", "*/b", "[ab]*", "*/corpus/*"]
)
def test_inputs_are_found_as_on_a_disk(store, bucket, tmp_path, pattern):
    for name in ("a/x.txt", "a/b/y.txt", "a/.hidden", "a-b.txt", "ab/z.csv", "r/.taojin/lock", "r/corpus/old.txt"):
        write_jsonl(tmp_path / name, ["x"])
        store.pipe(f"{bucket}/{name}", b"x")
    assert list(discover([f"{bucket}/{pattern}"])) == list(discover([f"{tmp_path}/{pattern}"]))


def test_faults_are_named_in_a_line(store, bucket, capsys, monkeypatch):
    store.pipe({f"{bucket}/mine/corpus/notes.txt": b"mine", f"{bucket}/a.txt": b"text"})
    for source, out, message in (
        (f"{bucket}/absent", f"{bucket}/run", "does not exist"),
        (f"{bucket}/a.txt", f"{bucket}/mine", "did not write"),
    ):
        assert main(["clean", source, "--out", out]) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert message in line
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with start_clean(f"{bucket}/a.txt", f"{bucket}/run") as refused:
        (line,) = refused.communicate()[1].splitlines()
    assert line.startswith(f"taojin: Cannot use {bucket}")


def test_a_second_writer_is_refused_and_a_killed_one_is_not_waited_for(store, bucket, tmp_path, monkeypatch):
    source, out = write_jsonl(tmp_path / "a.jsonl", reprints(400)), f"{bucket}/run"
    with taojin.Run(out).folder.locked(), pytest.raises(TaojinError, match="Another taojin"):
        taojin.clean(source, out)
    with start_clean(source, out, "--workers", "2", **SMALL) as first:
        wait_until(lambda: store.exists(f"{out}/stages/language/manifest.json"))
        os.killpg(first.pid, signal.SIGKILL)
    assert not store.exists(f"{out}/manifest.json")
    monkeypatch.setattr(lock, "_BEAT_SECONDS", 0.1)
    assert stored(taojin.clean(source, out, params=SMALL)) == stored(taojin.clean(source, params=SMALL))


def test_dvc_pushes_to_s3_and_a_fresh_clone_pulls(store, bucket, tmp_path):
    def shell(folder, command):
        done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    store.put(f"{SAMPLE}/", f"{bucket}/raw/", recursive=True)
    init(bench := tmp_path / "bench")
    params = bench / "params.yaml"
    params.write_text(params.read_text().replace("path: data/sample", f"path: {bucket}/raw"))
    shell(bench, f"dvc remote add -d shared {bucket}/dvc && dvc repro && git add -A && git commit -qm run && dvc push")
    shell(tmp_path, "git clone -q bench clone && cd clone && dvc pull")
    assert stored(taojin.Run(tmp_path / "clone/data")) == stored(taojin.Run(bench / "data"))
    assert texts(taojin.Run(tmp_path / "clone/data")) == texts(taojin.clean(SAMPLE))
    assert shell(tmp_path / "clone", "dvc repro").count("Running stage") == 2
