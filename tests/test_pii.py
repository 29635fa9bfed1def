"""Personal data is masked exactly, lookalikes stay, and the fast path agrees with the plain one."""

import json
import re
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from taojin.text.pii import KINDS, mask, mask_all
from taojin.text.pii.escapes import unescape
from taojin.text.pii.folding import DROPPED, UNCHANGED, fold_table
from taojin.text.pii.kinds import find_values
from taojin.text.utf8 import buffers

CASES = YAML(typ="safe").load(Path(__file__).parent / "cases" / "pii.yaml")
MASKED = [(kind, case) for kind, cases in CASES["masked"].items() for case in cases]
MARKED = re.compile("⟦(.*?)⟧", re.DOTALL)
PLACEHOLDER = re.compile("|".join(f"<{kind.upper()}>" for kind in KINDS))

VALUES = [value for _, case in MASKED for value in MARKED.findall(case)]
GLUE = [*" \n-./,、@(1a金😀\N{ZERO WIDTH SPACE}", "电话", "卡号", "订单号", "身份证", "元", "文" * 90, "word " * 30]
TEXTS = st.lists(st.sampled_from(VALUES) | st.sampled_from(GLUE) | st.sampled_from(CASES["left"]), max_size=10).map(
    "".join
)


def plain_mask(text: str) -> str:
    """`mask` without its first pass: every finder reads the whole text."""
    codes = [int(fold_table()[ord(char)]) for char in text]
    places = [place for place, code in enumerate(codes) if code != DROPPED]
    folded = "".join(text[place] if codes[place] == UNCHANGED else chr(codes[place]) for place in places)
    for start, end, kind in reversed(find_values(folded)):
        text = f"{text[: places[start]]}<{kind.upper()}>{text[places[end - 1] + 1 :]}"
    return text


@pytest.mark.parametrize(("kind", "case"), MASKED)
def test_a_value_is_masked_exactly_and_only_as_its_own_kind(kind: str, case: str) -> None:
    text = MARKED.sub(r"\1", case)
    assert mask(text) == MARKED.sub(f"<{kind.upper()}>", case)
    assert mask(text, set(KINDS) - {kind}) == text


@pytest.mark.parametrize("text", CASES["left"])
def test_lookalikes_are_left(text: str) -> None:
    assert mask(text) == text


def test_neighbours_of_different_kinds_do_not_hide_each_other() -> None:
    text = "11010519491231002X 4111 1111 1111 1111 li@example.cn/13800000000"
    assert mask(text) == "<ID_CARD> <BANK_CARD> <EMAIL>/<PHONE>"


def test_lone_surrogates_survive() -> None:
    assert mask("\ud800找13800000000\udfff") == "\ud800找<PHONE>\udfff"


def test_an_unknown_kind_is_an_error() -> None:
    with pytest.raises(ValueError, match="choose from phone"):
        mask("", ["phones"])


@pytest.mark.parametrize("string", [pa.string(), pa.large_string()])
def test_arrays_keep_their_type_nulls_and_borders(string: pa.DataType) -> None:
    texts = pa.array(["13700000000", "找13800000000，li@example.cn", None, "", "138000", "00000", "x"], string)[1:-1]
    masked, counts = mask_all(texts)
    masked.validate(full=True)
    assert masked.equals(pa.array(["找<PHONE>，<EMAIL>", None, "", "138000", "00000"], string))
    assert counts.dtype == "int32"
    assert counts.tolist() == [[1, 1] + [0] * (len(KINDS) - 2)] + [[0] * len(KINDS)] * 4
    assert mask_all(texts[:0])[1].shape == (0, len(KINDS))


@pytest.mark.parametrize(
    "unit", ["1", "a", "@", "1 ", "a@", "a.", "\N{ZERO WIDTH SPACE}", "6222 ", "a1:", "1 A ", "a1-", "\\", "\\n"]
)
def test_a_value_is_found_after_hostile_text(unit: str) -> None:
    """Long enough that quadratic time would hang."""
    assert mask(unit * 40_000 + "。找13800000000，li@example.cn") == unit * 40_000 + "。找<PHONE>，<EMAIL>"


@given(st.lists(TEXTS, max_size=4))
def test_the_first_pass_hides_nothing(texts: list[str]) -> None:
    assert mask_all(pa.array(texts, pa.string()))[0].to_pylist() == [plain_mask(text) for text in texts]


@settings(max_examples=30)
@given(TEXTS)
def test_masking_twice_changes_nothing_more(text: str) -> None:
    assert mask(mask(text)) == mask(text)


@settings(max_examples=30)
@given(TEXTS)
def test_all_but_the_values_is_unchanged(text: str) -> None:
    assert re.fullmatch(".+".join(map(re.escape, PLACEHOLDER.split(mask(text)))), text, re.DOTALL)


@pytest.mark.parametrize("ascii_only", [True, False])
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_json_is_masked_through_its_escapes_and_stays_valid(ascii_only: bool, depth: int) -> None:
    before: object = {"a": "é😀电话13812345678", "b": "a\nzhang@163.com", "c": "身份证110101199003074477"}
    after: object = {"a": "é😀电话<PHONE>", "b": "a\n<EMAIL>", "c": "身份证<ID_CARD>"}
    before, after = [before, {"tel": 13812345678}, "住柳岸路5号\\"], [after, {"tel": "<PHONE>"}, "住<ADDRESS>\\"]
    for _ in range(depth):
        before, after = (json.dumps([value], ensure_ascii=ascii_only) for value in (before, after))
    assert mask(str(before)) == after
    assert mask_all(pa.array(["\\n", "\\", before, None, before])[1:])[0].to_pylist() == ["\\", after, None, after]


@given(st.text(st.characters(max_codepoint=0xD7FF, exclude_characters="\\\r\b\f")))
def test_escapes_are_read_as_json_reads_them(text: str) -> None:
    plain = unescape(*buffers(pa.array([json.dumps(text + "\n")])))
    assert plain is not None
    assert plain[0].tobytes().decode() == f'"{text}\n"'
