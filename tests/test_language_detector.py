import random
import re
import subprocess
import sys
from collections import Counter

import fasttext
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taojin.errors import TaojinError
from taojin.text.language import alphabet as flags
from taojin.text.language.codes import language_code
from taojin.text.language.detector import detect_languages
from taojin.text.language.histogram import histogram
from taojin.text.language.model import DEFAULT_MODEL, known_languages, load_model
from taojin.text.language.model_file import Classifier, load_with_library
from taojin.text.language.prediction import ask_library, predictor
from taojin.text.language.tables import HAN, JAPANESE, KOREAN, LATIN, SCRIPTS
from taojin.text.language.windows import LONGEST_WORD, cut_windows
from taojin.text.utf8 import buffers

CHINESE = "今天上午，市图书馆开放了新的阅览室，读者可以在这里借阅地方志。"
JAPANESE_TEXT = "図書館は今朝、新しい閲覧室を開きました。利用者は郷土資料を借りられます。"
ENGLISH = "The library opened a new reading room this morning, where visitors can borrow local histories. "
FRENCH = "La bibliothèque a ouvert ce matin une nouvelle salle de lecture, où chacun peut emprunter des livres. "

CASES = [
    (CHINESE, "zh", "Hans"),
    ("吃饭了。", "zh", "Hans"),
    ("山水", "zh", "Hans"),
    ("皇后在台北", "zh", "Hans"),
    ("湖邊的老樹", "zh", "Hant"),
    ("關係", "zh", "Hant"),
    ("孤舟泊野岸，微雨濕征衣。凝睇江天遠，寒鴉帶暮歸。", "zh", "Hant"),
    ("唔，味道还行，就是送得太慢了", "zh", "Hans"),
    ("好吃ヾ(≧▽≦)ツ", "zh", "Hans"),
    ("我昨天看了《となりのトトロ》觉得很好", "zh", "Hans"),
    ("先用 tokenizer 切词，再把 torch.nn.Linear(in_features,out_features) 接到 encoder 后面。", "zh", "Hans"),
    ("佢哋琴日去咗邊度食飯，你知唔知呀？", "yue", "Hant"),
    ("佢哋琴日去咗边度食饭，你知唔知呀？", "yue", "Hans"),
    ("ご飯を食べた。", "ja", "Jpan"),
    ("駅前広場", "ja", "Jpan"),
    ("도서관이 오늘 아침 새 열람실을 열었다.", "ko", "Kore"),
    ("大韓民國의 首都는 서울이다.", "ko", "Kore"),
    (ENGLISH, "en", "Latn"),
    ("GRAIN EXPORTS RISE IN THIRD QUARTER\n  Shr 12 cts vs 9 cts\n  Net 1,204,000 vs 988,000", "en", "Latn"),
    ("def parse(argv):\n    opts = dict(kv.split('=') for kv in argv)\n    return opts", "en", "Latn"),
    ("ｔｈｅ ｒｅａｄｉｎｇ ｒｏｏｍ ｉｓ ｏｐｅｎ", "en", "Latn"),
    (FRENCH, "fr", "Latn"),
    (FRENCH.upper(), "fr", "Latn"),
    ("Die Bücherei hat heute Morgen einen neuen Lesesaal eröffnet.", "de", "Latn"),
    ("Сегодня утром библиотека открыла новый читальный зал.", "ru", "Cyrl"),
    ("Сьогодні вранці бібліотека відкрила нову читальну залу.", "uk", "Cyrl"),
    ("افتتحت المكتبة قاعة جديدة للقراءة هذا الصباح", "ar", "Arab"),
    ("ذَهَبَ الوَلَدُ إِلَى المَكْتَبَةِ", "ar", "Arab"),
    ("كتابخانه امروز صبح يك تالار تازه باز كرد", "fa", "Arab"),
    ("पुस्तकालय ने आज सुबह एक नया कमरा खोला है।", "hi", "Deva"),
    ("ห้องสมุดเปิดห้องอ่านหนังสือใหม่", "th", "Thai"),
    ("\N{GOTHIC LETTER AHSA}\N{GOTHIC LETTER BAIRKAN}", "mis", "Zzzz"),
    ("", "und", None),
    ("12,345 + 6 = ？🙂", "und", None),
]

FRAGMENTS = [text for text, _, _ in CASES] + [*" \n。!-_'’x1é的們の", "\N{COMBINING ACUTE ACCENT}", ENGLISH * 30]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8), max_size=8).map("".join)


