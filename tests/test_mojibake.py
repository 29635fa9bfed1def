import codecs

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import taojin
from taojin.stages.normalize import suspects
from taojin.stages.normalize.editor import normalize
from taojin.stages.normalize.garbled import count_garbled
from taojin.stages.normalize.likelihood import best_stretch
from taojin.stages.normalize.mojibake import fix_mojibake
from taojin.stages.normalize.params import NormalizeParams

SIMPLIFIED = "傍晚的时候，我们沿着江边走回家，路灯一盏一盏亮了起来。"
TRADITIONAL = "圖書館門前的廣場上，學生們正在舉辦重要的舊書交換活動。"
MIXED = "先安装 Python 3.12，再运行 make test 检查结果。"
SOUND = [
    SIMPLIFIED,
    TRADITIONAL,
    "小说",  # its GBK is valid UTF-8
    "涓涓细流，星光璀璨",
    "浣花溪畔鸂鶒浴，蘼蕪葳蕤覆欹岸",
    "駅の前で友だちを待っています。",
    "오늘은 날씨가 좋습니다.",
    "PÄÄTÖS TEHDÄÄN TÄNÄÄN",
    "INFORMAÇÃO E AÇÕES",
    "Þórður býður þér kaffi.",
    "Сегодня идёт дождь.",
    "Hôm nay trời đẹp quá.",
    "½ ¼ ¾ ½ ¼ ¾ ½ ¼ ¾",
    "·" * 30,
    "真的吗????",
]

codecs.register_error("cp936", lambda error: ("€" if error.object[error.start] == 0x80 else "\ufffd", error.start + 1))  # type: ignore[attr-defined]


def misread(text: str, written: str, read: str) -> str:
    return text.encode(written).decode(read, "cp936" if read == "gb18030" else "replace")


def clean(text: str) -> str:
    return normalize(pa.array([text], pa.large_string()), NormalizeParams())[0][0].as_py()


@pytest.mark.parametrize("read", ["latin-1", "sloppy-cp1252"])
@pytest.mark.parametrize(
    ("text", "written"),
    [
        *((text, written) for text in (SIMPLIFIED, TRADITIONAL, MIXED) for written in ("utf-8", "gb18030")),
        (TRADITIONAL, "cp950"),
        ("使用 Python 處理資料", "cp950"),
        ("谢谢大家", "gb18030"),
        ("加油，你可以", "utf-8"),  # bytes A0 and AD follow
        ("中文文字", "utf-8"),
        ("這條路通往燒烤場", "gb18030"),
    ],
)
def test_single_byte_misreadings_are_restored(text: str, written: str, read: str) -> None:
    assert clean(misread(text, written, read)) == text


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("你好", "浣"),
        ("我们一起回家吧", "€"),
        ("这是中文", "\ue15f"),
        ("學習中文", "瀛"),
        ("安装 Python 以后", "Python"),
        ("it’s", "鈥"),
    ],
)
def test_utf8_read_as_gbk_is_restored(text: str, holds: str) -> None:
    garbled = misread(text, "utf-8", "gb18030")
    assert holds in garbled
    assert clean(garbled) == text


def test_a0_that_became_a_space_is_restored_but_85_is_not_taken_for_it() -> None:
    assert clean(misread("你们今天参加比赛", "utf-8", "latin-1").replace("\xa0", " ")) == "你们今天参加比赛"
    assert "堬" not in clean(misread("我们今天去公园散步", "utf-8", "latin-1").replace("\x85", " "))


def test_a_short_line_follows_the_rest_of_its_text() -> None:
    text = f"{SIMPLIFIED}\n好\n{MIXED}"
    assert clean(misread(text, "gb18030", "latin-1")) == text
    assert fix_mojibake(misread("好", "gb18030", "latin-1")) != "好"


@pytest.mark.parametrize("text", [*SOUND, "A guar\xadan\xadtee to com\xadplete the de\xadliv\xadery"])
def test_sound_text_is_left_and_measures_nothing(text: str) -> None:
    assert fix_mojibake(text) == text
    assert count_garbled(text) == 0


@given(
    st.lists(st.sampled_from(SOUND)),
    st.lists(st.sampled_from(SOUND)),
    st.sampled_from([("utf-8", "latin-1"), ("gb18030", "latin-1"), ("cp950", "latin-1"), ("utf-8", "gb18030")]),
)
def test_only_the_garbled_line_changes(before: list[str], after: list[str], mistake: tuple[str, str]) -> None:
    line = "我們一起去看海"
    assert clean("\n".join([*before, misread(line, *mistake), *after])) == "\n".join([*before, line, *after])


@pytest.mark.parametrize(
    "text",
    [
        SIMPLIFIED.encode().decode("gbk", "replace"),
        SIMPLIFIED.encode().decode("gbk", "replace").replace("\ufffd", "?"),
        SIMPLIFIED.encode().decode("gbk", "ignore"),
        misread(SIMPLIFIED, "gbk", "utf-8"),
        misread(SIMPLIFIED, "gbk", "latin-1").replace("\xad", ""),
        misread("我们的原则是先看原文再发表意见", "gbk", "latin-1").replace("\xad", ""),  # still valid GBK
        misread("오늘은 날씨가 좋습니다", "euc-kr", "latin-1"),  # so is this
        SIMPLIFIED.encode("ascii", "replace").decode(),
        "锟斤拷" * 4,
        "烫" * 8,
    ],
)
def test_lossy_damage_is_measured_and_not_guessed(text: str) -> None:
    assert fix_mojibake(text) == text
    assert count_garbled(text) > 0.4 * len(text)


def test_the_share_is_per_document_and_after_repair() -> None:
    texts = [[SIMPLIFIED], [misread(SIMPLIFIED, "gbk", "latin-1")], ["今天天气很好，走吧", "锟斤拷"], [""], ["烫烫烫"]]
    share = next(taojin.clean([{"turns": turns} for turns in texts], only="normalize").tables("ledger"))[
        "garbled_share"
    ]
    assert share.type == pa.float32()
    assert share.to_pylist() == [0, 0, 0.25, None, 1]


PIECES = st.sampled_from([*"ÄãºÃ§A¦n浣犲ソ€的 \n?烫\ufffd\xad\xa0", "???", "锟斤拷", "ÊÀ½ç", "涓\ue15f枃"])


@given(st.lists(PIECES | st.characters(codec="utf-8")).map("".join))
def test_the_scan_misses_nothing(text: str) -> None:
    if not suspects.find_suspects(pa.array([text]))[0] & suspects.MOJIBAKE:
        assert (fix_mojibake(text), count_garbled(text)) == (text, 0)


@given(st.lists(st.integers(-8, 8), max_size=20))
def test_the_best_stretch_is_the_highest_sum(scores: list[int]) -> None:
    sums = (sum(scores[start:stop]) for stop in range(len(scores) + 1) for start in range(stop + 1))
    assert best_stretch(np.array(scores, np.int8)) == max(sums)


@pytest.mark.parametrize("unit", ["?", "a?", "ÄãºÃ", "浣犲ソ€", "Äa", "Ã©", "ä½ ", "锟斤"])
def test_long_lines_are_no_trouble(unit: str) -> None:
    """Long enough that quadratic time would hang."""
    text = unit * 30_000 + "\n" + misread(SIMPLIFIED, "gbk", "latin-1")
    assert fix_mojibake(text).endswith(SIMPLIFIED)
    assert count_garbled(text) > 0
