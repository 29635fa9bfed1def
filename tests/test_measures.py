import math
import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from helpers import ROOT, articles, random_han
from hypothesis import given, settings
from hypothesis import strategies as st

import taojin
from taojin.analysis.measures import results, statistics
from taojin.analysis.measures.definitions import DEFINITIONS
from taojin.analysis.measures.results import measures
from taojin.analysis.measures.words import Vocabulary
from taojin.analysis.metrics import metrics
from taojin.analysis.report import write_report
from taojin.stages.export.params import ReportParams
from taojin.stages.params import read_file
from taojin.text.ngram.symbols import Symbols

RNG = random.Random(0)
UNRELATED = [random_han(RNG, 100) for _ in range(400)]


def cleaned(texts, only="normalize,dedup,report", **params):
    return taojin.clean(list(texts), only=only, params=params, workers=1)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 3), max_size=9), max_size=5), st.integers(1, 4))
def test_distinct_and_entropy_are_as_defined(texts, size):
    tokens = Symbols.of(np.array(text, np.uint32) for text in texts)
    grams = [tuple(text[i : i + size]) for text in texts for i in range(len(text) - size + 1)]
    assert statistics.distinct(tokens, size) == (pytest.approx(len(set(grams)) / len(grams)) if grams else None)
    shares = [count / len(tokens.values) for count in Counter(tokens.values.tolist()).values()]
    assert statistics.entropy(tokens) == (pytest.approx(-sum(p * math.log2(p) for p in shares)) if shares else None)


def test_noise_is_dirt_and_not_prose():
    dirt = ["山<br/>水", "山&nbsp;水", "山\u200b水", "锟斤拷", "cafÃ©", r"\u5c71", "山\ufffd", "<b>山</b>"]
    prose = ["电话<PHONE>。", "a < b & c > d; R&D", "café à São Paulo", "第一行\n\t第二行"]
    assert (statistics.noise_rate(pa.array(dirt)), statistics.noise_rate(pa.array(prose))) == (1, 0)


def test_cleaning_shows_in_the_metrics_and_the_report():
    run = cleaned([*articles(), *(f"<p>{articles()[0]}</p>" for _ in range(40))], "normalize,language,dedup,report")
    before, after = (metrics(run)[side] for side in ("before", "after"))
    assert set(before) == set(after) == {*DEFINITIONS, "languages"} - {"topic_coherence", "topic_coherence_spread"}
    for name in ("duplicate_rate", "exact_copy_rate", "repeated_text_rate", "noise_rate"):
        assert before[name] > after[name] + 0.2, name
    assert after["distinct_2"] > before["distinct_2"]
    page = run.folder.report.read_text(encoding="utf-8")
    assert f"<td>{before['noise_rate']:.1%}</td>" in page
    assert "set report.topics to true" in page


def test_size_does_not_pass_for_diversity():
    found = measures(cleaned([*UNRELATED[:40], *(f"<script>{text}</script>" for text in UNRELATED[40:])]))
    assert found.tokens == 40 * 100
    assert found.before.values["distinct_2"] == pytest.approx(found.after.values["distinct_2"], abs=0.04)


def test_a_run_is_measured_once_and_again_when_its_settings_change(monkeypatch):
    run = cleaned(UNRELATED, **{"report.sample_tokens": 5000})
    with monkeypatch.context() as patched:
        patched.delattr(results, "_measure")
        first = measures(run)
        assert metrics(run)["sample_tokens"] == 5000
    assert measures(run, ReportParams(sample_tokens=5000, seed=1)).before != first.before
    next(run.folder.scratch.glob("measures/*")).write_text("{")
    assert measures(run, ReportParams(sample_tokens=5000)) == first


def test_few_shards_are_read_and_one_of_them_keeps_something():
    found = measures(cleaned(UNRELATED[:1] * 100, **{"ingest.shard_mb": 0.003}))
    assert found.shards_read == 4 < found.shards
    assert found.after.values["median_chars"] == 100


@pytest.mark.parametrize("texts", [[""], ["<br>"], ["金"], ["！"] * 30, ["same old words"] * 30])
def test_empty_and_tiny_corpora_are_reported(texts, tmp_path):
    run = cleaned(texts, "normalize,dedup")
    write_report(run, ReportParams(topics=True), run.folder.report, tmp_path)
    assert "too little text" in run.folder.report.read_text(encoding="utf-8")
    assert "perplexity" not in metrics(run)["after"]
    for plot in read_file(ROOT / "dvc.yaml")["plots"]:
        ((name, drawn),) = plot.items()
        header, *rows = (tmp_path / f"{name}.csv").read_text().splitlines()
        assert rows
        assert {drawn["x"], *np.ravel(drawn["y"][f"reports/plots/{name}.csv"])} == set(header.split(","))


def test_chinese_words_are_learnt():
    rng, known = (
        random.Random(0),
        [chr(0x5C00 + 3 * i) + chr(0x6C00 + i) + chr(0x7C00 + i) * (i % 2) for i in range(30)],
    )
    texts = [rng.choices(known, k=20) for _ in range(30)]
    written = [*map("".join, texts), "Gold <PHONE> 12 in a PAN"]
    found = list(map(Vocabulary(written).words, written))
    assert found == [*texts, ["gold", "pan"]]


def test_variants_of_one_input_agree_on_what_it_was():
    texts = [text[start : start + 150] for text in articles() for start in (0, 150)]
    settings = {"report.topics": True, "report.sample_tokens": 2000}
    loose, strict = (
        measures(cleaned(texts, "rules,report", **settings, **{"rules.prose.min_chars": least})) for least in (0, 150)
    )
    assert loose.after != strict.after
    assert loose.before == strict.before
    assert loose.before.topics


def test_topics_are_coherent_only_where_there_are_some_and_hold_no_personal_data():
    themes = [[f"{theme}{letter}" for letter in "abcdefghijkl"] for theme in ("ore", "river", "tree", "moon", "bird")]

    def measured(vocabularies):
        rng = random.Random(0)
        texts = [rng.choices(vocabularies[i % len(vocabularies)], k=15) for i in range(100)]
        texts = [" ".join(text) + " liwei@example.com" * 9 * (i % 5 == 0) for i, text in enumerate(texts)]
        return measures(cleaned(texts, "report", **{"report.topics": True, "report.topic_count": 5}))

    themed, mixed = measured(themes), measured([[word for theme in themes for word in theme]])
    assert themed.after.values["topic_coherence"] > mixed.after.values["topic_coherence"] + 0.3
    assert themed.before == themed.after
    assert "liwei" not in themed.model_dump_json()
