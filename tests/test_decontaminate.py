import json
import random
import zipfile

import numpy as np
import pytest
from helpers import ROOT, SAMPLE, random_han, rows, write_jsonl
from hypothesis import given, seed
from hypothesis import strategies as st

import taojin
from taojin.analysis import leaks
from taojin.analysis.views.decontaminate import DecontaminateView
from taojin.errors import TaojinError
from taojin.stages.decontaminate.alignment import nearest
from taojin.stages.decontaminate.codes import CODES
from taojin.stages.decontaminate.items import read_items
from taojin.stages.decontaminate.params import DecontaminateParams

BREAD = "青石镇的面包房每天清晨烤四炉面包，每炉三十六个，中午以前卖出了总数的四分之三。下午还剩多少个面包？"
CLAIMS = [
    "竹子开花以后会长得更加茂盛",
    "候鸟迁徙只是为了躲避天敌",
    "井水冬天摸起来比河水暖和",
    "霜是从云层里落下来的冰晶",
]
RULE = "渡船在夜间航行或者遇到浓雾时，船主应当在船头悬挂白色灯笼，并且每隔一刻钟敲响铜锣，直到靠岸为止"
FINE = "擅自在古井周围十米以内堆放杂物或者倾倒污水的，由村务小组责令清理，并处{}以下罚款。"
STEPS = "A lighthouse keeper climbs 84 steps three times a night. How many steps does she climb in a week?"
CALL = "请把信寄到{}或者致电{}，这则启事一共留了几种联系方式？"
ITEMS = [
    {"id": "bread", "question": BREAD, "choices": ["24个", "36个", "48个", "108个"]},
    {"id": "claims", "question": "下列说法正确的是____", "choices": CLAIMS},
    {"id": "quote", "question": f"渡口章程写道：“{RULE}。”老周这样做对吗？"},
    {"id": "fine", "question": FINE.format("____"), "choices": ["二百元", "三百元", "五百元", "八百元"]},
    {"id": "steps", "question": STEPS, "answer": "1764"},
    {"id": "call", "question": CALL.format("lin.xiao.mei.office@mail.example.com.cn", "139 0000 0001")},
    {"id": "short", "question": "青石镇最高的塔叫什么？", "answer": "望江塔"},
    {"id": "stock", "question": "根据上述材料，下列各项中，关于划线句子的理解和分析不正确的一项是____"},
]
FILLER = random_han(random.Random(0), 3000)
CASES = [
    ("bread", BREAD),
    ("bread", " ".join(BREAD.replace("，", ",").replace("面包", "麵包"))),
    ("bread", BREAD.replace("清晨", "早上").replace("了", "").replace("还剩", "还剩下")),
    ("claims", "下列叙述正确的是（ ）" + "".join(f"{a}、{b}" for a, b in zip("甲乙丙丁", CLAIMS[::-1], strict=True))),
    ("claims", "下列说法正确的是 A.天 B.地 C.人 下列说法正确的是 " + " ".join(CLAIMS)),
    ("quote", ITEMS[2]["question"]),
    ("fine", FINE.format("（ ）")),
    ("fine", FINE.format("") + "A.二百元 B.三百元 C.五百元 D.八百元"),
    ("steps", STEPS.upper()),
    ("call", CALL.format("<EMAIL>", "<PHONE>")),
    ("short", "问：青石镇最高的塔叫什么？答：望江塔。"),
    (None, "青石镇最高的塔叫什么？我也不知道。"),
    (None, "下列说法正确的是：A.猫会爬树 B.鱼会走路 C.鸟会游泳 D.牛会飞"),
    (None, ITEMS[-1]["question"]),
    (None, RULE),
    (None, FINE.format("五百元")),
    (None, FINE.format("二百元以上五百元") + "再犯的，处八百元罚款。"),
    (None, FILLER[:400].join(BREAD.split("，"))),
    (None, FILLER[:400].join(["下列说法正确的是", *CLAIMS])),
]


def check(texts, benchmarks, out=None, **params):
    settings = {"decontaminate": {"benchmarks": [str(benchmarks)], **params}}
    return taojin.clean(texts, out, only="decontaminate", params=settings, workers=1)


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("sets") / "quiz.jsonl", [*ITEMS, {"note": "no question"}])


@pytest.fixture(scope="module")
def run(benchmark):
    return check([f"{FILLER[:1500]}\n{text}\n{FILLER[1500:]}" for _, text in CASES], benchmark)


@pytest.mark.parametrize("case", range(len(CASES)))
def test_leaks_go_and_lookalikes_stay(run, case):
    row, item = rows(run, "ledger")[case], CASES[case][0]
    assert row["status"] == ("dropped" if item else "kept")
    if item:
        assert (row["reason"], row["test_set"], row["test_item"]) == ("max_test_overlap", "quiz.jsonl", item)
        assert row["value"] == row["test_overlap"] > row["limit"]


def test_leaks_and_skipped_items_are_counted(run):
    assert leaks.leaks(run, 1).test_sets == [("quiz.jsonl", 7, 1, 1, 7, 11)]
    assert "1 unreadable, and 1 too short" in str(next(leaks.warnings(run)))
    view = DecontaminateView(run.version("decontaminate"))
    assert "quiz.jsonl" in view.test_sets()._repr_html_()
    assert "LIGHTHOUSE" in view.leaks(20)._repr_html_()