def detect(*batch, model=None):
    return detect_languages(pa.array(batch, pa.large_string()), model).to_pylist()


def shares(text):
    return {entry["language"]: entry["share"] for entry in detect(text)[0]["language_shares"]}


@pytest.mark.parametrize(("text", "language", "script"), CASES)
def test_language_and_script(text, language, script):
    [found] = detect(text)
    assert (found["language"], found["script"]) == (language, script)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{CHINESE}\n{JAPANESE_TEXT * 2}", {"ja": 0.7, "zh": 0.3}),
        (CHINESE * 3 + JAPANESE_TEXT, {"zh": 0.7, "ja": 0.3}),
        (f"概要\n{JAPANESE_TEXT}", {"ja": 1}),
        (ENGLISH * 14 + FRENCH * 6, {"en": 0.7, "fr": 0.3}),
        (ENGLISH * 60 + FRENCH * 140, {"fr": 0.7, "en": 0.3}),
        (FRENCH * 3 + CHINESE * 5, {"zh": 0.75, "fr": 0.25}),
    ],
    ids=range(6),
)
def test_mixed_texts_get_honest_shares(text, expected):
    assert shares(text) == pytest.approx(expected, abs=0.08)


def test_no_rows_still_have_the_schema():
    share = pa.struct([("language", pa.string()), ("share", pa.float32())])
    types = detect_languages(pa.array([], pa.large_string())).schema.types
    assert types == [pa.string(), pa.float32(), pa.string(), pa.list_(share)]


@given(st.lists(texts, min_size=1, max_size=5))
def test_a_result_does_not_depend_on_the_batch(batch):
    sliced = detect_languages(pa.array([FRENCH, *batch, CHINESE], pa.large_string())[1:-1])
    sliced.validate(full=True)
    assert sliced.to_pylist() == [detect(text)[0] for text in batch]


@given(texts)
def test_shares_are_sorted_and_sum_to_one(text):
    [found] = detect(text)
    languages, sizes = ([entry[key] for entry in found["language_shares"]] for key in ("language", "share"))
    assert found["language"] == [*languages, "und"][0]
    assert len(set(languages)) == len(languages)
    assert sizes == sorted(sizes, reverse=True)
    assert sum(sizes) == pytest.approx(1 if languages else 0, abs=1e-5)
    assert 0 <= found["language_confidence"] <= max(sizes, default=0) + 1e-6


def has(char, flag):
    return bool(flags.alphabet()[ord(char)] & flag)


def script_of(char):
    return int(flags.alphabet()[ord(char)]) & flags.SCRIPT


def plain_amounts(text):
    """What `histogram` computes, in plain Python."""
    amounts, undecided, letters = Counter(), 0, 0
    for sentence in re.findall("[^\n。｡！？!?]*.?", text, re.DOTALL):
        han, kana, hangul = (sum(script_of(char) == script for char in sentence) for script in (HAN, JAPANESE, KOREAN))
        chinese = sum(6 if has(char, flags.SIMPLIFIED) else 2 for char in sentence if has(char, flags.CHINESE))
        chinese -= sum(has(char, flags.SHINJITAI) for char in sentence)
        amounts.update({JAPANESE: 3 * kana, KOREAN: 3 * hangul})
        if 4 * max(kana, hangul) >= han and max(kana, hangul) > chinese:
            amounts[JAPANESE if kana >= hangul else KOREAN] += 3 * han
        elif chinese or han >= 20:
            amounts[JAPANESE if chinese < 0 and han < 20 else HAN] += 3 * han
        else:
            undecided += 3 * han
        for char in sentence:
            if LATIN <= script_of(char) < flags.NO_SCRIPT:
                letters = 1 if has(char, flags.UNSPACED) else letters + 1
                amounts[script_of(char)] += letters <= 3
            elif script_of(char) < LATIN or has(char, flags.ENDS_WORD):
                letters = 0
        letters = 0
    other = max(JAPANESE, KOREAN, key=amounts.__getitem__)
    amounts[other if amounts[other] > amounts[HAN] and 8 * amounts[other] >= undecided else HAN] += undecided
    return [amounts[script] for script in range(len(SCRIPTS))]


