import json
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from helpers import CASES, SAMPLE, random_han, rows, texts
from hypothesis import given, seed
from hypothesis import strategies as st
from ruamel.yaml import YAML

import taojin
from taojin.analysis.views.lines import LinesView
from taojin.engine.pool import Pool
from taojin.errors import TaojinError
from taojin.stages.job import Job
from taojin.stages.lines import recurrence
from taojin.stages.lines.layout import lay_out
from taojin.stages.lines.params import LinesParams
from taojin.stages.lines.rewriting import choose_joints, rewrite
from taojin.stages.lines.stage import Lines
from taojin.stages.lines.wrapping import find_wraps
from taojin.store.documents import SEGMENTS
from taojin.store.folder import RunFolder
from taojin.store.parquet import write_table

EXAMPLES = YAML(typ="safe").load(CASES / "lines.yaml")
FOOTER = "桐溪在线，每天为你讲一件身边的小事"
PIECES = [
    "\n",
    "\n",
    " ",
    "\t",
    "-",
    "`",
    "。",
    "1.",
    "word ",
    "a line of several words, cut at ",
    "田埂每年都要修补，费工很多却很少有人算过",
]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), max_size=4)


def body(number):
    rng = random.Random(number)
    return "\n".join(f"{random_han(rng, 23)}，{random_han(rng, rng.randrange(60, 90))}。" for _ in range(3))


def measure(text, content_type="prose", **params):
    documents = pa.table({"segments": pa.array([[text]], SEGMENTS), "content_type": [content_type]})
    [row] = Lines(LinesParams(**params)).measure_with(documents, np.empty(0, np.uint64)).to_pylist()
    return row | {"text": (row["segments"] or [text])[0]}


def cleaned(documents, **params):
    run = taojin.clean(documents, only=["lines"], params={f"lines.{key}": value for key, value in params.items()})
    return list(texts(run).values())


@pytest.mark.parametrize(("kind", "line"), [(k, line) for k, lines in EXAMPLES["removed"].items() for line in lines])
def test_known_lines_are_removed_and_counted(kind, line):
    row = measure(f"{body(0)}\n{line}")
    assert (row["text"], row["_removed"]) == (body(0), [line])
    assert (row[f"removed_lines_{kind}"], row[f"removed_chars_{kind}"]) == (1, len(line))


@pytest.mark.parametrize("line", EXAMPLES["kept"])
def test_lookalikes_stay(line):
    assert measure(f"{body(0)}\n{line}")["segments"] is None


def test_a_label_goes_only_in_company():
    assert measure(f"首页\n登录\n注册\n\n{body(0)}\n\n分享到：\n微信\n\n{body(1)}")["text"] == f"{body(0)}\n\n{body(1)}"
    assert measure(f"{body(0)}\n微信\n微博\n豆瓣\n{body(1)}")["segments"] is None


@pytest.mark.parametrize("content_type", ["code", "conversation"])
def test_code_and_turns_are_left_alone(content_type):
    assert measure(f"{EXAMPLES['joined'][1]['input']}\nRead more", content_type)["segments"] is None


def test_users_add_patterns_and_exceptions():
    text = f"{body(0)}\n本报通讯员 周远\n阅读全文"
    assert measure(text, remove="^本报通讯员", keep="全文")["text"] == f"{body(0)}\n阅读全文"
    with pytest.raises(TaojinError, match="RE2"):
        cleaned([text], remove="(")


@pytest.mark.parametrize("case", EXAMPLES["joined"], ids=lambda case: case["name"])
def test_wrapped_lines_are_joined(case):
    assert measure(case["input"])["text"] == case["output"]
    assert measure(case["input"], join_wrapped=False)["segments"] is None
    assert measure(case["input"], "verse")["segments"] is None


@pytest.mark.parametrize("name", EXAMPLES["unjoined"])
def test_lines_of_one_length_need_not_be_wrapped(name):
    assert measure(EXAMPLES["unjoined"][name])["segments"] is None


def test_licence_headers_go_on_request():
    code = "/* Copyright 2020 Example Ltd.\n * Licensed under the MIT licence. */\n\n// Entry point.\nint main() {}"
    assert measure(code, "code")["text"] == code
    assert measure(code, "code", strip_licence_headers=True)["text"] == "// Entry point.\nint main() {}"


@pytest.mark.parametrize("footer", [FOOTER, "山高水长，后会有期。"])
def test_a_footer_of_many_different_documents_goes(footer):
    bodies = [body(number) for number in range(30)]
    pages = [f"{text}\n{footer}" for text in bodies]
    assert cleaned(pages) == bodies
    assert cleaned(pages[:9] * 5) == pages[:9] * 5
    assert cleaned(pages, recurring_documents=None) == pages


