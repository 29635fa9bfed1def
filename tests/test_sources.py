import pytest
from helpers import articles, rows, write_jsonl

import taojin
from taojin import TaojinError
from taojin.stages.params import load


def test_a_source_has_its_own_type_and_thresholds(tmp_path):
    text = articles()[0]
    write_jsonl(tmp_path / "in/news/a.jsonl", [{"text": text}])
    write_jsonl(tmp_path / "in/web.jsonl", [{"text": text, "meta": {"year": year}} for year in (2020, "2021", 2022)])
    sources = {
        "news": {"files": "news", "set": {"rules.prose.max_chars": 5}},
        "old": {"files": "*.JSONL", "where": {"meta.year": [2020, 2021]}, "content_type": "verse"},
    }
    run = taojin.clean(tmp_path / "in", tmp_path / "run", only="language,rules", params={"sources": sources})
    found = [(row["source_name"], row["content_type"], row["limit"]) for row in rows(run, "ledger")]
    assert found == [("news", "prose", 5), ("old", "verse", None), ("old", "verse", None), (None, "prose", None)]

    report = taojin.clean(tmp_path / "in", tmp_path / "whole", params={"sources": sources}).folder.report.read_text()
    assert "<code>old</code>" in report
    assert "<code>verse</code>" in report

    again = taojin.clean(tmp_path / "in", tmp_path / "run", only="language,rules")
    assert {(row["status"], row["content_type"]) for row in rows(again, "ledger")} == {("kept", "prose")}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"content_type": "verse"}, "needs `files` or `where`"),
        ({"files": "a", "content_type": "poem"}, "sources.x.content_type cannot be 'poem'"),
        ({"file": "a"}, "Unknown parameter sources.x.file"),
        ({"files": "a", "set": {"rules.prose.min_char": 1}}, "Did you mean"),
        ({"files": "a", "set": {"normalize.lower_case": True}}, "whole corpus"),
        ({"files": "a", "set": {"dedup.near.threshold": 0.5}}, "whole corpus"),
    ],
)
def test_a_wrong_source_is_named(source, message):
    with pytest.raises(TaojinError, match=message):
        load({"sources": {"x": source}})
