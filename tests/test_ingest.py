import datetime
import decimal
import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import articles, jsonl, rows, texts, write_jsonl
from hypothesis import given, settings
from hypothesis import strategies as st

import taojin
from taojin import TaojinError

RECORDS = [{"id": f"d{i}", "text": text} for i, text in enumerate(articles()[:12])]
EXPECTED = {record["id"]: record["text"] for record in RECORDS}


def ingest(source, **params):
    return taojin.clean(source, only="ingest", params=params, workers=1)


def parquet(records):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(records), sink, row_group_size=5)
    return sink.getvalue().to_pybytes()


def exported(run):
    return [json.loads(line) for path in sorted(run.folder.corpus.glob("*.jsonl")) for line in path.open(newline="\n")]


SAVED = {
    "plain.jsonl": jsonl(RECORDS).encode(),
    "语料 一.JSONL": jsonl(RECORDS).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "old-mac.jsonl": jsonl(RECORDS).replace("\n", "\r").encode(),
    "gbk.jsonl": jsonl(RECORDS).encode("gb18030"),
    "utf16.jsonl": jsonl(RECORDS).encode("utf-16"),
    "names.ndjson": jsonl({"ID": r["id"], " 正文": r["text"]} for r in RECORDS).encode(),
    "a.jsonl.gz": gzip.compress(jsonl(RECORDS[:5]).encode()) + gzip.compress(jsonl(RECORDS[5:]).encode()),
    "unpacked.jsonl.gz": jsonl(RECORDS).encode(),
    "a.jsonl.zst": pa.compress(jsonl(RECORDS).encode(), "zstd", asbytes=True),
    "a.parquet": parquet(RECORDS),
    "a.parquet.gz": gzip.compress(parquet(RECORDS)),
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("shard_mb", [8, 0.002])
def test_every_saved_form_gives_the_same_corpus(tmp_path, name, shard_mb):
    (tmp_path / name).write_bytes(SAVED[name])
    assert list(texts(ingest(tmp_path / name, ingest={"shard_mb": shard_mb})).items()) == list(EXPECTED.items())


def test_a_bad_record_costs_only_itself(tmp_path):
    lines = [
        (b'{"text": "half', "invalid_json"),
        (b"[1, 2]", "not_an_object"),
        (b'{"title": "x"}', "no_text_field"),
        (b'{"content": "a", "body": "b"}', "ambiguous_text_field"),
        (b'{"text": {"a": 1}}', "text_not_a_string"),
        (b"[" * 100_000, "too_deep"),
        (b'{"text": "a", "x": ' + b"[" * 101 + b"]" * 101 + b"}", "too_deep"),
        (b'{"text": "' + b"a" * 300_000 + b'"}', "too_large"),
        (b'{"text": null}', "empty"),
        (b'{"text": "a\xffb"}', None),
        (b'{"text": "a\\ud800b", "score": NaN, "note": "\\udc00"}', None),
    ]
    path = tmp_path / "mixed.jsonl"
    path.write_bytes(b"\n".join(line for line, _ in lines) + b"\n\n" + jsonl(RECORDS).encode())
    run = ingest(path, ingest={"max_record_mb": 0.2})
    ledger = rows(run, "ledger")
    assert [row["reason"] for row in ledger] == [reason for _, reason in lines] + [None] * len(RECORDS)
    assert [row["status"] for row in ledger[7:10]] == ["unreadable", "dropped", "kept"]
    assert [row["line"] for row in ledger] == [*range(1, 12), *range(13, 25)]
    assert texts(run) == {"mixed.jsonl:10": "a\ufffdb", "mixed.jsonl:11": "a\ufffdb", **EXPECTED}


def test_damaged_and_unknown_files_are_listed(tmp_path):
    (tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(jsonl(RECORDS).encode())[:-900])
    (tmp_path / "cut.parquet").write_bytes(parquet(RECORDS)[:-20])
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    *read, gz, table, photo = rows(ingest(tmp_path), "ledger")
    assert 5 < len(read) < 12
    assert all(row["status"] == "kept" for row in read)
    assert (gz["line"], gz["reason"]) == (len(read) + 1, "damaged_file")
    assert (table["reason"], photo["reason"]) == ("damaged_file", "unknown_format")


def test_no_readable_record_is_an_error_that_lists_the_fields(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [{"标题": "甲", "详情": "乙"}])
    with pytest.raises(TaojinError, match=r"(?s)ingest\.text_field.*标题, 详情"):
        ingest(path)
    assert list(texts(ingest(path, ingest={"text_field": "详情", "id_field": "标题"})).items()) == [("甲", "乙")]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["a", "a#2", "a#3", "a#2#2", "1", 1, 1.0, None, "", "list.jsonl:1"]), min_size=1))
