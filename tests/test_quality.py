import json
import random

import numpy as np
import pyarrow as pa
import pytest
from helpers import SAMPLE, articles, rows, write_jsonl

import taojin
from taojin.analysis.views.quality import QualityView
from taojin.errors import TaojinError
from taojin.stages.params import load
from taojin.stages.quality import neural, trusted, vote
from taojin.stages.quality.outliers import Peers

CHINESE = [text for text in articles() if len(text) > 150 and text.count("的") > 2]
SPARED = {
    "classical": "盖闻操斤者必审其理，执辔者先察其途。神疲则思涩，气壅则辞枯；砥砺过甚，锋锷反摧。"
    "是以哲匠运心，张弛有节，倦则掩卷而息，兴至而后濡毫。岂必销铄肌骨，矻矻穷年，然后谓之勤哉？",
    "names": "本刊衷心感谢以下审稿人："
    + " ".join(a + b for a in "赵钱孙李周吴郑王" for b in ("启堉", "麒", "沧浦", "忻")),
}
ENGLISH = (
    "The ferry to the island leaves at dawn, and most of the passengers are traders who carry their goods in baskets. "
    "An old man at the rail told my sister that the crossing was rougher in his youth, when the boats were made of "
    "wood and the harbour had no wall. By the time we saw the lighthouse, the sun was high and our coats were dry. "
    "The village is known for its salt, and the people of the coast have traded it with the mainland for centuries."
)
UNSCORED = {
    "short": "很好，下次再来。",
    "empty of tokens": "。",
    "french": "Le petit village se réveille lentement, et les pêcheurs préparent déjà leurs filets sur le quai.",
    "code": "import os\n\ndef size(path):\n    return os.stat(path).st_size\n\nprint(size('a'))\nprint(size('b'))\n",
}


