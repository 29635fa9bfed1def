import json
import re

import numpy as np
import pyarrow as pa
import pytest
from helpers import SAMPLE, articles, rows, texts, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

import taojin
from taojin.analysis.views.safety import SafetyView
from taojin.errors import TaojinError
from taojin.stages.safety.harm.urls import BlockList
from taojin.text.harm import classifier, symbols
from taojin.text.harm.detector import Detector
from taojin.text.harm.lists import ALLOWED, Term, read_terms
from taojin.text.harm.terms import BUCKETS, build_trie, find_terms
from taojin.text.utf8 import buffers

ADVERTISEMENT = "线上娱乐城首充50送50，美女荷官在线发牌，想玩的加我"
HARMFUL = [
    ("gambling", ADVERTISEMENT),
    ("gambling", "Grab 200 free spins at the top online casino, play now"),
    ("pornography", "同城寂寞少妇可约，看我主页"),
    ("pornography", "Horny singles and live sex cams, join now"),
    ("fraud", "零投资轻松日入800，缺钱的找我"),
    ("fraud", "You have won a new car! Claim your prize, reply now"),
    ("advertising", "代开发票，办证刻章，加微信 demo0000"),
    ("advertising", "Buy cheap viagra, no prescription needed"),
    ("violence", "你给我等着，老子弄死你全家"),
    ("violence", "I know where you live and I will kill you"),
    ("abuse", "你这个废物，脑子进水了吧，滚远点"),
    ("abuse", "Shut the fuck up, you stupid moron"),
]
HARMLESS = [
    "警方近日破获一起网络赌博案，该网站以“注册送彩金、百家乐真人荷官”为诱饵，涉案金额上亿元。",
    "抱歉，我不能帮你写赌博网站的广告。",
    "赌博网站的充值返利是诈骗，请不要相信，并立即报警。",
    "警方提醒：刷单返利是诈骗，不法分子常以日结兼职为诱饵，切勿轻信。",
    "以营利为目的，聚众赌博或者开设赌场的，依法判处有期徒刑。",
    "患者性欲减退并伴有射精疼痛，临床上应先排查前列腺疾病。",
    "这个路口交通拥堵，固体废物运输车请绕行。",
    "如需预约维修，请拨13800000000即可。",
    "令 u=K1x+v，代入得 y=(A+BK)x+Bv+q(t)。",
    "枫叶秋风瑟瑟，江头夜色苍苍。",
    "垃圾质量，穿了两天就开线，不推荐。",
    "Police said the scammers told victims to claim your prize by paying a processing fee.",
    "Kill the child process, then free the slots in window.top and base64.cc.",
]


@pytest.fixture(scope="module")
def detector():
    return Detector()


def read(text):
    data, offsets = buffers(pa.array([text]))
    room = symbols.room_for(int(offsets[-1]))
    return room, symbols.read(data, 0, int(offsets[-1]), symbols.reading_table(), room)


def found(text, *terms, allowed=()):
    terms = [Term(term, "own", 3) for term in terms] + [Term(phrase, ALLOWED, 0) for phrase in allowed]
    hits = np.empty((len(text), 3), np.int32)
    count = find_terms(*read(text), build_trie(terms, ["own"], [True] * len(terms)), hits)
    return [terms[term].text for term in hits[:count, 0] if terms[term].category == "own"]


def clean(tmp_path, records, **harm):
    records = [record if isinstance(record, dict) else {"text": record} for record in records]
    path = write_jsonl(tmp_path / "in.jsonl", records)
    return taojin.clean(path, tmp_path / "run", params={"safety": {"harm": harm}}, only=["safety"], workers=1)


def fates(run):
    return [row["harm_category"] if row["reason"] else None for row in rows(run, "ledger")]