def test_a_result_does_not_depend_on_the_documents_before_it(benchmark):
    texts = [BREAD[:25], BREAD[25:], "。", BREAD, BREAD, BREAD[:30] * 3000]
    assert [row["test_overlap"] for row in rows(check(texts, benchmark), "ledger")] == [0, 0, 0, 1, 1, 0]


def test_an_item_is_found_among_many_that_begin_alike(tmp_path):
    rng = random.Random(1)
    items = [
        {"question": "选出笔画最多的一组汉字", "choices": [random_han(rng, 3) for _ in "ABCD"]} for _ in range(200)
    ]
    items.append({"question": random_han(rng, 900)})
    texts = [" ".join([item["question"], *item.get("choices", [])]) for item in items[-3:]]
    found = rows(check(texts, write_jsonl(tmp_path / "set.jsonl", items)), "ledger")
    assert [(row["test_item"], row["test_overlap"]) for row in found] == [("199", 1), ("200", 1), ("201", 1)]


def test_a_new_limit_measures_nothing_again(benchmark, tmp_path):
    assert check([CASES[2][1]], benchmark, tmp_path).counts.kept == 0
    again = check([CASES[2][1]], benchmark, tmp_path, max_test_overlap=0.99)
    assert (again.counts.kept, again.cost(again.manifest.steps[1]).shards_reused) == (1, 1)


def test_with_no_test_set_nothing_is_checked():
    run = taojin.clean([BREAD], only="decontaminate")
    assert rows(run, "ledger")[0]["test_overlap"] is None
    assert "Nothing was checked" in DecontaminateView(run.version("decontaminate")).test_sets()._repr_html_()


@pytest.mark.parametrize("content", [None, "", "not json\n", '{"title": "no question"}\n', '{"question": "为什么"}\n'])
def test_a_test_set_with_no_items_is_an_error(benchmark, tmp_path, content):
    if content is not None:
        (tmp_path / "bad.jsonl").write_text(content, encoding="utf-8")
    with pytest.raises(TaojinError, match=r"bad\.jsonl"):
        taojin.clean([BREAD], params={"decontaminate.benchmarks": [str(benchmark), str(tmp_path / "bad.jsonl")]})


def test_the_sample_has_two_leaks():
    dropped = [row for row in rows(check(SAMPLE, ROOT / "data" / "sample-tests"), "ledger") if row["test_set"]]
    assert [(row["id"], row["status"]) for row in dropped] == [("exams-001", "dropped"), ("exams-002", "dropped")]


COLOURS = ["red", "green", "blue"]
LAYOUTS = {
    "ceval.csv": "id,question,A,B,C,answer\n0,Why?,red,green,blue,A\n",
    "cmmlu.csv": ",Question,A,B,C,Answer\n0,Why?,red,green,blue,A\n",
    "titled.csv": "第一套\n题目,选项A,选项B,选项C\nWhy?,red,green,blue\n",
    "mmlu.csv": '"Why?\n",red,green,blue,A\n',
    "mmlu.jsonl": json.dumps({"question": "Why?", "choices": COLOURS, "answer": 0}),
    "agieval.jsonl": json.dumps({"passage": None, "question": "Why?", "options": ["(A)red", "(B)green", "(C)blue"]}),
    "arc.json": json.dumps({"data": [{"question": "Why?", "choices": {"text": COLOURS, "label": list("ABC")}}]}),
    "inline.txt": "Why? A. red B. green C. blue\n",
    "lines.txt": "Why?\nA. red\nB. green\nC. blue\n答案：A\n",
}


@pytest.mark.parametrize("archived", [False, True])
@pytest.mark.parametrize("name", LAYOUTS)
def test_usual_layouts(tmp_path, name, archived):
    path = tmp_path / ("set.zip" if archived else name)
    if archived:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("README.md", "About this set.")
            archive.writestr(name, LAYOUTS[name])
    else:
        path.write_text(LAYOUTS[name], encoding="utf-8")
    [(_, item)] = read_items(path.name, path, DecontaminateParams())
    assert (item.question.strip(), item.choices) == ("Why?", COLOURS)


def test_fields_by_usual_name_or_by_parameter(tmp_path):
    record = {"task_id": "T/0", "prompt": "def f():", "canonical_solution": "pass", "q": "Why?", "x": "1", "y": "2"}
    path = write_jsonl(tmp_path / "set.jsonl", [record])
    assert next(read_items(path.name, path, DecontaminateParams()))[1] == ("T/0", "def f():", [], "pass")
    named = DecontaminateParams(question_field="Q", choice_fields=["x", "y"], answer_field="y")
    assert next(read_items(path.name, path, named))[1] == ("T/0", "Why?", ["1", "2"], "2")


def fewest_edits(pattern, text):
    row = [0] * (len(text) + 1)
    for i, wanted in enumerate(pattern, 1):
        above, row = row, [i]
        for j, token in enumerate(text):
            row.append(min(above[j] + (token != wanted), above[j + 1] + 1, row[j] + 1))
    return min(row), row.index(min(row))


@seed(0)
@given(st.lists(st.integers(1, 3), min_size=1, max_size=64), st.lists(st.integers(0, 3), max_size=100))
def test_nearest_is_the_edit_distance_to_the_best_stretch(pattern, text):
    codes, masks = np.array(pattern, np.uint16), np.zeros(CODES, np.uint64)
    codes.flags.writeable = False
    found = nearest(codes, 0, len(codes), np.array(text, np.uint16), 0, len(text), -100, masks)
    assert found == fewest_edits(pattern, text)
    assert not masks.any()
