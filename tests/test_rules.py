from collections import Counter
from itertools import groupby

import pyarrow as pa
import pytest
from helpers import articles, rows
from hypothesis import given
from hypothesis import strategies as st

import taojin
from taojin.stages.rules.signals import measure_signals


def signals(text, language="zh"):
    return measure_signals(pa.array(["的山 的山 the", text]), pa.array(["zh", language]))[1:].to_pylist()[0]


@given(st.lists(st.sampled_from(["山", "水", "ab", "xyz"]), min_size=1, max_size=60))
def test_repetition_matches_its_definition(tokens):
    found, total = signals(" ".join(tokens)), sum(map(len, tokens))
    for n in range(2, 11):
        grams = [tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1)]
        covered = {j for i, gram in enumerate(grams) if gram in grams[:i] for j in range(i, i + n)}
        repeated = sum(len(tokens[j]) for j in covered) / total
        if n <= 4:
            counts = Counter(grams)
            most = max(counts.values(), default=1)
            tied = [min((most - 1) * len("".join(g)) / total, repeated) for g, count in counts.items() if count == most]
            assert any(found[f"top_{n}gram_share"] == pytest.approx(share) for share in tied or [0])
        else:
            assert found[f"repeated_{n}gram_share"] == pytest.approx(repeated)


@given(st.lists(st.sampled_from(["", " ", "山。", "- 水", "等等……", "ab cd", "长" * 31]), max_size=20))
def test_lines_match_their_definition(lines):
    found = signals("\n".join(lines))
    full = [line.replace(" ", "") for line in lines if line.strip()]
    assert found["chars"] == len("".join(full))
    if len(full) >= 5:
        share = lambda test: pytest.approx(sum(map(test, full)) / len(full))  # noqa: E731
        assert found["repeated_line_share"] == pytest.approx(1 - len(set(full)) / len(full))
        assert found["bullet_line_share"] == share(lambda line: line[0] == "-")
        assert found["ellipsis_line_share"] == share(lambda line: line[-1] == "…")
        assert found["punctuated_line_share"] == share(lambda line: line[-1] in "。…")
        assert found["short_line_share"] == share(lambda line: len(line) <= 30)
    else:
        assert found["bullet_line_share"] is None


def test_counts():
    found = signals("The cat... and 42 #a #b #c 的猫……好…\ufffd")
    assert (found["tokens"], found["stop_words"]) == (10, 4)
    assert found["hashes_per_token"] == found["ellipses_per_token"] == pytest.approx(0.3)
    assert found["letter_token_share"] == pytest.approx(0.9)
    assert found["mean_word_chars"] == 2


def test_word_length_is_not_judged_where_words_have_no_spaces():
    assert signals("使用 x 轴来表示时间")["mean_word_chars"] is None
    assert signals("วันนี้อากาศดีมากและเราไปเดินเล่นที่สวน")["mean_word_chars"] is None


@given(st.text(max_size=60))
def test_shares_are_shares(text):
    assert all(value is None or 0 <= value <= 1 for name, value in signals(text).items() if name.endswith("share"))


def test_good_text_of_every_kind_survives():
    assert taojin.clean(articles()).counts.kept == len(articles())


def test_a_drop_gives_value_and_limit_and_every_signal_is_stored():
    run = taojin.clean(
        ["一二三四五六七八九十", "一二三四五六七八九"], only="rules", params={"rules.post.min_chars": 10}
    )
    at_limit, below = rows(run, "ledger")
    assert at_limit["status"] == "kept"
    assert [below[name] for name in ("stage", "reason", "value", "limit")] == ["rules", "post.min_chars", 9, 10]
    assert below["repeated_10gram_share"] == 0


def test_a_share_at_its_limit_passes():
    limits = {"min_chars": None, "min_distinct_chars": None, "max_garbage_share": 0.3}
    assert (
        taojin.clean(["一二三四五六七\ufffd\ufffd\ufffd"], only="rules", params={"rules.prose": limits}).counts.kept
        == 1
    )


@given(st.text("山山aa1 \n!★，", min_size=1, max_size=60).filter(str.strip))
def test_characters_match_their_definition(text):
    found, chars = signals(text), "".join(text.split())
    runs = [(char, len(list(run))) for char, run in groupby(text) if not char.isspace()]
    assert found["distinct_chars"] == len(set(chars))
    assert found["longest_run"] == max(size for _, size in runs)
    assert found["run_share"] == pytest.approx(sum(max(size - 3, 0) for _, size in runs) / len(chars))
    assert found["digit_share"] == pytest.approx(chars.count("1") / len(chars))
    assert found["symbol_share"] == pytest.approx(sum(char == "★" for char, _ in runs) / len(chars))
    assert found["longest_line_chars"] == max(len(line.replace(" ", "")) for line in text.split("\n"))


