import re
import unicodedata

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taojin.text.tokens import folding_table, room_for, tokenize
from taojin.text.utf8 import buffers


def hashes(text):
    data, offsets = buffers(pa.array([text]))
    tokens = room_for(len(data))
    return tokens.hashes[: tokenize(data, 0, offsets[1], folding_table(), tokens)].tolist()


def plain_tokens(text):
    return re.findall(r"[山水あ한]|[^\W_山水あ한]+", unicodedata.normalize("NFKC", text).casefold())


@given(st.text("山水あ한aAbß1１Ｂé ，._-\nﬁ½⑩😀", max_size=30))
def test_tokens_match_their_definition(text):
    found, expected = hashes(text), plain_tokens(text)
    assert found == [hashes(token)[0] for token in expected]
    assert len(set(found)) == len(set(expected))


@pytest.mark.parametrize(
    ("a", "b"),
    [("頭髮在裡面", "头发在里面"), ("看著為什麼", "看着为什么"), ("Straße ＡＩ", "STRASSE, ai!"), ("⼭", "山")],
)
def test_folding(a, b):
    assert hashes(a) == hashes(b)


def test_vowel_signs_belong_to_their_word():
    assert len(hashes("किताब")) == 1
    assert hashes("किताब") != hashes("कातिब")


def test_there_is_room_for_the_longest_expansions():
    assert len(hashes("㌖" * 10)) == 60
    assert len(hashes("\ufdfa" * 10)) == 31
