"""Personal data through the whole job: other fields, the three actions, and the ledger."""

import json

import pyarrow as pa
import pytest
from helpers import SAMPLE, rows, texts, write_jsonl

import taojin
from taojin.stages.safety.personal.fields import mask_field
from taojin.stages.safety.personal.params import PiiParams
from taojin.store import fields
from taojin.text import pii

TEXTS = ["请拨13800000000或13900000000，或写信到li@example.cn。", "写信到li@example.cn。"]


def test_each_kind_is_masked_dropped_or_left():
    run = taojin.clean(TEXTS, only="safety", params={"safety.pii.phone": "drop", "safety.pii.email": "leave"})
    dropped, _ = ledger = rows(run, "ledger")
    assert (dropped["reason"], dropped["value"], dropped["limit"]) == ("holds_phone", 2, 0)
    assert list(texts(run).values()) == TEXTS[1:]
    assert "13800000000" not in json.dumps(ledger, default=str)


def test_dropping_needs_no_new_measurement():
    assert PiiParams(phone="drop").measuring() == PiiParams().measuring() != PiiParams(phone="leave").measuring()


def test_what_normalising_uncovers_is_masked():
    run = taojin.clean(["写信到li&#x40;<b>example</b>&#46;cn，或拨138&#48;0000000。"], only="normalize,safety")
    assert list(texts(run).values()) == ["写信到<EMAIL>，或拨<PHONE>。"]


def test_the_sample_shows_every_kind():
    ledger = rows(taojin.clean(SAMPLE / "contacts.jsonl", only="safety"), "ledger")
    assert [kind for kind in pii.KINDS if not any(row[f"masked_{kind}"] for row in ledger)] == []


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("phone", [13800000000, None, 7], [0, None, None]),
        ("userMobile", [13800000000.0, float("nan")], [0.0, None]),
        ("联系电话", [13800000000, "无"], ["<PHONE>", None]),
        ("qq", ["10017", "none"], ["<QQ>", None]),
        ("user", [{"tel": 13800000000, "views": 13800000000}], [{"tel": 0, "views": 13800000000}]),
        ("votes", [{"a@example.cn": 1, "b@example.cn": 2}, {}], [{"<EMAIL>": 1, "<EMAIL> 2": 2}, None]),
        ("user", [{"phone": {"home": 13812345678, "price": 5999999}}], [{"phone": {"home": 0, "price": 5999999}}]),
        ("user", [{"qq": {"a": "123456789"}}], [{"qq": {"a": "<QQ>"}}]),
        ("raw", [b"tel 13812345678", b"\xff 13812345678"], [b"tel <PHONE>", None]),
        ("meta", [json.dumps({"a": "电话13812345678"})], [json.dumps({"a": "电话<PHONE>"})]),
        ("phones", ["[13812345678]"], ['["<PHONE>"]']),
        ("notes", [["好"], ["找13800000000", None]], [None, ["找<PHONE>", None]]),
    ],
)
def test_other_fields_are_masked(name, before, after):
    edit, counts = mask_field(fields.to_column(before), name, pii.mask_all)
    assert fields.to_values(edit) == after
    assert counts.any(axis=1).tolist() == [value is not None for value in after]


def test_the_keys_of_a_map_are_masked():
    column = pa.array([[("a@example.cn", "找13800000000")]], pa.map_(pa.string(), pa.string()))
    assert mask_field(column, "votes", pii.mask_all)[0].to_pylist() == [[("<EMAIL>", "找<PHONE>")]]


@pytest.mark.parametrize("name", ["views", "hotel", "order_no"])
def test_a_number_without_a_telling_name_stays(name):
    assert mask_field(pa.array([13800000000]), name, pii.mask_all) is None


def test_the_answer_to_a_sum_stays(tmp_path):
    records = [{"instruction": asked, "output": "13800013800"} for asked in ("求 13800*1000001", "怎么找你？")]
    run = taojin.clean(write_jsonl(tmp_path / "in.jsonl", records), tmp_path / "run", only="safety")
    assert [row["masked_phone"] for row in rows(run, "ledger")] == [0, 1]


@pytest.mark.parametrize("name", ["张三13812345678.txt", "张三_13812345678_a.txt"])
@pytest.mark.parametrize("names", [False, True])
def test_a_file_name_is_masked_in_the_data_card(tmp_path, name, names):
    (tmp_path / name).write_text("今天天气很好。", encoding="utf-8")
    taojin.clean(tmp_path / name, tmp_path / "run", only="safety", params={"safety.pii.names": names})
    card = next((tmp_path / "run").rglob("datacard.md")).read_text(encoding="utf-8")
    assert "<PHONE>" in card
    assert "13812345678" not in card
    assert ("张三" in card) != names
