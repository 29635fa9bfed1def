from collections import Counter

import pyarrow as pa
import pytest
from helpers import articles, rows
from hypothesis import given
from hypothesis import strategies as st

import taojin
from taojin.stages.rules.signals import measure_signals


def signals(text):
    return measure_signals(pa.array(["其他文字 其他文字", text]))[1:].to_pylist()[0]


@given(st.lists(st.sampled_from(["山", "水", "ab", "xyz"]), min_size=1, max_size=60))
def test_repetition_matches_its_definition(tokens):
    found, total = signals(" ".join(tokens)), sum(map(len, tokens))
    for n in range(2, 11):
        grams = [tuple(tokens[i : i + n]) for i in range(len(tokens) - n + 1)]
        if n <= 4:
            counts = Counter(grams)
            most = max(counts.values(), default=1)
            tied = [min((most - 1) * len("".join(g)) / total, 1) for g, count in counts.items() if count == most]
            assert any(found[f"top_{n}gram_share"] == pytest.approx(share) for share in tied or [0])
        else:
            covered = {j for i, gram in enumerate(grams) if gram in grams[:i] for j in range(i, i + n)}
            assert found[f"repeated_{n}gram_share"] == pytest.approx(sum(len(tokens[j]) for j in covered) / total)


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
        ["一二三四五六七八九十", "一二三四五六七八九"], only="rules", params={"rules.prose.min_chars": 10}
    )
    at_limit, below = rows(run, "ledger")
    assert at_limit["status"] == "kept"
    assert [below[name] for name in ("stage", "reason", "value", "limit")] == ["rules", "min_chars", 9, 10]
    assert below["repeated_10gram_share"] == 0


def test_a_share_at_its_limit_passes():
    limits = {"min_chars": None, "max_garbage_share": 0.3}
    assert (
        taojin.clean(["一二三四五六七\ufffd\ufffd\ufffd"], only="rules", params={"rules.prose": limits}).counts.kept
        == 1
    )