def shuffled(text):
    return "".join(random.Random(0).sample(text, len(text)))


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    named = {f"good {at}": text for at, text in enumerate(CHINESE)} | SPARED | UNSCORED
    named |= {f"shuffled {at}": shuffled(text) for at, text in enumerate(CHINESE[:5])}
    records = [{"id": name, "text": text} for name, text in named.items()]
    return write_jsonl(tmp_path_factory.mktemp("quality") / "input.jsonl", records)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Trusted text, as plain files."""
    folder = tmp_path_factory.mktemp("trusted")
    for at, text in enumerate(CHINESE):
        for half in (0, 1):
            (folder / f"{at}-{half}.txt").write_text(text[half * len(text) // 2 :][: len(text) // 2], encoding="utf-8")
    return str(folder)


def judged(source, out, workers=1, **settings):
    params = {key.replace("__", "."): value for key, value in settings.items()}
    run = taojin.clean(source, out, params=params, only="quality", workers=workers)
    return {row["id"]: row for row in rows(run, "ledger")}


def dropped(ledger):
    return {name for name, row in ledger.items() if row["status"] == "dropped"}


def test_shuffled_text_goes_and_unusual_text_stays(source, tmp_path):
    ledger = judged(source, tmp_path)
    assert dropped(ledger) == {f"shuffled {at}" for at in range(5)}
    gone = ledger["shuffled 0"]
    assert gone["value"] == gone[gone["reason"][4:]] and gone["limit"] is not None
    assert gone["quality_score"] < 0.3 < ledger["good 0"]["quality_score"]
    assert all(ledger[name][score] is None for name in UNSCORED for score in ("quality_score", "machine_score"))
    assert all(ledger[name]["quality_score"] for name in SPARED)
    view = QualityView(taojin.Run(tmp_path).version("quality"))
    assert all(picture.render("svg") for picture in (view.limits(), view.agreement(), view.objectors()))
    assert all(part._repr_html_() for part in (view.models(), view.disagreements(), view.outliers(), view.machine()))


def test_english_goes_when_its_words_are_shuffled(tmp_path):
    words = ENGLISH.split() * 2
    texts = {"good": ENGLISH, "slip": ENGLISH.replace("the rail", "the the rail")}
    texts["shuffled"] = " ".join(random.Random(0).sample(words, len(words)))
    source = write_jsonl(tmp_path / "input.jsonl", [{"id": name, "text": text} for name, text in texts.items()])
    ledger = judged(source, tmp_path / "run")
    assert dropped(ledger) == {"shuffled"} and not ledger["slip"]["quality_votes"]


def test_machine_score_and_outliers_drop_only_on_request(source, tmp_path):
    for key, limit in (("machine.max_machine_score", 0.01), ("outliers.max_length_z", 0.5)):
        ledger = judged(source, tmp_path, **{f"quality.{key}": limit})
        rule = key.split(".")[1]
        beyond = {name for name, row in ledger.items() if (row[rule[4:]] or 0) > limit and name.startswith("good")}
        assert beyond and {ledger[name]["reason"] for name in beyond} == {rule}


@pytest.mark.parametrize(
    ("changes", "settings", "reason"),
    [
        ({"classifier_score": 0.01}, {}, None),
        ({"classifier_score": 0.01}, {"classifier.votes": 2}, "min_classifier_score"),
        ({"classifier_score": 0.01, "relative_perplexity": 0.01}, {}, "min_classifier_score"),
        ({"classifier_score": 0.01, "relative_perplexity": 30.0, "order_gain": 0.4}, {}, None),  # ornate old prose
        ({"stranded_share": 0.2, "order_gain": 0.1}, {}, None),  # one scorer, so one vote
        ({"relative_perplexity": 0.01}, {"vote.needed": 1}, "min_relative_perplexity"),
        ({"relative_perplexity": 99.0, "order_gain": 0.1}, {}, "max_relative_perplexity"),
        ({"relative_perplexity": 99.0, "order_gain": 0.1}, {"vote.needed": None}, None),
        ({"relative_perplexity": 99.0, "order_gain": 0.1, "content_type": "verse"}, {}, None),
        ({"relative_perplexity": 99.0, "order_gain": 0.1, "_tokens": 49}, {}, None),
        ({"classifier_score": 0.01, "order_gain": 0.1}, {"classifier.votes": 0, "order.votes": 2}, "min_order_gain"),
    ],
)
def test_the_vote(changes, settings, reason):
    signals = {"content_type": "prose", "_tokens": 99, "classifier_score": 0.9, "relative_perplexity": 1.0}
    table = pa.Table.from_pylist([signals | {"order_gain": 5.0, "stranded_share": 0.0} | changes])
    assert vote.decide(load({"quality": settings}).quality, table)["reason"].to_pylist() == [reason]


def test_z_scores_follow_the_definition_within_each_kind():
    chars = 2 ** np.random.default_rng(0).integers(5, 15, 65)
    kinds = {"language": ["zh"] * 31 + ["en"] * 31 + ["fr"] * 3, "content_type": ["prose"] * 65}
    table, peers = pa.table(kinds | {"_chars": chars, "character_diversity": np.full(65, 0.5)}), Peers()
    for part in (table[:10], table[10:10], table[10:]):
        peers.add(part)
    found = peers.z_scores(table)
    for kind in (slice(0, 31), slice(31, 62)):
        away = np.log(chars[kind]) - np.median(np.log(chars[kind]))
        assert found["length_z"][kind] == pytest.approx(away / (1.4826 * np.median(abs(away))))
    assert np.isnan(found["length_z"][62:]).all() and not found["diversity_z"][:62].any()


def test_trusted_text_trains_once_and_the_models_can_be_reused(source, library, tmp_path, monkeypatch):
    first, folder = judged(source, tmp_path / "a", quality__trusted=library), tmp_path / "a" / "stages" / "quality"
    assert json.loads((folder / "scores.json").read_text())["perplexity"].keys() == {"zh"}
    assert first["good 0"]["perplexity"] < first["shuffled 0"]["perplexity"]
    assert first == judged(source, tmp_path / "b", 2, quality__trusted=library, ingest__shard_mb=0.01)

    monkeypatch.setattr(trusted, "train", None)
    judged(source, tmp_path / "a", quality__trusted=library, quality__vote__needed=1)
    named = {f"quality.{name}.model": str(folder / f"{name}.npz") for name in ("classifier", "perplexity")}
    assert first == judged(source, tmp_path / "a", **named)
    assert first != judged(source, tmp_path / "a")
    assert not list(folder.glob("*.npz")) and not (folder / "scores.json").exists()


def test_a_fasttext_file_can_be_named(source, tmp_path):
    import fasttext

    (tmp_path / "lines").write_text("__label__hq Le petit village\n__label__lq acheter vite\n" * 200)
    fasttext.train_supervised(str(tmp_path / "lines"), thread=1, lr=1, verbose=0).save_model(str(tmp_path / "own.bin"))
    own = {"model": str(tmp_path / "own.bin"), "languages": "fr"}
    ledger = judged(source, tmp_path / "run", quality__classifier=own | {"good_label": "__label__hq"})
    assert ledger["french"]["quality_score"] > 0.9 and ledger["good 0"]["classifier_score"] is None
    with pytest.raises(TaojinError, match="good_label to one of"):
        judged(source, tmp_path / "run", quality__classifier=own)


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("trusted", "nowhere", "does not exist"),
        ("perplexity.model", "nowhere.npz", "cannot read"),
        ("perplexity.model", str(SAMPLE / "forum.jsonl"), "not a whole n-gram model"),
        ("classifier.model", str(SAMPLE / "forum.jsonl"), "not a whole fastText classifier"),
    ],
)
def test_a_wrong_file_is_a_plain_error(source, tmp_path, key, value, message):
    with pytest.raises(TaojinError, match=message):
        judged(source, tmp_path, **{f"quality.{key}": value})


def test_too_little_trusted_text_is_a_plain_error(source, library, tmp_path):
    with pytest.raises(TaojinError, match="needs 30 different passages"):
        judged(source, tmp_path, quality__trusted=f"{library}/0-0.txt")


def test_neural_perplexity_is_cached_by_content(source, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(neural, "LIBRARIES", ())
    monkeypatch.setattr(neural.NeuralScorer, "_perplexity", lambda _, text: asked.append(text) or float(len(text)))
    ledger = judged(source, tmp_path, quality__neural={"model": "any", "max_neural_perplexity": 200})
    assert {row["reason"] for name, row in ledger.items() if name[:4] == "good"} >= {"max_neural_perplexity"}
    assert ledger["short"]["neural_perplexity"] is None
    asked.clear()
    judged([CHINESE[1], CHINESE[0] + "完。"], tmp_path, quality__neural={"model": "any"})
    assert asked == [CHINESE[0] + "完。"]
