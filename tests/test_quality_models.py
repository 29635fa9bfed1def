import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
import regex
from helpers import articles
from hypothesis import given, settings
from hypothesis import strategies as st

from taojin.errors import TaojinError
from taojin.stages.quality.machine import BREATH, REACH, long_windedness, recurrence
from taojin.stages.quality.outliers import character_diversity
from taojin.stages.quality.stranded import DOUBT, stranded_share
from taojin.text.linear import training as linear
from taojin.text.linear.model import LinearModel, features
from taojin.text.ngram.model import NgramModel
from taojin.text.ngram.symbols import characters, words_and_marks
from taojin.text.ngram.training import DISCOUNT, train

ALPHABET = "abc金"


def plain_chance(texts, min_count, context, symbol):
    counts = Counter(
        text[at + len(context)]
        for text in texts
        for at in range(len(text) - len(context))
        if text.startswith(context, at)
    )
    own = {s: (n - DISCOUNT) / counts.total() for s, n in counts.items() if n >= min_count or not context}
    shorter = plain_chance(texts, min_count, context[1:], symbol) if context else 1 / len(ALPHABET)
    return own.get(symbol, 0) + (1 - sum(own.values())) * shorter


@given(
    st.lists(st.text("ab金", max_size=30), max_size=5),
    st.text(ALPHABET, max_size=12),
    st.integers(1, 4),
    st.integers(1, 3),
)
def test_bits_follow_the_definition(texts, probe, order, min_count):
    bits = train(characters(texts), order, min_count, len(ALPHABET)).bits(characters(["", probe]))
    for found, reach in ((bits.in_context, order - 1), (bits.alone, 0)):
        chances = [plain_chance(texts, min_count, probe[max(at - reach, 0) : at], s) for at, s in enumerate(probe)]
        assert found.tolist() == pytest.approx([0, -sum(map(math.log2, chances))], abs=len(probe) * (reach + 1) / 16)


def test_a_full_table_loses_no_ngram():
    text = "".join(map(chr, np.random.default_rng(0).permutation(np.arange(0x4E00, 0x9000))))
    assert train(characters([text] * 20), order=2).bits_per_symbol(characters([text])) < 0.2


def test_a_model_survives_saving_and_a_damaged_one_is_refused(tmp_path):
    model, probe, path = train(characters(articles()[:5])), characters(articles()[5:7]), tmp_path / "model.npz"
    model.save(path)
    assert NgramModel.load(path).bits_per_symbol(probe) == model.bits_per_symbol(probe)
    with pytest.raises(TaojinError, match="not a whole linear classifier"):
        LinearModel.load(path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(TaojinError, match="not a whole n-gram model"):
        NgramModel.load(path)


def pattern(items):
    """Which items equal which."""
    return [list(items).index(item) for item in items]


@given(st.text("aB金木12 \n.,", max_size=40))
def test_tokens_follow_the_definition(text):
    found = regex.findall(r"[a-z0-9]+|\S", text.lower())
    found = ["0" if token.isdigit() else token for token in found]
    plain = [
        token for at, token in enumerate(found) if not (token in ".," and at > 1 and found[at - 2 : at] == [token] * 2)
    ]
    symbols = words_and_marks(pa.array([text]), 400).values.tolist()
    assert pattern(symbols) == pattern(plain)


@given(st.lists(st.text(), max_size=4))
def test_any_text_is_read_within_bounds_and_apart_from_its_neighbours(texts):
    together = words_and_marks(pa.array(texts, pa.string()), 8).split()
    assert [part.tolist() for part in together] == [words_and_marks(pa.array([t]), 8).values.tolist() for t in texts]


def test_a_long_text_is_sampled_evenly():
    long, short = words_and_marks(pa.array(["".join(c * 999 for c in "金木水火"), "金金木木水水火火"]), 8).split()
    assert long.tolist() == short.tolist()


@settings(max_examples=30)
@given(st.lists(st.integers(0x4E00, 0x4E80).map(chr), min_size=100, max_size=100), st.integers(0, 99))
def test_diversity_is_the_distinct_share_of_whole_blocks(block, short):
    found = character_diversity(pa.array(["".join(block), "".join(block * 9), "".join(block[:short])]))
    assert found[0] == found[1] == len(set(block)) / 100
    assert np.isnan(found[2])


def test_the_folded_model_scores_as_fasttext_does():
    good = [text[:150] for text in articles()[:20] if len(text) > 150]
    texts, labels = characters(good + [text[::-1] for text in good]), np.arange(2 * len(good)) < len(good)
    fitted = linear.fit(texts, labels, seed=0, epochs=60, rate=1.0)
    model = linear.fold(fitted)
    theirs = [{label: p for p, label in fitted.f.predict(line, 2, 0.0, "strict")} for line in linear.lines(texts)]
    expected = [math.log(chances[linear.LABELS[1]] / chances[linear.LABELS[0]]) for chances in theirs]
    assert model.log_odds(texts) == pytest.approx(expected, abs=0.02)
    assert linear.auroc(model.log_odds(texts), labels) == 1
    plain = [model.scale * model.weights[buckets].mean() for buckets in features(texts).split()]
    assert model.log_odds(texts) == pytest.approx(plain)


@given(st.text("金木水火土，。", max_size=150))
def test_habits_follow_their_definitions(text):
    symbols = words_and_marks(pa.array(["金木", text, "水" * 20]), 1000)
    found = symbols.split()[1].tolist()
    recurring = sum(symbol in found[max(at - REACH, 0) : at] for at, symbol in enumerate(found))
    chances = sum(min(at / REACH, 1) for at in range(len(found)))
    assert recurrence(symbols)[1] == pytest.approx(recurring / max(chances, 1))
    late = sum(max(len(clause) - BREATH, 0) for clause in regex.split("[，。]", text))
    assert long_windedness(symbols)[1] == pytest.approx(late / max(len(found), 1))


@given(st.lists(st.sampled_from(["the", "Their", "of", "a", "salt"]), max_size=30))
def test_stranded_determiners_follow_the_definition(words):
    symbols = words_and_marks(pa.array(["the", " ".join(words), "of"]), 100)
    found = stranded_share(symbols, np.array([True, True, False]))
    following = [after for word, after in pairwise(words) if word in ("the", "Their")]
    assert found[1] == sum(word not in ("a", "salt") for word in following) / (len(following) + DOUBT)
    assert found[0] == 0 and np.isnan(found[2])
