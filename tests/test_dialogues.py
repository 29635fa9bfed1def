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


def calling(city):
    call = {"function": {"name": "weather", "arguments": city}}
    return {
        "messages": [{"role": "user", "content": "天气"}, {"role": "assistant", "content": None, "tool_calls": [call]}]
    }


@pytest.mark.parametrize(
    "make",
    [
        calling,
        lambda city: {"instruction": "总结下文", "context": city, "response": "见上文"},
        lambda city: {"question": "哪个是首都", "A": city, "B": "广州", "answer": "A"},
        lambda city: {"question": "笔画有多少", "answer": ord(city[0])},
        lambda city: {"image": f"{city}.jpg", "conversations": [{"from": "human", "value": "这是哪里"}]},
    ],
)
def test_all_that_a_dialogue_holds_tells_it_from_another(make):
    records = [make("北京"), make("上海"), make("北京")]
    run = taojin.clean(records, only="dedup", params={"export.jsonl": True})
    found = [json.loads(line) for line in next(run.folder.corpus.glob("*.jsonl")).open()]
    assert found == [{"id": str(i), **records[i]} for i in range(2)]


@pytest.mark.parametrize(
    ("instruction", "output"),
    [
        ("Write an HTML table with one row", "<table><tr><td>1</td><td>2</td></tr></table>"),
        ("换行用什么标签？", "<br>"),
        ("输出JSON", json.dumps({"a": '说"好"'})),
        ("翻译成日语：谢谢你的帮助", "ご協力いただき、誠にありがとうございます。"),
    ],
)
def test_good_answers_survive_unchanged(instruction, output):
    run = taojin.clean([{"instruction": instruction, "output": output}])
    assert [row["output"] for row in rows(run, "corpus")] == [output]


def test_a_dialogue_on_markup_keeps_the_tags_that_its_escapes_hid():
    record = {"instruction": "Write an HTML paragraph", "output": r"\u003cp\u003e\u4f60\u597d\u003c/p\u003e"}
    assert rows(taojin.clean([record], only="normalize"), "corpus")[0]["output"] == "<p>你好</p>"
