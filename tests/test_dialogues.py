"""Fine-tuning data: edited field by field, judged whole, and exported in the shape that it came in."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import articles, rows

import taojin

DIRTY, CLEAN = "请打\u200b１３９０００００００１&nbsp;问", "请打<PHONE> 问"


def shapes(text):
    return [
        {"Instruction": text, "input": "", "output": text, "history": [[text, text]], "text": "整段", "n": 1},
        {"messages": [{"role": "system", "content": text}, {"role": "user", "content": text, "name": "甲"}]},
        {
            "messages": [
                {"role": "user", "content": [{"type": "text", "text": text}]},
                {"role": "assistant", "content": None},
            ]
        },
        {"conversations": [{"from": "human", "value": text}, {"from": "gpt", "value": text}], "system": text},
        {"conversation": [{"human": text, "assistant": text}]},
        {"prompt": text, "chosen": text, "rejected": [{"role": "assistant", "content": text}]},
        {"问题": text, "答案": text},
        {"text": text},
    ]


def chat(*turns):
    roles = ("system", "user", "assistant")
    return {"messages": [{"role": role, "content": text} for role, text in zip(roles, turns, strict=True)]}


@pytest.mark.parametrize("shard_mb", [8, 0.0001])
def test_each_shape_comes_out_as_it_went_in(shard_mb):
    run = taojin.clean(
        shapes(DIRTY), only="normalize,safety", params={"export.jsonl": True, "ingest.shard_mb": shard_mb}
    )
    found = [json.loads(line) for path in sorted(run.folder.corpus.glob("*.jsonl")) for line in path.open()]
    assert found == [{"id": str(i), **record} for i, record in enumerate(shapes(CLEAN))]
    assert rows(run, "corpus")[3]["text"] == "\n".join([CLEAN] * 3)


def test_parquet_keeps_its_message_type(tmp_path):
    pq.write_table(pa.Table.from_pylist([chat("设定", DIRTY, "好")]), tmp_path / "a.parquet")
    (row,) = rows(taojin.clean(tmp_path / "a.parquet", only="normalize,safety"), "corpus")
    assert row["messages"] == chat("设定", CLEAN, "好")["messages"]


def test_dialogues_are_copies_only_if_prompts_and_replies_both_are():
    system, passage, answer = articles()[:3]
    records = [
        chat(system * 3, passage, "是。"),
        chat(system * 3, passage, "不是。"),
        chat(system * 3, "甲", answer),
        chat(system * 3, "乙", answer),
        chat("另一个设定", passage, "是。"),
        {"instruction": passage[:-2], "output": "是"},
    ]
    ledger = rows(taojin.clean(records, only="dedup"), "ledger")
    assert [row["duplicate_of"] for row in ledger] == [None, None, None, None, "0", "0"]


def test_an_english_system_prompt_does_not_make_a_dialogue_english():
    record = chat("You are a careful assistant who answers briefly. " * 9, "今天下雨吗？", "不下，放心出门。")
    (row,) = rows(taojin.clean([record], only="language", params={"language.keep": ["zh"]}), "ledger")
    assert (row["status"], row["content_type"]) == ("kept", "conversation")
