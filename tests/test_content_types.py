import pyarrow as pa
import pytest
from helpers import CASES, articles
from hypothesis import given
from hypothesis import strategies as st

from taojin.stages.params import parse_yaml
from taojin.text.content.characters import character_flags, keywords
from taojin.text.content.counts import NAMES, count_features
from taojin.text.content.detector import detect_content_types
from taojin.text.content.types import CONTENT_TYPES
from taojin.text.utf8 import buffers

EXAMPLES = parse_yaml((CASES.parent / "content_types.yaml").read_text(encoding="utf-8"), "")


def types(*texts):
    return detect_content_types(pa.array(texts, pa.string())).to_pylist()


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind in CONTENT_TYPES for text in EXAMPLES[kind]])
def test_examples(kind, text):
    assert types(text) == [kind]


def test_junk_passes_for_no_lenient_type():
    junk = [
        "，".join(["上海搬家", "搬家公司", "便宜搬家价"] * 30) + "。",
        "首页\n关于我们\n产品与服务\n新闻中心\n联系我们\n人才招聘",
        "Home\nAbout us\nProducts and services\nLatest news\nContact us",
        "\n".join(f"Sports({i})" for i in range(30)),
        "\n".join(f"销量 0.{i}41 {i}7788" for i in range(30)),
        "颜色：红\n价格：12\n颜色：蓝\n价格：15\n颜色：绿\n价格：18",
        max(articles(), key=len).encode("gb18030").decode("utf-8", "replace"),
    ]
    assert types(*junk) == ["prose"] * len(junk)


@given(st.lists(st.text("山的之a1 \n，。`$\\'/*#(", max_size=80), max_size=4))
def test_counts_match_their_definition(texts):
    counts = count_features(*buffers(pa.array(texts, pa.string())), character_flags(), keywords())
    for text, row in zip(texts, counts, strict=True):
        found, lines = dict(zip(NAMES, row, strict=True)), [line.strip() for line in text.split("\n") if line.strip()]
        members = {"cjk": "山的之", "letters": "山的之a", "modern": "的", "classical": "之", "digits": "1"}
        for name, chars in (members | {"backticks": "`", "dollars": "$", "backslashes": "\\"}).items():
            assert found[name] == sum(map(text.count, chars))
        assert (found["chars"], found["lines"]) == (len("".join(text.split())), len(lines))
        assert found["ended_lines"] == sum(line.endswith("。") for line in lines)


@given(st.lists(st.text(max_size=40), max_size=4))
def test_a_text_is_judged_alone(texts):
    assert types(*texts) == [kind for text in texts for kind in types(text)]
