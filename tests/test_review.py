import csv
import json
import random
import re
import shutil

import openpyxl
import pytest
from helpers import articles, random_han, write_jsonl

import taojin
from taojin.analysis.review.labels import Labels
from taojin.analysis.review.population import content_keys
from taojin.cli import main
from taojin.stages.params import load, parse_yaml

PHONE, UNMASKED = "13812345678", "一三九八七六五四"
FORMULA = '=HYPERLINK("a","山水田木火土金石日月星雨雪花草虫牛羊米豆竹江河湖海");=1+1'
QUIET = {
    f"rules.prose.{name}": None for name in ("min_stop_word_share", "max_fragment_share", "min_vocabulary_diversity")
}


def records(prefix="doc"):
    """Prose of 30 to 149 characters, in two named sources, and a few special cases."""
    rng, article = random.Random(0), max(articles(), key=len)
    texts = [random_han(rng, 29 + n % 120) + "。" for n in range(360)]
    texts += [article, article, article[:-8], FORMULA + random_han(rng, 100)]
    texts += [f"{random_han(rng, 120)}，电话{PHONE}。", f"{random_han(rng, 120)}，找{UNMASKED}。"]
    return [{"id": f"{prefix}{n}", "text": text, "site": "ab"[n // 120 == 2]} for n, text in enumerate(texts)]


def clean(folder, name, least, prefix="doc", **more):
    sources = {name: {"where": {"site": name}, "content_type": "prose"} for name in "ab"}
    params = QUIET | {"rules.prose.min_chars": least, "sources": sources, "ingest.shard_mb": 0.05} | more
    source = write_jsonl(folder / f"{name}.jsonl", records(prefix))
    return taojin.clean(source, folder / name, params=params, only="rules,safety,dedup", workers=1)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return clean(tmp_path_factory.mktemp("review"), "run", 90)


@pytest.fixture(autouse=True)
def outside_any_workbench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mark_by_length(sample, least):
    for item in sample.items:
        sample.mark(item, "drop" if item.question == "pair" or len(item.panes[0][0][0]) < least else "keep")


def test_a_sample_is_seeded_stratified_and_writes_nothing(run, tmp_path):
    first, again, other = (taojin.review(run, 40, seed, labels=tmp_path / "labels") for seed in (0, 0, 1))
    assert first.sample == again.sample != other.sample
    assert not list(tmp_path.iterdir())
    rows = first.to_json()["reasons"]
    assert {"kept", "rules.prose.min_chars", "dedup.exact_duplicate"} <= {row["reason"] for row in rows}
    for row in rows:
        mine = [d for d in first.sample.draws if (d.question, d.stratum[:-2]) == (row["question"], row["reason"])]
        assert sum(1 / draw.probability for draw in mine) == pytest.approx(row["documents"])
    chance = {draw.stratum: draw.probability for draw in first.sample.draws}
    assert chance["rules.prose.min_chars/0"] > 2 * chance["rules.prose.min_chars/2"]
    assert {draw.stratum[:-2] for draw in taojin.review(run, 9, only="min_chars").sample.draws} == {rows[1]["reason"]}
    with pytest.raises(taojin.TaojinError, match=r"Try rules\.prose\.min_chars"):
        taojin.review(run, only="prose.min_char")


def test_labels_outlive_new_ids_and_limits_and_tune_finds_the_true_limit(run, tmp_path):
    mark_by_length(taojin.review(run, 160, labels=tmp_path, by="li"), 60)
    assert not re.search(r"[山水田]|doc\d", (tmp_path / "li.jsonl").read_text())
    tuned = taojin.tune(run, tmp_path)
    rate = tuned.rules["rules.prose.min_chars"]
    assert rate.low < 0.5 < rate.high < rate.low + 0.4
    assert tuned.params == {"rules.prose.min_chars": pytest.approx(60, abs=4)}
    assert load(parse_yaml(tuned.yaml, "")).rules.prose.min_chars == tuned.params["rules.prose.min_chars"]
    assert tuned.yaml.splitlines()[-1] in tuned._repr_html_()

    variant = clean(tmp_path / "runs", "variant", 30, "new", **{"sources.b.set": {"rules.prose.min_chars": 120}})
    again = taojin.tune(variant, tmp_path)
    assert again.counts["unmatched"] == 0
    assert again.params.keys() == {"rules.prose.min_chars", "sources.b.set.rules.prose.min_chars"}
    assert all(50 <= value <= 70 for value in again.params.values())
    assert load({"sources.b.files": "b"}, parse_yaml(again.yaml, "")).for_source("b").rules.prose.min_chars > 50


def test_nothing_is_suggested_without_support(run, tmp_path):
    assert "No label" in repr(taojin.tune(run, tmp_path))
    mark_by_length(taojin.review(run, 10, labels=tmp_path / "few"), 30)
    assert "too few labels" in repr(few := taojin.tune(run, tmp_path / "few"))
    mark_by_length(taojin.review(run, 80, labels=tmp_path / "agreed"), 90)
    assert few.params == taojin.tune(run, tmp_path / "agreed").params == {}


def test_two_people_and_two_sides_of_a_merge(run, tmp_path):
    li, wang = (taojin.review(run, 10, labels=tmp_path, by=name) for name in ("Li", "王"))
    first, second = li.items[:2]
    li.mark(first, "keep")
    li.mark(second, "keep")
    stale = (tmp_path / "li.jsonl").read_text()
    li.mark(second, None)
    wang.mark(first, "drop")
    (tmp_path / "li.jsonl").write_text(f"<<<<<<< a\n{(tmp_path / 'li.jsonl').read_text()}=======\n{stale}>>>>>>> b\n")
    assert taojin.tune(run, tmp_path).counts == {"labels": 1, "unmatched": 0, "people": 2, "disputed": 1}


def test_format_1_opens_for_ever(tmp_path):
    """Never edit these lines or this key: users have them in git."""
    key = "ab3fd0e4a451b674b61db3843993bcfb"
    lines = (
        '{"format": 1, "kind": "sample", "id": "s", "version": "v", "seed": 0, "draws": '
        '[{"question": "document", "key": "KEY", "stratum": "kept/0", "probability": 1.0}]}\n'
        '{"format": 1, "kind": "label", "question": "document", "key": "KEY", "label": "drop", "by": "li", '
        '"sample": "s", "time": "2027-01-02T08:00:00Z", "unknown": 1}\n{"format": 1, "kind": "unknown"}\n'
    )
    (tmp_path / "li.jsonl").write_text(lines.replace("KEY", key))
    run = taojin.clean(write_jsonl(tmp_path / "in/a.jsonl", [{"text": "淘金"}]), tmp_path / "run", only="ingest")
    assert content_keys(next(run.version("ingest").shards())) == [key]
    assert taojin.tune(run, tmp_path).overall["miss_rate"] == (1, 1, 1, 1, 1)
    for line, complaint in (('{"format": 2}', "Upgrade"), ('{"format": 1, "ki', "line 1")):
        (tmp_path / "li.jsonl").write_text(line)
        with pytest.raises(taojin.TaojinError, match=complaint):
            Labels(tmp_path)
    with pytest.raises(taojin.TaojinError, match="would overwrite"):
        taojin.tune(run, tmp_path / "run/corpus/labels")


def test_a_workbook_is_masked_and_inert_and_comes_back(run, tmp_path):
    sample = taojin.review(run, 400, labels=tmp_path, by="li")
    book = openpyxl.load_workbook(path := sample.to_sheet())
    cells = [cell for row in book.active.iter_rows() for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    text = "\n".join(cell.value for cell in cells)
    assert "HYPERLINK" in text and "<PHONE>" in text and not re.search(rf"(^|[\n;])=|{PHONE}", text)
    assert (path.parent / ".gitignore").read_text().endswith("*\n")
    book.active["B2"], book.active["B4"] = "保留", 0
    book.active.delete_rows(3)
    book.save(path)
    assert sample.to_sheet() == path  # and its marks are still there
    assert [sample.read_sheet(path).saved for _ in range(2)] == [2, 0]
    assert [sample.mark_of(item) for item in sample.items[:3]] == ["keep", None, "drop"]


@pytest.mark.parametrize(("encoding", "separator"), [("gb18030", ","), ("utf-16", "\t"), ("utf-8-sig", ";")])
def test_a_csv_comes_back_as_excel_saves_it(run, tmp_path, capsys, encoding, separator):
    def command(*words):
        code = main([*words[:1], str(run.folder.root), *words[1:], "--labels", "labels", "--json"])
        out, error = capsys.readouterr()
        return error if code else json.loads(out)

    def save(marks):
        with (tmp_path / "back.csv").open("w", encoding=encoding, newline="") as file:
            marked = [[row[0].upper(), mark, *row[2:]] for row, mark in zip(rows, marks, strict=False)]
            csv.writer(file, delimiter=separator).writerows([[name.title() for name in header], *sorted(marked)])
        return command("review", "--read", "back.csv")

    with (tmp_path / command("review", "--size", "20", "--csv")["sheet"]).open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    assert "'maybe' is not a label" in save(["keep", "maybe"])
    assert command("tune")["labels"] == 0
    assert save(["保留", " DROP ", "", "丢弃", "Ｋ"])["saved"] == 4
    sample = taojin.review(run, 20, labels="labels")
    assert [sample.mark_of(item) for item in sample.items[:5]] == ["keep", "drop", None, "drop", "keep"]
    shutil.rmtree(tmp_path / "labels")
    assert "no sample" in save(["keep"])


def test_personal_data_reaches_only_the_screen(run, tmp_path):
    sample = taojin.review(run, personal=True, labels=tmp_path, by="li")
    widget, sent = sample.widget(), []
    widget.send = sent.append
    for at in range(len(sample.items) + 1):
        widget._receive(None, {"action": "drop" if at else "show", "at": at - 1}, [])
    shown = [text for card in sent for pane in card["panes"] for text, highlighted in pane if highlighted]
    assert PHONE in shown and UNMASKED in shown
    tuned = taojin.tune(run, tmp_path)
    assert (tuned.overall["false_mask_rate"].rate, tuned.overall["missed_personal_rate"].rate) == (0, 1)
    saved = (widget.get_state(), widget._repr_mimebundle_(), sample, sample.items, sample._repr_html_(), tuned)
    assert not re.search(f"{PHONE}|{UNMASKED}", repr(saved) + (tmp_path / "li.jsonl").read_text())
    with pytest.raises(taojin.TaojinError, match="only in the widget"):
        sample.to_sheet()


def test_a_mark_that_cannot_be_saved_says_so_and_stays(run, tmp_path):
    widget, sent = taojin.review(run, 5, labels=tmp_path / "labels").widget(), []
    widget.send = sent.append
    (tmp_path / "labels").write_text("")
    widget._receive(None, {"action": "keep", "at": 0}, [])
    assert (sent[0]["at"], sent[0]["marked"], sent[0]["note"][:9]) == (0, 0, "Not saved")


def test_names_are_masked_in_dropped_texts_if_the_run_masks_names(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [{"text": "记者王建国采访了村民李秀英，她说今年的收成很好。"}])
    params = {"safety.pii.names": True, "rules.prose.min_chars": 99, "rules.post.min_chars": 99}
    (item,) = taojin.review(taojin.clean(source, tmp_path / "run", params=params, only="rules,safety")).items
    assert "dropped" in item.verdict and "<NAME>" in item.panes[0][0][0]


def test_a_copy_of_an_earlier_runs_document_is_not_paired_with_its_namesake(tmp_path):
    first, second, third = articles()[:3]
    earlier = taojin.clean([first], tmp_path / "earlier", only="dedup")
    run = taojin.clean([second, first, third, third], only="dedup", params={"dedup.against": str(earlier.folder.root)})
    sample = taojin.review(run, only="dedup")
    assert [[pane[0][0][:9] for pane in item.panes] for item in sample.items] == [[third[:9]] * 2]
    assert sample.to_json()["reasons"][0]["documents"] == 1
