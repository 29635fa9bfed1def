import unicodedata

import pyarrow as pa
import pytest
from helpers import CASES, articles, rows
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

import taojin
from taojin.stages.normalize.characters import clean_characters
from taojin.stages.normalize.editor import normalize
from taojin.stages.normalize.params import NormalizeParams

KNOWN = YAML(typ="safe", pure=True).load(CASES / "normalize.yaml")
DIRT = [
    *"ab金 \t\n\r\u3000\xa0\u200b\u200d\x00Ａ１．👩é\u0301ی<>&;\\`$",
    "<p>",
    "</p>",
    "&amp;",
    "\\u4f60",
    "Ã©",
    "```",
]
dirty_texts = st.lists(st.sampled_from(DIRT), max_size=30).map("".join) | st.text(max_size=40)


def normalized(*texts, **settings):
    return normalize(pa.array(texts, pa.large_string()), NormalizeParams(**settings))[0].to_pylist()


@pytest.mark.parametrize(("text", "expected"), KNOWN["repaired"])
def test_repaired(text, expected):
    assert normalized(text) == [expected]


@pytest.mark.parametrize("text", KNOWN["untouched"])
def test_untouched(text):
    assert normalized(text) == [text]


def test_sound_articles_are_untouched():
    assert normalized(*articles()) == [text.strip() for text in articles()]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"convert_chinese": "t2s"}, "头发，Café！见 https://example.com/a_(b)。Да"),
        ({"remove_urls": True}, "頭髮，Café！见 。Да"),
        ({"keep_scripts": ["Han"]}, "頭髮，！见 ://./_()。"),
        ({"fold_to_ascii": True}, "頭髮，Cafe！见 https://example.com/a_(b)。Да"),
        ({"lower_case": True}, "頭髮，café！见 https://example.com/a_(b)。да"),
        ({"remove_urls": True, "remove_punctuation": True}, "頭髮Café见 Да"),
    ],
)
def test_options(settings, expected):
    assert normalized("頭髮，Café！见 https://example.com/a_(b)。Да", **settings) == [expected]


def test_repairs_can_be_switched_off():
    text = "<b>cafÃ©</b> \\u4f60\\u597d\n\n\n\n\nx"
    assert normalized(text, fix_mojibake=False, strip_markup=False, decode_escapes=False, max_blank_lines=None) == [
        text
    ]


@given(st.lists(dirty_texts, max_size=5))
def test_output_is_clean_and_independent_of_its_neighbours(texts):
    results = normalized(*texts)
    assert results == [normalized(text)[0] for text in texts]
    for text in results:
        assert unicodedata.is_normalized("NFC", text)
        assert not any(unicodedata.category(char) in ("Cc", "Zs") and char not in " \t\n" for char in text)
        assert all(line == line.rstrip(" \t") for line in text.split("\n"))
        assert "\n" * 4 not in text


@given(dirty_texts)
def test_cleaning_characters_keeps_every_visible_one(text):
    def visible(text):
        kept = "".join(char for char in text if unicodedata.category(char)[0] in "LNPS")
        return unicodedata.normalize("NFKC", kept)

    cleaned = clean_characters(pa.array(["padding", text])[1:], 2)
    cleaned.validate(full=True)
    assert visible(cleaned[0].as_py()) == visible(text)


@pytest.mark.parametrize("option", [{"remove_punctuation": True}, {"lower_case": True}, {"keep_scripts": ["Han"]}])
def test_no_option_hides_personal_data_from_the_safety_stage(option):
    text = "写信给zhang.san@163.com，或找5,13900000001。车牌是京A12345。"
    (row,) = rows(taojin.clean([text], only="normalize,safety", params={"normalize": option}), "corpus")
    assert all(placeholder in row["text"] for placeholder in ("<EMAIL>", "<PHONE>", "<LICENCE_PLATE>"))
