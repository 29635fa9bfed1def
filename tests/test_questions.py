"""What explain, sweep, compare, costs and plan say agrees with really running the variant."""

import json
import random

import pytest
from helpers import SAMPLE, articles, random_han, rows, texts

import taojin
from taojin.cli import main

PLANTED = "电话13912345678。`<img src=x onerror=alert(1)>`"


def ask(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_explain_gives_the_ledger_row_and_tells_every_record(sample_run, capsys):
    ledger = rows(sample_run, "ledger")
    assert ask(capsys, "explain", sample_run.folder.root, ledger[1]["id"]) == ledger[1]
    for row in {row["reason"]: row for row in ledger}.values():
        told = repr(taojin.explain(sample_run, row["id"]))
        assert (f"Went here: {row['reason']}" if row["reason"] else "as exported") in told
        assert (f"stayed: {row['duplicate_of']}" in told) == bool(row["duplicate_of"])


def test_explain_shows_edits_and_the_limit_of_the_records_source():
    sources = {"long": {"where": {"kind": "a"}, "set": {"rules.prose.min_chars": 9000}}}
    run = taojin.clean(
        [{"kind": "a", "text": f"<b>{articles()[0]}</b>"}], params={"sources": sources}, only="normalize,rules"
    )
    told = repr(taojin.explain(run, 0))
    assert "[-<b>-]" in told
    assert any(line.startswith("chars") and "≥ 9000" in line and "BEYOND" in line for line in told.splitlines())
    with pytest.raises(taojin.TaojinError, match="Ids look like 0"):
        taojin.explain(run, "00")


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("rules.prose.min_chars", [None, 200, 400]),
        ("language.keep", [["zh"], ["zh", "ja"]]),
        ("dedup.near.threshold", [0.5, 0.9]),
    ],
)
def test_sweep_predicts_the_rerun(key, values):
    base = {"sources.own": {"files": "forum*", "set": {"rules.prose.min_chars": 150}}, "ingest.shard_mb": 0.03}
    run, stage = taojin.clean(SAMPLE, params=base), key.partition(".")[0]
    before = set(run.version(stage).to_pandas().id)
    for outcome in taojin.sweep(run, key, values, listed=None).outcomes:
        after = set(taojin.clean(SAMPLE, params=base | {key: outcome.value}).version(stage).to_pandas().id)
        assert outcome.passed == len(after)
        assert (set(outcome.gained_ids), set(outcome.lost_ids)) == (after - before, before - after)
    assert after != before


def test_sweep_says_when_only_a_rerun_can_tell(sample_run, capsys):
    found = ask(capsys, "sweep", sample_run.folder.root, "dedup.near.gram_tokens", 5, 3)
    assert (found["passed"], found["needs_rerun"]) == ([sample_run.counts.kept, None], [False, True])
    assert "needs a rerun" in repr(taojin.sweep(sample_run, "input.sample", [5]))
    with pytest.raises(taojin.TaojinError, match="Did you mean"):
        taojin.sweep(sample_run, "rules.prose.min_char", [1])


def test_compare_variants(sample_run, capsys):
    strict = taojin.clean(SAMPLE, params={"rules.prose.min_chars": 250, "language.keep": ["zh", "en", "ja"]})
    lower = taojin.clean(SAMPLE, params={"normalize.lower_case": True})
    found = ask(capsys, "compare", sample_run.folder.root, strict.folder.root, lower.folder.root)
    a, b, c = map(texts, (sample_run, strict, lower))
    assert (found["only_in_a"], found["only_in_b"]) == (len(a.keys() - b.keys()), len(b.keys() - a.keys()))
    assert found["only_in_a_by_reason"]["rules: prose.min_chars"] > 5
    assert found["against_first"][1]["other_text"] == sum(a[key] != c[key] for key in a.keys() & c.keys()) > 5
    assert found["changed_parameters"].keys() == {"rules.prose.min_chars", "language.keep", "normalize.lower_case"}
    assert found["same_input"]


