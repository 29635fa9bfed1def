import json
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from taojin.analysis import figures
from taojin.text.excerpt import excerpt, excerpt_html, masking_names

SECRET = "电话13912345678，邮箱li.wei@example.com。"


@pytest.mark.parametrize(
    "disguised",
    [
        SECRET,
        json.dumps(SECRET),
        json.dumps(json.dumps(SECRET.replace("电话", "\n"))),
        "".join(f"\\u{ord(char):04x}" for char in SECRET),
        "".join(f"&amp;#{ord(char)};" for char in SECRET),
        "\u200b".join(SECRET),
        SECRET.encode().decode("latin-1"),
        SECRET.replace("1234", "<b>1234</b>").replace("@", "%40"),
        SECRET.replace("1234", "\x1b[1m1234\x1b[0m"),
        f"<a title='{SECRET}'>\ud800",
    ],
)
def test_disguises_are_seen_through(disguised):
    shown = excerpt(disguised, 1000)
    assert "<PHONE>" in shown
    assert "<EMAIL>" in shown


@given(st.integers(0, 60), st.integers(1, 60))
def test_cutting_never_shows_part_of_a_value(start, chars):
    shown = excerpt("前" * 20 + SECRET + "后" * 20, chars, start)
    assert not set(shown) & set("0123456789@lwx")


def test_no_placeholder_is_taken_for_a_tag():
    assert excerpt("<b>IP 61.135.0.77，QQ 10017，电话139<i>1234</i>5678") == "IP <IP>，QQ <QQ>，电话<PHONE>"


def test_names_are_masked_only_on_request():
    text = "记者&#29579;晓明报道"
    with masking_names():
        assert excerpt(text) == "记者<NAME>报道"
    assert excerpt(text) == text


def test_dirt_that_hides_nothing_is_shown_as_text():
    assert excerpt_html("<b>a&nbsp;\x1b\u202e") == "&lt;b&gt;a&amp;nbsp;⟨001B⟩⟨202E⟩"


def test_figures_have_chinese_glyphs_and_take_labels_as_text():
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each missing glyph
        assert figures.bars({"網頁抓取 $\\bad{$.jsonl": 3}, "records").render("png").startswith(b"\x89PNG")