def test_reprints_stay_whole():
    article, rng = f"{body(0)}\n你若路过，不妨进来坐坐。", random.Random(0)
    places = [rng.randrange(200) for _ in range(100)]
    near = [article[:at] + "改" + article[at:] for at in places]
    headed = [f"{random_han(rng, 12)}\n{article}" for _ in range(100)]
    introduced = [f"{body(number)}\n{random_han(rng, 150)}。\n{article}" for number in range(1, 40)]
    for copies in ([article] * 100, near, headed, introduced):
        assert cleaned(copies) == copies


def test_what_texts_share_by_their_form_stays():
    forms = [
        "第一章 总则\n{}\n第九条 违反本法规定的，依法追究责任。\n本条例自公布之日起施行。",
        "摘要\n{}\n参考文献",
        "浣溪沙\n{}\n苏轼",
        "{}\n啊，你慢慢地流\n山那边还是山\n啊，你慢慢地流",
        "姓名 性别 年龄 职务\n周远 男 40 站长\n{}",
        "{}\n```\n欢迎你再来\n```",
        "{}\n客服：还有什么可以帮您？",
    ]
    documents = [form.format(body(index * 100 + number)) for index, form in enumerate(forms) for number in range(25)]
    documents = [text.replace("40 站长", f"{number} 站长") for number, text in enumerate(documents)]
    assert cleaned(documents) == documents


def test_documents_of_boilerplate_are_dropped():
    documents = ["阅读全文\n返回顶部", "河堤\n当前位置：首页 > 图片 > 正文\n阅读全文", f"{body(0)}\n阅读全文"]
    ledger = rows(taojin.clean(documents, only=["lines"]), "ledger")
    assert [row["reason"] for row in ledger] == ["only_boilerplate", "max_boilerplate_share", None]


@pytest.mark.parametrize("memory_mb", [0.0004, 1])
def test_findings_hold_what_recurs_in_each_shard(tmp_path, memory_mb):
    rng = random.Random(0)
    lines = [rng.getrandbits(63) * 2 for _ in range(40)]
    shards = [[(rng.choice(lines), rng.randrange(9)) for _ in range(size)] for size in (60, 0, 5, 60)]
    paths = [tmp_path / str(index) for index in range(len(shards))]
    for shard, path in zip(shards, paths, strict=True):
        columns = np.array(shard, np.uint64).reshape(-1, 2).T
        survey = {"line": columns[0], "document": columns[1].astype(np.uint32), "first": np.ones(len(shard), bool)}
        write_table(pa.table(survey), path)
    different = Counter(line for line, _ in {pair for shard in shards for pair in shard})
    job = Job(RunFolder(tmp_path), Pool(1), memory_mb)
    for shard, found in zip(shards, recurrence.find_recurring(job, paths, 3), strict=True):
        assert [value & ~1 for value in found.tolist()] == sorted({line for line, _ in shard if different[line] >= 3})


@seed(0)
@given(TEXTS)
def test_layout_and_hashes_match_their_definitions(values):
    def fnv(line):
        value = 0xCBF29CE484222325
        for byte in line.encode():
            value = (value ^ byte) * 0x100000001B3 % 2**64
        return value * 2 % 2**64

    layout = lay_out(pa.array(["skipped", *values])[1:])
    every, expected = np.arange(len(layout.lines)), [line.strip() for text in values for line in text.split("\n")]
    assert layout.texts(every).to_pylist() == expected
    assert recurrence.line_hashes(layout, every).tolist() == list(map(fnv, expected))


@seed(0)
@given(TEXTS, st.randoms(use_true_random=False))
def test_rewriting_loses_only_removed_lines_white_space_and_hyphens(values, rng):
    def bare(text):
        return "".join(text.replace("-", "").split())

    layout = lay_out(pa.array(values, pa.string()))
    removed = np.array([rng.random() < 0.2 for _ in layout.lines], bool) & ~layout.blank
    wraps = find_wraps(layout, np.ones(len(values), bool)) & ~removed & ~np.roll(removed, -1)
    results = rewrite(layout, np.arange(len(values)), removed, choose_joints(layout, wraps)).to_pylist()
    for text, result, (start, stop) in zip(values, results, pairwise(layout.offsets), strict=True):
        left = [line for line, gone in zip(text.split("\n"), removed[start:stop], strict=True) if not gone]
        assert bare(result) == bare("".join(left))


def test_an_empty_shard_is_measured():
    documents = pa.table({"segments": pa.array([], SEGMENTS), "content_type": pa.array([], pa.string())})
    stage = Lines(LinesParams(strip_licence_headers=True))
    assert len(stage.survey(documents)) == len(stage.decide(stage.measure_with(documents, np.empty(0, np.uint64)))) == 0


def test_the_view_shows_what_the_sample_lost():
    pages = [json.loads(line)["text"] for line in (SAMPLE / "pages.jsonl").read_text(encoding="utf-8").splitlines()]
    view = LinesView(taojin.clean(pages, only=["lines"]).version("lines"))
    assert FOOTER in view.most_removed(1)._repr_html_()
    assert "recurring" in view.cleaned()._repr_html_()
    assert "田埂" in view.joined()._repr_html_()