@given(texts)
def test_the_histogram_matches_its_definition(text):
    amounts, traditional, cantonese = histogram(*buffers(pa.array([text])))
    count = {flag: sum(has(char, flag) for char in text) for flag in (flags.SIMPLIFIED, flags.TRADITIONAL)}
    assert amounts[0].tolist() == plain_amounts(text)
    assert traditional[0] == (count[flags.TRADITIONAL] > count[flags.SIMPLIFIED])
    assert cantonese[0] == 3 * sum(has(char, flags.CANTONESE) for char in text)


def windows_of(text, count, letters):
    data, offsets = buffers(pa.array([text]))
    return cut_windows(data, offsets[:1], offsets[1:], np.array([LATIN]), np.array([count]), letters).lines.to_pylist()


@given(st.text("abZé 1,\n中я🙂", max_size=300), st.integers(1, 6), st.integers(1, 40))
def test_windows_are_runs_of_the_scripts_words(text, count, letters):
    words = " ".join(re.findall("[abzé]+", text.lower()))
    assert [line.strip() for line in windows_of(text, 1, 1000)] == [words]
    lines = windows_of(text, count, letters)
    assert len(lines) == count
    assert all(line.strip() in words and len(line.replace(" ", "")) <= letters + LONGEST_WORD for line in lines)


@pytest.mark.parametrize(
    ("code", "labels"),
    [
        ("zh", "__label__cmn_Hani zho zh-CN ZH zh_TW"),
        ("yue", "yue_Hant zh-yue"),
        ("ar", "arb __label__arb_Arab"),
        ("no", "nob nb no"),
        ("tl", "fil tgl tl"),
        ("sq", "__label__als_Latn"),
        ("gsw", "__label__als"),
    ],
)
def test_spellings_of_a_language_share_a_code(code, labels):
    assert {language_code(label) for label in labels.split()} == {code}


@pytest.mark.parametrize("label", ["chinese", "cn", "jp", "", "中文", "x-mine", "root"])
def test_what_is_no_language_is_refused(label):
    with pytest.raises(ValueError, match="not a language code"):
        language_code(label)


def test_known_languages_are_in_our_codes():
    known = known_languages()
    assert {language for _, language, _ in CASES} <= set(known)
    assert [language_code(code) for code in known] == known


def train(folder, *examples):
    (folder / "examples.txt").write_text("\n".join(examples * 50), encoding="utf-8")
    # With fewer than ten threads, fastText leaves part of a small model uninitialised.
    model = fasttext.train_supervised(str(folder / "examples.txt"), dim=8, epoch=50, lr=1, thread=10, verbose=0)
    model.save_model(str(folder / "model.bin"))
    return folder / "model.bin"


def test_the_model_can_be_replaced(tmp_path):
    model = train(tmp_path, "__label__ina_Latn le sol brilla", "__label__zxx_Latn qwerty", "__label__eng_Latn the sun")
    assert [found["language"] for found in detect("Le sol brilla.", CHINESE, model=model)] == ["ia", "zh"]
    assert "ia" in known_languages(model)
    assert "fr" not in known_languages(model)


def test_a_model_of_something_else_is_refused(tmp_path):
    with pytest.raises(TaojinError, match="not language codes"):
        detect(ENGLISH, model=train(tmp_path, "__label__positive good", "__label__negative poor"))


@pytest.mark.parametrize("size", [None, 0, 40, 200, 1_000_000, -1])
def test_a_missing_or_cut_file_is_refused_in_one_line(tmp_path, size):
    path = tmp_path / "model.ftz"
    if size is not None:
        path.write_bytes(DEFAULT_MODEL.read_bytes()[:size])
    with pytest.raises(TaojinError, match=r"\A.*model\.ftz.*\Z"):
        detect(CHINESE, model=path)


def test_the_kernel_answers_as_the_library_does():
    model, rng = load_model(), random.Random(0)
    words = " ".join(text for text, _, _ in CASES).lower().split()
    words += ["".join(rng.choices("aeiostnrüя金𠀀", k=rng.randint(1, 9))) for _ in range(3000)]
    lines = pa.array(["", " ", *(" ".join(rng.choices(words, k=rng.randint(1, 9))) + " " for _ in range(2000))])
    assert isinstance(model.classifier, Classifier)
    ours, theirs = predictor(model)(lines, 1, 0.3), ask_library(load_with_library(DEFAULT_MODEL), lines, 1, 0.3)
    assert np.column_stack(ours) == pytest.approx(np.column_stack(theirs), abs=1e-4)


def test_parameters_load_without_numba():
    program = "import sys, taojin.stages.params, taojin.text.language.model; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)