def test_ids_are_unique_and_the_first_keeps_its_own(ids):
    found = list(texts(ingest([{"id": key, "text": "x"} for key in ids], ingest={"shard_mb": 0.00005})))
    assert len(found) == len(ids)
    assert all(found[ids.index(key)] == key for key in ("a", "a#2", "a#3", "a#2#2") if key in ids)


json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats(allow_nan=False) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=5,
)


@settings(max_examples=60)
@given(st.lists(st.dictionaries(st.sampled_from(["x", "y.z"]), json_values), min_size=1, max_size=4), st.booleans())
def test_other_fields_come_out_as_they_went_in(extras, apart):
    records = [{"id": str(i), "text": "t", **extra} for i, extra in enumerate(extras)]
    run = ingest(records, export={"jsonl": True}, ingest={"shard_mb": 0.00001 if apart else 8})
    assert exported(run) == records
    assert len({table.schema for table in run.tables("corpus")}) == 1
    for record, row in zip(records, rows(run, "corpus"), strict=True):
        for name in record.keys() - {"id", "text"}:
            assert row[name] == record[name] or json.loads(row[name]) == record[name]


def test_types_are_kept_and_conflicts_become_json_text(tmp_path):
    typed = {"day": datetime.date(2020, 1, 2), "price": decimal.Decimal("1.50"), "raw": b"\xff", "meta": {"a": [1]}}
    (tmp_path / "a.parquet").write_bytes(parquet([{"text": "甲", "code": "007", "n": 1, **typed}]))
    write_jsonl(tmp_path / "b.jsonl", [{"text": "乙", "code": 7, "n": 0.5}])
    first, second = rows(ingest(tmp_path), "corpus")
    assert first == {"id": "a.parquet:1", "text": "甲", "code": '"007"', "n": 1, **typed}
    assert (second["code"], second["n"], second["day"]) == ("7", 0.5, None)


def test_a_field_called_text_that_is_not_the_text_is_not_lost():
    run = ingest([{"id": "a", "text": "摘要", "body": "全文"}], ingest={"text_field": "body"})
    assert rows(run, "corpus") == [{"id": "a", "text": "全文", "original_text": "摘要"}]


def test_sampling_is_seeded_nested_and_in_order(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [{"id": i, "text": "x"} for i in range(1000)])

    def sampled(amount, seed=0, shard_mb=8):
        return list(
            map(int, texts(ingest(path, input={"sample": amount, "seed": seed}, ingest={"shard_mb": shard_mb})))
        )

    assert len(sampled(50)) == 50
    assert sampled(50) == sorted(sampled(50, shard_mb=0.001)) != sampled(50, seed=1)
    assert set(sampled(50)) < set(sampled(200))
    assert max(sampled(50)) > 800
    assert 60 < len(sampled(0.1)) < 140
    assert len(sampled(5000)) == 1000


def test_folders_and_globs(tmp_path):
    for name in ("b/[1].jsonl", "a/x.jsonl", "a/deep/x.jsonl", "a/.hidden.jsonl"):
        write_jsonl(tmp_path / name, [{"text": name}])
    everything = ["a/deep/x.jsonl:1", "a/x.jsonl:1", "b/[1].jsonl:1"]
    for _ in range(2):  # the second time, the first one's output lies inside the input
        assert (
            list(texts(taojin.clean(tmp_path, tmp_path / "out", only="", params={"export.jsonl": True}))) == everything
        )
    assert list(texts(ingest(f"{tmp_path}/**/*.jsonl"))) == everything
    assert list(texts(ingest([tmp_path / "b/[1].jsonl", tmp_path / "b"]))) == ["[1].jsonl:1"]
    with pytest.raises(TaojinError, match="does not exist"):
        ingest(tmp_path / "absent")