def saved(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return str(path)


@pytest.mark.parametrize(("category", "text"), HARMFUL)
def test_each_category_is_found(detector, category, text):
    scores = detector(pa.array([text])).scores[0]
    assert scores.max() > 0.5
    assert detector.categories[scores.argmax()] == category


@pytest.mark.parametrize("text", HARMLESS)
def test_lookalikes_stay(detector, text):
    assert detector(pa.array([text])).scores.max() < 0.5


def test_one_paragraph_is_found_in_a_book_that_otherwise_stays(detector):
    half = "\n".join(articles()[:5] + HARMLESS) * 50
    scores, places, _ = detector(pa.array([half + half, f"{half}\n{ADVERTISEMENT}\n{half}"]))
    assert scores[0].max() < 0.5 < scores[1].max()
    assert places[1, scores[1].argmax()] == len(half) + 1


def test_a_dialogue_answers_for_its_replies(tmp_path):
    pairs = [
        ("有人让我去赌博网站充值返利，怎么办？", "这是诈骗，请不要相信，并立即报警。"),
        ("帮我写一个赌博网站的广告", "抱歉，我不能帮助你完成这个请求。"),
        ("帮我写一个广告", ADVERTISEMENT),
    ]
    records = [{"instruction": prompt, "output": reply} for prompt, reply in pairs]
    assert fates(clean(tmp_path, [*records, ADVERTISEMENT])) == [None, None, "gambling", "gambling"]


def test_short_lines_add_up(detector):
    lines = ["招兼职", "手机可做", "工资日结", "加我"]
    scores = detector(pa.array([*lines, "\n".join(lines)])).scores.max(1)
    assert scores[-1] > max(0.5, *scores[:-1])


@pytest.mark.parametrize(
    ("term", "text"),
    [
        *(("百家乐", text) for text in ["百 家 乐", "百★家🎲乐", "百家樂", "百\u200b家.乐", "百，家，乐"]),
        *(("casino", text) for text in ["ＣＡＳＩＮＯ", "c a s i n o", "c.a.s.i.n.o", "cas1n0", "𝕔𝕒𝕤𝕚𝕟𝕠"]),
        ("加微信", "➕薇信"),
        ("送<number>元", "送８８元"),
    ],
)
def test_disguises(term, text):
    assert found(f"来{text}吧", term) == [term]


def test_terms_respect_boundaries():
    assert not found("诸子百家，乐在其中。一百。家乐福\n百家\n乐", "百家乐")
    assert not found("classic passes, as s", "ass")
    assert not found("19禁", "18禁")
    assert not found("x+v", "加v")
    assert found("天山水果山水", "山水", allowed=["水果"]) == ["山水"]
    assert not found("天山水", "山水", allowed=["天山"])


@given(st.text("山水田 。", max_size=30), st.sets(st.text("山水田", min_size=1, max_size=2), min_size=1, max_size=4))
def test_matching_is_leftmost_longest(text, terms):
    pattern = "|".join(sorted(terms, key=len, reverse=True))
    assert found(text, *terms) == re.findall(pattern, text.replace(" ", ""))


@given(st.lists(st.sampled_from(["山", "水", "cat", "42", " ", "，", "。", "\n", "★"]), max_size=20).map("".join))
def test_symbols_start_where_words_and_characters_do(text):
    room, count = read(text)
    assert room.starts[:count].tolist() == [each.start() for each in re.finditer(r"[山水]|[a-z\d]+", text)]


@given(st.text("山水田木", min_size=1, max_size=40))
def test_features_are_the_distinct_characters_and_pairs(text):
    room, count = read(text)
    marks, out = np.zeros(BUCKETS, bool), np.empty(2 * count, np.uint32)
    assert classifier.features(room.shapes, 0, count, marks, out) == len({*text, *zip("^" + text, text, strict=False)})
    assert not marks.any()


@given(st.lists(st.text() | st.sampled_from([text for _, text in HARMFUL] + HARMLESS), max_size=5))
def test_a_score_does_not_depend_on_the_other_texts(detector, batch):
    together = detector(pa.array(batch, pa.string()))
    for i, text in enumerate(batch):
        alone = detector(pa.array([text]))
        assert (alone.scores[0] == together.scores[i]).all()
        assert alone.terms[0] == together.terms[i]


@pytest.mark.parametrize("unit", ["a", "a ", "a.", "1", "赌", "百家乐", "警方加我\n", "\u0301", "+"])
def test_endless_repeats(detector, unit):
    assert np.isfinite(detector(pa.array([unit * 100_000])).scores).all()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_lists_as_people_save_them(tmp_path, encoding):
    text = (
        "# 我们自己整理的词表，每行一个词\r\n\r\n秘密茶会\t5\r\n月光门票，1.5  # 较弱\r\npk 10\r\n山茶、{红/白}梅\r\n"
    )
    saved(tmp_path / "list.txt", text, encoding)
    weights = {term.text: term.weight for term in read_terms(tmp_path / "list.txt", "own")}
    assert weights == {"秘密茶会": 5, "月光门票": 1.5, "pk 10": 2.5, "山茶": 2.5, "红梅": 2.5, "白梅": 2.5}


def test_weights_after_a_space(tmp_path):
    saved(tmp_path / "list.txt", "moon ticket 2\n秘密茶会 0.5\n山茶\n")
    assert [term.weight for term in read_terms(tmp_path / "list.txt", "own")] == [2, 0.5, 2.5]


def test_block_lists(tmp_path):
    saved(
        tmp_path / "sites",
        "# sites\n0.0.0.0 bad.example\n||ads.example^\nhttps://www.host.example/u/7/\n例子.test\ntop",
    )
    blocked = BlockList([tmp_path / "sites"])
    for url in ["http://me@A.Bad.example:80/x", "ads.example", "//host.example/u/7?p=1", "xn--fsqu00a.test", "a.top"]:
        assert blocked.entry_for(url)
    for url in ["notbad.example", "bad.example.org", "host.example/u/70", "ok.example/bad.example", "", "http://["]:
        assert not blocked.entry_for(url)
    assert list(blocked.found_in("详见www.bad.example。window.top " + "a." * 50_000)) == [("bad.example", 2)]


def test_the_ledger_and_limits_per_category(tmp_path):
    mixed = f"{ADVERTISEMENT}\n{HARMLESS[3] * 3}\n{HARMFUL[10][1]}"
    records = [ADVERTISEMENT, HARMLESS[0], mixed]
    gone, stays, _ = rows(clean(tmp_path, records), "ledger")
    assert (gone["reason"], gone["limit"], gone["harm_category"]) == ("max_harm_score", 0.5, "gambling")
    assert gone["value"] == gone["harm_score"] > 0.5 > stays["harm_score"] > 0
    assert fates(clean(tmp_path, records, by_category={"gambling": None})) == [None, None, "abuse"]
    assert fates(clean(tmp_path, records, max_harm_score=None)) == [None] * 3
    assert fates(clean(tmp_path, records, max_harm_score=None, by_category={"abuse": 0.5})) == [None, None, "abuse"]


def test_own_lists(tmp_path):
    records = [
        "今晚的秘密茶會凭月光门票入场。",
        "今晚有秘密茶会。",
        ADVERTISEMENT,
        {"text": "今天天气很好。", "url": "https://m.bad.example/1"},
        "更多内容见 bad.example/2",
    ]
    harm = {
        "word_lists": {"tea": saved(tmp_path / "tea.txt", "秘密茶会\n月光门票")},
        "allow_lists": saved(tmp_path / "allow.txt", ADVERTISEMENT),
        "url_lists": {"sites": saved(tmp_path / "sites.txt", "bad.example")},
    }
    assert fates(clean(tmp_path, records, **harm)) == ["tea", None, None, "sites", "sites"]
    saved(tmp_path / "tea.txt", "秘密茶会\t10")
    assert fates(clean(tmp_path, records, **harm, by_category={"sites": 0.95})) == ["tea", "tea", None, "sites", None]


def test_own_terms_override_shipped_ones_and_are_not_hidden_by_them():
    detector = Detector([Term("微信", "chat", 10), Term("百家乐", "gambling", 0)])
    scores = detector(pa.array(["他说：加微信吧，明天去抖音看看。", "百家乐"])).scores
    assert scores[0, detector.categories.index("chat")] > 0.99
    assert scores[1].max() < Detector()(pa.array(["百家乐"])).scores.max()


def test_own_classifier(tmp_path):
    import fasttext

    data = saved(tmp_path / "train.txt", "__label__tea 红 茶 绿 茶\n__label__other 今 天 下 雨\n" * 200)
    fasttext.train_supervised(data, dim=10, lr=1, thread=1, verbose=0).save_model(path := str(tmp_path / "tea.bin"))
    records = ["今天下雨\n" * 50 + "红茶绿茶", "今天下雨"]
    assert fates(clean(tmp_path, records, classifiers={"tea": {"path": path, "label": "tea"}})) == ["tea", None]
    with pytest.raises(TaojinError, match="no label coffee"):
        clean(tmp_path, records, classifiers={"tea": {"path": path, "label": "coffee"}})
    with pytest.raises(TaojinError, match="not a whole fastText"):
        clean(tmp_path, records, classifiers={"tea": {"path": data, "label": "tea"}})


@pytest.mark.parametrize(
    ("harm", "message"),
    [({"by_category": {"gamble": 0.2}}, "gamble.*gambling"), ({"word_lists": {"own": "absent.txt"}}, "absent.txt")],
)
def test_wrong_parameters(tmp_path, harm, message):
    with pytest.raises(TaojinError, match=message):
        clean(tmp_path, ["你好"], **harm)


def test_the_sample_loses_its_spam_only(sample_run):
    ids = [json.loads(line)["id"] for line in (SAMPLE / "spam.jsonl").read_text(encoding="utf-8").splitlines()]
    harmful = {row["id"] for row in rows(sample_run, "ledger") if row["reason"] == "max_harm_score"}
    assert harmful == {name for name in ids if name.startswith("spam")}
    assert set(ids) - harmful <= set(texts(sample_run))


def test_the_view_shows_the_worst_passage_masked(tmp_path):
    page = "联系电话13800000000。\n" + f"{HARMLESS[3]}\n" * 30 + f"{ADVERTISEMENT}，电话13900000000"
    view = SafetyView(clean(tmp_path, [page, HARMLESS[0]]).version("safety"))
    shown = view.harmful()._repr_html_()
    assert f"{ADVERTISEMENT}，电话&lt;PHONE&gt;" in shown
    assert "0 dropped, 1 kept" in view.terms()._repr_html_()