@given(st.lists(st.sampled_from([*"山水田木火土金石日月星雨的了", "the", "ab"]), min_size=100, max_size=160))
def test_words_match_their_definition(tokens):
    found, stops = signals(" ".join(tokens)), [token for token in tokens if token in ("的", "了", "the")]
    fresh = [tokens[i] not in tokens[i - 50 : i] for i in range(50, len(tokens))]
    assert found["vocabulary_diversity"] == pytest.approx(sum(fresh) / len(fresh))
    assert found["stop_word_share"] == pytest.approx(len(stops) / len(tokens))
    assert found["stop_words"] == len(set(stops))


def test_diversity_does_not_fall_with_length():
    text = max(articles(), key=len)
    assert signals(text * 30)["vocabulary_diversity"] == pytest.approx(signals(text)["vocabulary_diversity"], abs=0.05)


@given(st.lists(st.sampled_from(["厂家直销", "廠家直銷", "BUY Now", "厂家，直销", "厂家", "山水"]), max_size=12))
def test_adverts_match_their_definition(parts):
    found = signals("。".join(parts))
    sizes = [{"厂家直销": 4, "廠家直銷": 4, "BUY Now": 2}.get(part, 0) for part in parts]
    expected = pytest.approx(sum(sizes) / found["tokens"]) if sum(map(bool, sizes)) >= 3 else None
    assert found["advert_share"] == expected


def test_word_lists_judge_only_their_own_languages():
    found = signals("buy now " * 100, "sw")
    assert found["advert_share"] is found["stop_words"] is found["stop_word_share"] is None


def reasons(texts, only="rules", **params):
    return [row["reason"] for row in rows(taojin.clean(texts, only=only, params=params), "ledger")]


@pytest.mark.parametrize(
    "text",
    [
        "信号不好",
        "送餐快，味道好，，，，，",
        "又快又好棒呆了哈哈哈哈哈哈哈",
        "วันนี้อากาศดีมากและเราไปเดินเล่นที่สวน",
        "ᎣᏏᏲ ᏙᎯᏧ ᎣᏍᏓ ᏩᏙ",
        "本周大米批发价格持平，面粉批发价格略涨，玉米批发价格回落。",
    ],
)
def test_short_and_foreign_texts_survive(text):
    assert reasons([text]) == [None]


def test_junk_goes_with_a_low_score():
    junk = {
        "首页\n关于我们\n产品与服务\n新闻中心\n联系我们\n人才招聘": "prose.max_fragment_share",
        "\n".join(f"销量 0.{i}41 {i}7788" for i in range(30)): "prose.max_digit_share",
        "厂家直销，量大从优，欢迎来电，加微信享折扣。": "post.max_advert_share",
        "很好" * 10: "post.min_distinct_chars",
    }
    ledger = rows(taojin.clean([*junk, max(articles(), key=len)], only="rules"), "ledger")
    assert [row["reason"] for row in ledger] == [*junk.values(), None]
    assert [row["rule_score"] > 50 for row in ledger] == [False] * len(junk) + [True]


def test_a_limit_binds_only_its_own_type():
    texts = ["晓雾沉松径，寒泉过石门。柴扉人未起，一鸟啄苔痕。", "房间很干净，前台也热情。"]
    assert reasons(texts, rules={"verse": {"max_chars": 10}}) == ["verse.max_chars", None]
    assert reasons(texts, rules={"post": {"min_chars": 12, "min_rule_score": 60}}) == [None, "post.min_rule_score"]


def test_code_formulas_and_figures_are_in_no_language():
    code = "import os\nfor name in os.listdir():\n    print(name)"
    tutorial = f"列出文件：\n\n```python\n{code}\n{code}\n```\n"
    english = "The river rose in the night, and the bridge was closed."
    found = reasons([code, tutorial, "3 + 4 = 7", english], "language", language={"keep": "zh"})
    assert found == [None, None, None, "min_wanted_share"]
    assert reasons([code], "language", language={"min_language_confidence": 1.0}) == [None]


def test_a_text_measures_the_same_wherever_it_stands():
    texts = ["山的水" * 40, *["the ab"] * 254] * 3
    found = measure_signals(pa.array(texts), pa.repeat("zh", len(texts))).to_pylist()
    assert found[0] == found[255] == found[510]


def test_junk_is_not_spared_for_being_short(sample_run):
    reasons = {row["id"]: row["reason"] for row in rows(sample_run, "ledger")}
    expected = ["post.min_vocabulary_diversity", "post.max_hashes_per_token", "prose.min_tokens"]
    assert [reasons[key] for key in ("web-035", "web-036", "web-043")] == expected
