"""Readers against plain definitions, under any cutting, and on input that once lost records or took quadratic time."""

import csv
import io
import json
import pickle

import pytest
from helpers import jsonl
from hypothesis import given, settings
from hypothesis import strategies as st

from taojin.stages.reading import rows, streams
from taojin.stages.reading.formats import xml
from taojin.stages.reading.formats.delimited import read_delimited
from taojin.stages.reading.formats.json import read_json
from taojin.stages.reading.formats.plain import read_text
from taojin.stages.reading.formats.source import Source
from taojin.stages.reading.params import IngestParams
from taojin.stages.reading.pieces import Problem, parsed
from taojin.stages.reading.table import build_table

sizes = st.integers(1, 30)


def made_of(*parts):
    return st.lists(st.sampled_from(parts), max_size=30).map("".join)


def records(reader, text, block=1 << 20, shard=1 << 20, **params):
    """As a worker sees them. A problem is given as its reason."""
    source = Source("a", io.BytesIO(text.encode()), IngestParams(shard_mb=shard / 1e6, **params))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "BLOCK_BYTES", block)
        patch.setattr(streams, "detect", lambda _: "utf-8")  # a block of a few bytes is too short to tell
        found = [record for piece in reader(source) for record in pickle.loads(pickle.dumps(piece)).records()]
    return [(line, record.reason if isinstance(record, Problem) else record) for line, record in found]


def csv_rows_by_definition(lines, **dialect):
    at = 0
    while at < len(lines):
        try:
            cells = next(reader := csv.reader(lines[at:], strict=True, **dialect))
        except csv.Error:
            cells = next(reader := csv.reader(lines[at : at + 1], quoting=csv.QUOTE_NONE, **dialect))
        yield at, cells
        at += reader.line_num


@settings(max_examples=400)
@given(
    made_of("甲", "！", "|", '"', '"', '""', " ", "\n", "\n", "\r\n", "\r"),
    st.sampled_from([",", "，", ", "]),
    sizes,
    sizes,
)
def test_csv_rows_are_those_of_the_csv_module(body, between, block, shard):
    names, body = ["text", *(f"f{i}" for i in range(30))], body.replace("|", between[0])
    lines = list(io.StringIO(body, newline=None))
    rows = csv_rows_by_definition(lines, delimiter=between[0], skipinitialspace=len(between) > 1)
    expected = [(at + 2, dict(zip(names, cells, strict=False))) for at, cells in rows if "".join(cells).strip()]
    assert records(read_delimited, f"{between.join(names)}\n{body}", block, shard) == expected


@given(st.lists(st.integers(0, 12), max_size=12), sizes, sizes, st.booleans())
def test_json_lines_survive_any_cutting(lengths, block, shard, final_break):
    text = "\n".join(f'"{"x" * n}"' * bool(n) for n in lengths) + "\n" * final_break
    expected = [(line, {"text": "x" * n} if n <= 8 else "too_large") for line, n in enumerate(lengths, 1) if n]
    assert records(read_json, text, block, shard, max_record_mb=10.5e-6) == expected


@given(made_of("甲", " ", "\n", "\n", "\r\n", "\r"), st.sampled_from(["line", "paragraph"]), sizes, sizes)
def test_text_survives_any_cutting(text, split, block, shard):
    found = records(read_text, text, block, shard, split=split)
    assert found == records(read_text, io.StringIO(text, newline=None).read(), split=split)
    assert sum(record.text.count("甲") for _, record in found) == text.count("甲")


@settings(max_examples=300)
@given(made_of("<d>", "</d>", "<d/>", "<d a='>'>", "<dd>", "<![CDATA[", "]]>", "<!--", "-->", "甲", "<"), sizes, sizes)
def test_xml_survives_any_cutting(text, block, shard):
    text = f"<r>{text}"
    assert records(xml.read_xml, text, block, shard, record_tag="d") == records(xml.read_xml, text, record_tag="d")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<d>甲</d>d>乙</d><d>丙</d>", ["甲", "invalid_xml", "丙"]),
        ("<d>甲</d><!-- <d>乙</d><d>丙</d>", ["甲", "invalid_xml"]),
        ("<d>甲</d><d>" + "乙" * 50 + "</d><d>丙</d><!-- 完 -->", ["甲", "too_large", "丙"]),
        ("<d>甲&#xA;乙&#x9;&#55357;&#x110000;&</d>", ["甲\n乙\t&#55357;&#x110000;&"]),
        ("<d a='\"'>甲</d>", ["甲"]),
    ],
)
@pytest.mark.parametrize("block", [7, 1000])
def test_xml_loses_no_record_in_silence(text, expected, block):
    found = records(xml.read_xml, text, block, record_tag="d", max_record_mb=60.5e-6)
    assert [record if isinstance(record, str) else record["text"] for _, record in found] == expected


def test_columns_with_one_name_are_all_kept():
    assert records(read_delimited, "text,a_4,a,a\n1,2,3,4") == [(2, {"text": "1", "a_4": "2", "a": "3", "a_4_4": "4"})]


@pytest.mark.parametrize(
    ("reader", "text", "count"),
    [
        (read_delimited, "text,note\n" + 'a","b\n' * 40_000, 40_000),
        (read_json, '{"text":' + "\n" * 99_000 + "#", 2),
        (xml.read_xml, "<d><text>a</text></d>" + "<?" * 200_000, 1),
        (xml.read_xml, "<d><text>a</text></d>" + "<!DOCTYPE[" * 100_000, 1),
        (xml.read_xml, "<d>" + "<a/><text>a</text>" * 30_000 + "</d>", 30_000),
    ],
    ids=["open quotes", "blank lines", "open instructions", "open declarations", "siblings"],
)
def test_input_that_would_take_minutes_if_time_were_quadratic(reader, text, count):
    assert len(records(reader, text)) == count


usual = st.fixed_dictionaries(
    {"id": st.sampled_from(["a", 1, 2.0, None]), "text": st.just("甲"), "n": st.integers(0, 1)}
)
values = st.sampled_from(
    ["", " ", None, 7, ["乙"], {"a": 1}, "<html><p>丙</p>", "丁" * 50, json.loads("[" * 101 + "]" * 101)]
)


@settings(max_examples=100)
@given(st.lists(usual, min_size=4, max_size=6), st.sampled_from(["id", "text", "n", "html", "body"]), values)
def test_a_batch_of_records_is_read_as_each_would_be_alone(found, name, value):
    found[2] = {**found[2], name: value}
    found[3] = dict(found[2])
    params, tables = IngestParams(max_record_mb=0.0001), []
    for patches in ({"_BATCH": 2}, {"_add_usual": lambda *_: False}):
        with pytest.MonkeyPatch.context() as patch:
            for attribute, replacement in patches.items():
                patch.setattr(rows, attribute, replacement)
            piece = parsed("a", list(enumerate(map(json.loads, jsonl(found).splitlines()))), 0)
            tables.append(build_table([piece], params))
    assert tables[0] == tables[1]
