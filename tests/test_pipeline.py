"""The promises that hold across stages."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLE, articles, rows, texts, write_jsonl

import taojin
from taojin import TaojinError, hashing
from taojin.engine.pool import Pool
from taojin.hashing import PACKAGE
from taojin.stages.job import Job
from taojin.stages.params import Parameters, load
from taojin.stages.pipeline import STAGES, build, run_stages
from taojin.stages.routing import routed
from taojin.stages.section import flatten
from taojin.store import parquet, snapshots
from taojin.store.folder import RunFolder
from taojin.store.parquet import write_table

SMALL_SHARDS = {"ingest.shard_mb": 0.01}


def reused(run):
    return {step.stage: run.cost(step).shards_reused for step in run.manifest.steps}


def measured(stage, documents, folder):
    if not stage.surveys:
        return stage.measure(documents)
    write_table(stage.survey(documents), folder / "survey.parquet")
    (findings,) = stage.findings(Job(RunFolder(folder), Pool(1)), [folder / "survey.parquet"])
    return stage.measure_with(documents, findings)


def test_every_record_is_accounted_for(sample_run):
    ledger, counts = rows(sample_run, "ledger"), sample_run.counts
    lines = sum(bool(line.strip()) for path in SAMPLE.iterdir() for line in path.read_bytes().split(b"\n"))
    assert len({row["id"] for row in ledger}) == len(ledger) == lines == counts.documents_in
    assert lines == counts.kept + counts.dropped.total() + counts.unreadable.total()
    assert list(texts(sample_run)) == [row["id"] for row in ledger if row["status"] == "kept"]
    assert all((row["status"] == "kept") == (row["stage"] is None) == (row["reason"] is None) for row in ledger)
    assert all(row["language"] is None for row in ledger if row["stage"] == "ingest")


def test_the_sample_gives_every_stage_something_to_show(sample_run):
    assert sample_run.counts.documents_in >= 100
    for step in sample_run.manifest.steps[:-1]:
        assert step.stage == "decontaminate" or step.counts.edited or step.counts.kept < step.counts.documents_in, (
            step.stage
        )


def test_every_version_opens_with_what_was_dropped_there(sample_run):
    before = {row["id"] for row in rows(sample_run, "ledger")}
    for stage in sample_run.stages:
        version = sample_run.version(stage)
        kept, dropped = version.to_pandas(), version.dropped()
        assert sorted([*kept.id, *dropped.id]) == sorted(before)
        assert sum(map(len, version.batches())) == len(version) == len(kept)
        assert dropped.reason.notna().all()
        before = set(kept.id)
    assert kept.equals(sample_run.corpus())
    assert sample_run.version("ingest").to_pandas().text.str.contains("&nbsp;").any()
    assert not kept.text.str.contains("&nbsp;").any()


def test_workers_and_shard_size_change_nothing(sample_run):
    for workers in (1, 2):
        run = taojin.clean(SAMPLE, params=SMALL_SHARDS, workers=workers)
        assert len(run.version("ingest").manifest.shards) > 5
        for output in ("corpus", "ledger"):
            assert rows(run, output) == rows(sample_run, output)


def test_the_same_job_writes_the_same_bytes(sample_run, tmp_path):
    taojin.clean(SAMPLE, tmp_path)
    files = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.*") if ".taojin" not in path.parts]
    assert len(files) > 10
    assert [
        name for name in files if (tmp_path / name).read_bytes() != (sample_run.folder.root / name).read_bytes()
    ] == []


def test_a_new_threshold_measures_nothing_again_and_is_not_served_stale(tmp_path):
    taojin.clean(SAMPLE, tmp_path, params=SMALL_SHARDS)
    variant = SMALL_SHARDS | {"rules.prose.min_chars": 200, "dedup.near.threshold": 0.5}
    run = taojin.clean(SAMPLE, tmp_path, params=variant)
    assert reused(run)["rules"] == len(run.version("rules").manifest.shards)
    assert rows(run, "ledger") == rows(taojin.clean(SAMPLE, params=variant), "ledger")


@pytest.mark.parametrize("stage", [name for name in STAGES if name not in ("ingest", "export")])
def test_parameters_that_only_decide_do_not_affect_measuring(sample_run, stage, tmp_path):
    usual = build(stage, Parameters())
    deciding = dict(flatten(usual.params.model_dump())).keys() - dict(flatten(usual.params.measuring())).keys()
    other = usual
    for key in deciding:
        for value in (None, 1, ["ja"]):
            try:
                varied = build(stage, load(other.parameters(), {f"{stage}.{key}": value}))
            except TaojinError:
                continue
            other = varied if varied.measures_as(usual) else other
    assert (other.params != usual.params) == bool(deciding)
    documents = routed(next(sample_run.version("ingest").shards()), usual.needs)
    assert measured(other, documents, tmp_path).equals(measured(usual, documents, tmp_path))


def test_changed_and_added_input_is_read_and_the_rest_reused(tmp_path):
    source = shutil.copytree(SAMPLE, tmp_path / "in")
    shards = len(taojin.clean(source, tmp_path / "run", params=SMALL_SHARDS).version("ingest").manifest.shards)
    for text in (articles()[0][::-1], articles()[1][::-1]):
        write_jsonl(source / "a.jsonl", [{"id": "new", "text": text}])
        run = taojin.clean(source, tmp_path / "run", params=SMALL_SHARDS)
        assert run.version("ingest").to_pandas().text[0] == text
        assert reused(run)["ingest"] == reused(run)["dedup"] == shards


def test_a_smaller_run_leaves_nothing_of_the_larger_but_the_users_files(tmp_path):
    taojin.clean(SAMPLE, tmp_path, params=SMALL_SHARDS | {"export.jsonl": True})
    (tmp_path / "corpus" / "notes.txt").write_text("mine")
    run = taojin.clean(["只有一条"], tmp_path, only="dedup")
    assert sorted(path.name for path in run.folder.corpus.iterdir()) == ["notes.txt", "part-000000.parquet"]
    assert not run.folder.report.exists()
    with pytest.raises(TaojinError, match="no rules version"):
        run.version("rules")


def test_deleted_files_are_made_again(tmp_path):
    expected = texts(taojin.clean(SAMPLE, tmp_path))
    for name in ("stages/rules/000000.verdicts.parquet", "corpus/part-000000.parquet"):
        (tmp_path / name).unlink()
        assert texts(taojin.clean(SAMPLE, tmp_path)) == expected


def test_other_peoples_files_and_the_input_are_never_overwritten(tmp_path):
    mine = write_jsonl(tmp_path / "corpus" / "a.jsonl", [{"text": "x"}])
    with pytest.raises(TaojinError, match="did not write"):
        taojin.clean(mine, tmp_path)
    run = taojin.clean(mine, tmp_path / "run", only="")
    with pytest.raises(TaojinError, match="would overwrite"):
        taojin.clean(run.folder.corpus, tmp_path / "run")
    assert list(texts(run).values()) == ["x"]


def test_two_runs_cannot_share_a_folder(tmp_path):
    with taojin.Run(tmp_path).folder.locked(), pytest.raises(TaojinError, match="Another taojin"):
        taojin.clean(["x"], tmp_path)
    assert not list(tmp_path.rglob("*.jsonl"))


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(TaojinError, match="newer taojin"):
        taojin.Run(tmp_path).corpus()


def test_a_dataframe_keeps_its_index_and_columns():
    days = pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-03"])
    frame = pd.DataFrame({"Content": ["甲", None, "甲\u200b"], "day": days, "mixed": [1, "a", None]}, index=[7, 8, 9])
    run = taojin.clean(frame, only="normalize,dedup")
    assert rows(run, "corpus") == [{"id": "7", "text": "甲", "day": days[0], "mixed": "1"}]
    assert [row["reason"] for row in rows(run, "ledger")] == [None, "empty", "exact_duplicate"]
    assert texts(taojin.clean(frame["Content"], only="")).keys() == {"7", "9"}


def test_file_names_are_not_taken_for_texts():
    with pytest.raises(TaojinError, match=r"pathlib\.Path"):
        taojin.clean([str(SAMPLE / "articles.jsonl")])


def test_personal_data_is_masked_in_other_fields_but_not_in_ids():
    phone = "13900000001"
    records = [
        {"id": phone, "text": f"电话{phone}", "a": f"电话{phone}", "b": {"to": ["li@example.com"]}, "c": [1, phone]},
        {"id": "other", "text": "无", "a": "无", "b": {"to": []}, "c": 2},
    ]
    run = taojin.clean(records, only="safety")
    masked = {"text": "电话<PHONE>", "a": "电话<PHONE>", "b": {"to": ["<EMAIL>"]}, "c": '[1, "<PHONE>"]'}
    assert rows(run, "corpus") == [records[0] | masked, records[1] | {"c": "2"}]
    assert [(row["masked_phone"], row["masked_email"]) for row in rows(run, "ledger")] == [(3, 1), (0, 0)]
    assert texts(taojin.clean(records, only="safety", params={"safety.pii.phone": "leave"}))[phone] == f"电话{phone}"


def test_languages_are_kept_by_their_share():
    mixed = "今天开会。" + "これは日本語で書かれた長い文章です。明日も晴れるでしょう。"
    source = ["我们用 DataLoader 读入一个 batch，再更新参数。", mixed, "The river froze early that winter."]
    for keep, expected in ((["zh"], "0"), (["ZH", "eng"], "02"), ("ja", "1"), (None, "012")):
        assert "".join(texts(taojin.clean(source, only="language", params={"language.keep": keep}))) == expected
    with pytest.raises(TaojinError, match="never detects"):
        taojin.clean(source, params={"language.keep": ["kr"]})


def test_some_rows_read_as_the_whole_shard_does(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_PART_BYTES", 5000)
    (shard,) = taojin.clean(SAMPLE, tmp_path, workers=1).version("dedup").shards()
    for wanted in ([], [0], list(range(3, 140, 7))):
        for whole, some in zip(shard.last_stage(), shard.only(np.array(wanted)).last_stage(), strict=True):
            assert some.to_pylist() == [row for row in whole.to_pylist() if row["row"] in wanted]


def test_a_run_on_a_full_disk_needs_no_snapshots(sample_run, monkeypatch):
    monkeypatch.setattr(snapshots, "_SHARE_OF_FREE_DISK", 0)
    assert rows(taojin.clean(SAMPLE, workers=1), "corpus") == rows(sample_run, "corpus")


@pytest.mark.parametrize("name", STAGES)
def test_a_fingerprint_covers_the_code_that_its_stage_imports(name):
    """Or an edit to that code would be served stale."""
    stage = build(name, load({"quality.trusted": str(SAMPLE)}))
    folders = stage.uses()[0]
    code = "".join(path.read_text() for folder in folders for path in (PACKAGE / folder).rglob("*.py"))
    imported = re.findall(r"from taojin\.(text|stages)(?:\.(\w+)| import (.*))", code)
    named = {f"{top}/{part}" for top, module, listed in imported for part in (module, *listed.split(", "))}
    assert {folder for folder in named if folder[-1] != "/" and (PACKAGE / folder).is_dir()} <= set(folders)


def test_a_run_cannot_be_checked_against_itself(tmp_path):
    taojin.clean(articles(), tmp_path, only="dedup")
    with pytest.raises(TaojinError, match="would overwrite"):
        taojin.clean(["新的一批"], tmp_path, only="dedup", params={"dedup.against": str(tmp_path)})
    assert len(taojin.Run(tmp_path).version("ingest")) == len(articles())


def test_a_dataframe_of_odd_columns_loses_nothing():
    odd = {"bin": pd.cut([1, 5], 2), "z": [1j, 2j], "sparse": pd.arrays.SparseArray([0, 3]), "year": [2005, None]}
    frame = pd.DataFrame({"text": ["甲", None], "content": [None, "乙"], "big": pd.array([2**62 + 1, None]), **odd})
    run = taojin.clean(frame, only="", params={"sources.old.where.year": 2005, "input.sample": 1.0})
    corpus = run.corpus()
    assert (corpus.text.tolist(), corpus.big[0], corpus["sparse"].tolist()) == (["甲", "乙"], 2**62 + 1, [0, 3])
    assert corpus.bin[1] == '"(3.0, 5.0]"'
    assert [row["source_name"] for row in rows(run, "ledger")] == ["old", None]


@pytest.mark.parametrize("key", ["ingest.id_field", "ingest.text_field"])
def test_a_field_that_no_record_has_is_named(key):
    with pytest.raises(TaojinError, match=f"{key} is absent"):
        taojin.clean(["甲"], only="", params={key: "absent"})


def test_snapshots_pass_only_to_the_stage_that_follows_their_version(tmp_path):
    def run_one(name, after, **settings):
        params = load({"input.path": str(write_jsonl(tmp_path / "a.jsonl", [{"text": "<b>甲</b>"}]))}, settings)
        run_stages(Job(run.folder, Pool(1)), params, [name], after and run.version(after).manifest)

    run = taojin.Run(tmp_path / "run")
    run_one("ingest", None)
    run_one("normalize", "ingest", **{"normalize.strip_markup": False})
    as_dvc_saved_it = shutil.copytree(run.folder.stage("normalize"), tmp_path / "saved")
    run_one("normalize", "ingest")
    assert run.folder.snapshot(0).exists()
    shutil.rmtree(run.folder.stage("normalize"))
    shutil.copytree(as_dvc_saved_it, run.folder.stage("normalize"))
    run_one("export", "normalize")
    assert list(texts(run).values()) == ["<b>甲</b>"]
    assert not run.folder.snapshot_folder.exists()


def test_code_that_changed_after_its_import_is_refused(monkeypatch):
    monkeypatch.setitem(hashing._AS_LOADED, PACKAGE / "stages/rules/stage.py", 0)
    with pytest.raises(TaojinError, match=r"rules/stage\.py changed .* Restart"):
        taojin.clean(["甲"], only="rules")


def test_a_glob_reads_an_earlier_corpus_only_if_it_names_it(tmp_path):
    taojin.clean(["甲"], tmp_path / "old", only="")
    pd.DataFrame({"text": ["乙"]}).to_parquet(tmp_path / "new.parquet")
    for pattern, expected in (("old/corpus/*.parquet", "甲"), ("*/corpus", "甲"), ("**/*.parquet", "乙")):
        assert list(texts(taojin.clean(tmp_path / pattern, only="")).values()) == [expected]


def test_naming_an_earlier_run_signs_nothing_again(tmp_path):
    taojin.clean(["甲"], tmp_path / "old", only="dedup")
    taojin.clean(["甲", "乙"], tmp_path / "new", only="dedup")
    run = taojin.clean(["甲", "乙"], tmp_path / "new", only="dedup", params={"dedup.against": str(tmp_path / "old")})
    assert (reused(run)["dedup"], list(texts(run).values())) == (1, ["乙"])


def test_a_damaged_shard_is_named(tmp_path):
    run = taojin.clean(["甲"], tmp_path, only="")
    run.folder.measured("ingest", 0).write_bytes(b"")
    with pytest.raises(TaojinError, match=r"000000\.measured\.parquet is damaged"):
        run.version("ingest").to_pandas()
    run.folder.measured("ingest", 0).unlink()
    assert list(texts(taojin.clean(["甲"], tmp_path, only="")).values()) == ["甲"]