@pytest.mark.parametrize("shuffled", [False, True])
def test_compare_matches_records_by_id_however_they_are_sharded(shuffled, monkeypatch):
    monkeypatch.setattr("taojin.analysis.questions.records.MEMORY_MB", 0.05 if shuffled else 32)
    rng = random.Random(0)
    records = [{"id": f"r{n}", "text": random_han(rng, 5 + n % 50) + "。"} for n in range(900)]
    others = [record | {"text": record["text"] + "完" * (n % 7 == 0)} for n, record in enumerate(records[40:])]
    others = [*(rng.sample(others, len(others)) if shuffled else others), {"id": "new", "text": articles()[0]}]
    runs = [
        taojin.clean(own, only="rules", params={"ingest.shard_mb": size, "rules.post.min_chars": least}, workers=1)
        for own, size, least in ((records, 0.01, 4), (others, 0.03, 25))
    ]
    (a, b), comparison = map(texts, runs), taojin.compare(*runs)
    found, lost = comparison.to_json(), [key for key in a if key not in b]
    assert (found["only_in_a"], found["only_in_a_ids"], found["only_in_b_ids"]) == (len(lost), lost[:100], ["new"])
    assert found["only_in_a_by_reason"]["not in its input"] == sum(int(key[1:]) < 40 for key in lost)
    assert found["other_text"] == sum(a[key] != b[key] for key in a.keys() & b.keys()) > 20
    assert sorted(key for part in comparison.only_in() for key in part["id"].to_pylist()) == sorted(lost)
    assert len(lost) > 100 and comparison.example() == next(key for key in lost if int(key[1:]) >= 40)


def test_compare_batches_warns_and_shows_drift():
    short, long = (taojin.clean([text[:size] for text in articles()], only="language") for size in (30, 900))
    comparison = taojin.compare(short, long)
    assert "different raw data" in repr(comparison)
    lengths = comparison.to_json()["drift"]["signals"]["input_chars"]
    assert lengths["medians"][0] == 30 < lengths["medians"][1]
    assert lengths["distance"] > 0.9


def test_answers_mask_and_escape():
    records = [{"id": f"{PLANTED}{i}", "text": f"\u200b{PLANTED}{articles()[0]}{'完' * i}"} for i in range(2)]
    run, empty = taojin.clean(records), taojin.clean(records, params={"rules.prose.min_chars": 9000})
    answers = [taojin.explain(run, record["id"]) for record in records]
    for answer in (*answers, taojin.sweep(run, "rules.prose.min_chars", [9000]), taojin.compare(run, empty)):
        assert "<PHONE>" in repr(answer)
        assert "13912345678" not in repr(answer) + answer._repr_html_()
        assert "<img src=x" not in answer._repr_html_()


def test_costs_add_up(sample_run, capsys):
    found = ask(capsys, "costs", sample_run.folder.root, "--cpu-hour", 3600, "--gb-month", 1e9)
    assert found["total"]["cpu_price"] == pytest.approx(sum(stage["cpu_seconds"] for stage in found["stages"].values()))
    assert found["total"]["storage_price_a_month"] == found["total"]["bytes"] > 50_000


def test_plan_names_what_a_change_touches(tmp_path, capsys):
    (tmp_path / "a.txt").write_text(articles()[0])
    sources = {"sources.x": {"files": "*", "set": {"rules.prose.min_chars": 5}}}
    run = taojin.clean(tmp_path / "a.txt", params=sources, only="normalize,rules,dedup")
    assert taojin.plan(run).to_json()["touched"] == []
    found = ask(capsys, "plan", run.folder.root, "--set", "rules.prose.min_tokens=7")
    assert (found["touched"], found["stages"]["rules"]["work"]) == (["rules", "dedup", "export"], "decides again")
    (tmp_path / "a.txt").write_text(articles()[1])
    assert taojin.plan(run).stages["ingest"]["because"] == ["files"]


def test_the_data_card_names_raw_data_models_and_parameters(sample_run):
    card, steps = sample_run.folder.card.read_text(), sample_run.manifest.steps
    hashes = [*steps[0].fingerprint.files.values(), *(h for step in steps for h in step.fingerprint.models.values())]
    assert all(digest in card for digest in hashes)
    assert "| `dedup.near.threshold` | `0.8` |" in card
    assert str(SAMPLE) not in card


def test_names_are_hidden_in_what_is_shown_when_the_corpus_hides_them():
    text = "昨天下午，记者王建国在东门街道采访了几位老住户，大家都说新桥通车以后出门方便多了。"
    for names in (True, False):
        run = taojin.clean([text, text], params={"safety.pii.names": names})
        shown = repr(taojin.explain(run, 1)), run.folder.report.read_text()
        assert ["王建国" in page for page in shown] == [not names] * 2
