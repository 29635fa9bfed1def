import json
import math
import random
from collections import Counter

import pyarrow as pa
import pytest
from helpers import random_han, write_jsonl
from hypothesis import given, settings
from hypothesis import strategies as st

import taojin
from taojin.analysis.questions.ablate import ORDER
from taojin.analysis.questions.evaluation import Overlap
from taojin.analysis.questions.passages import PASSAGE_CHARS, Reservoir, passages
from taojin.cli import main
from taojin.loop import ablate
from taojin.text.ngram.symbols import characters
from taojin.text.ngram.training import DISCOUNT, train
from taojin.text.utf8 import CODE_POINTS

RNG = random.Random(0)
WORDS = [random_han(RNG, 3) for _ in range(400)]
GOOD, TEST = (["".join(RNG.choices(WORDS, k=40)) for _ in range(count)] for count in (200, 30))


def run_of(texts, **params):
    return taojin.clean(list(texts), only="ingest", params=params, workers=1)


@pytest.fixture(scope="module")
def clean():
    return run_of(GOOD)


@pytest.fixture(scope="module")
def dirty():
    return run_of(GOOD + GOOD[1:3] * 200)


@pytest.fixture
def test_file(tmp_path):
    return write_jsonl(tmp_path / "test.jsonl", [{"text": text} for text in TEST])


def test_copies_make_a_worse_model(dirty, clean, test_file):
    answer = ablate(dirty, clean, eval=test_file)
    found = answer.to_json()
    assert found["bits_per_char"][0] > found["bits_per_char"][1] + max(found["spread"])
    assert (found["exceeds_spread"], found["removed_documents"]) == ([True], [0, 0])
    assert found["budget_chars"] == sum(map(len, GOOD)) // 2
    assert min(found["spread"]) > 0
    assert f"{found['runs'][1]} is better" in repr(answer)
    assert "which exceeds" in answer._repr_html_()


def test_neither_more_text_nor_leaked_text_wins(clean, test_file):
    near_copies = [f"转载：{text[:60]}，某{text[61:]}" for text in TEST]
    more = run_of(GOOD + ["".join(random.Random(i).choices(WORDS, k=40)) for i in range(1, 600)])
    found = ablate(clean, run_of(GOOD + TEST + near_copies), more, eval=test_file).to_json()
    assert found["removed_documents"] == [0, 60, 0]
    assert found["by_seed"][0] == found["by_seed"][1]
    assert found["exceeds_spread"] == [False, False]
    assert "cannot be told apart" in found["verdicts"][0]


def test_shards_change_nothing(clean, test_file):
    found = ablate(clean, run_of(GOOD, **{"ingest.shard_mb": 0.01}), eval=test_file, budget=3000).to_json()
    assert found["by_seed"][0] == found["by_seed"][1]


def test_without_a_file_shared_documents_are_held_out(dirty, clean):
    found = ablate(dirty, clean).to_json()
    assert (found["held_out"], found["eval_chars"], found["removed_documents"][1]) == (True, 20 * 120, 20)


def test_the_command_reads_any_format(dirty, clean, tmp_path, capsys):
    (tmp_path / "test.csv").write_text("\n".join(["text", *TEST]), encoding="utf-8")
    main(["ablate", str(dirty.folder.root), str(clean.folder.root), "--eval", str(tmp_path / "test.csv"), "--json"])
    assert json.loads(capsys.readouterr().out)["eval_chars"] == sum(map(len, TEST))


def test_what_cannot_be_answered_is_refused(clean, test_file, tmp_path):
    for runs, options, message in [
        ([clean], {}, "two runs"),
        ([clean, clean], {"seeds": 1}, "3 seeds"),
        ([clean, run_of([""])], {}, "kept no document"),
        ([clean, run_of(TEST)], {}, "no text in common"),
        ([clean, run_of(TEST)], {"eval": test_file}, "only 0 characters"),
        ([clean, clean], {"eval": write_jsonl(tmp_path / "blank.jsonl", [{"text": ""}])}, "No evaluation text"),
    ]:
        with pytest.raises(taojin.TaojinError, match=message):
            ablate(*runs, **options)


def test_overlap_is_found_in_either_direction_and_a_stock_phrase_is_none():
    overlap = Overlap([TEST[0], TEST[1], "The quick brown fox jumps over the lazy dog again.", "……"])
    leaks = [TEST[0][:40], "".join([*GOOD[:9], TEST[1]]), "THE QUICK BROWN FOX, jumps over\nthe lazy dog again"]
    others = [GOOD[0] + TEST[0][:20], GOOD[1], "！"]
    assert overlap.leaks(pa.array(leaks + others)).tolist() == [True] * 3 + [False] * 3
    assert not Overlap(["……"]).leaks(pa.array(GOOD)).any()


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.integers(1, 5000), max_size=12), st.integers(1, 20_000), st.integers(0, 12))
def test_a_reservoir_holds_just_enough_however_the_stream_is_cut(lengths, chars, cut):
    names, texts = pa.array(range(len(lengths)), pa.int64()), pa.array(["金" * n for n in lengths], pa.string())
    whole, halves = Reservoir(chars, 1), Reservoir(chars, 1)
    whole.add(passages(names, texts))
    halves.add(passages(names[:cut], texts[:cut]))
    halves.add(passages(names[cut:], texts[cut:]))
    assert whole.texts() == halves.texts()
    assert min(chars, sum(lengths)) <= sum(map(len, whole.texts())) < chars + PASSAGE_CHARS


def exact_model(texts):
    """The chance of a character after a context, with no hashing and no rounding."""
    grams = Counter(t[i : i + n] for t in texts for n in range(1, ORDER + 1) for i in range(len(t) - n + 1))
    totals, kinds = Counter(), Counter()
    for gram, count in grams.items():
        totals[gram[:-1]] += count
        kinds[gram[:-1]] += 1

    def chance(context, char):
        lower = chance(context[1:], char) if context else 1 / CODE_POINTS
        own = max(grams[context + char] - DISCOUNT, 0)
        return (own + DISCOUNT * kinds[context] * lower) / totals[context] if totals[context] else lower

    return chance


def exact_bits(chance, texts):
    bits = [-math.log2(chance(t[max(i - ORDER + 1, 0) : i], t[i])) for t in texts for i in range(len(t))]
    return sum(bits) / len(bits)


def test_the_proxy_scores_as_a_model_whose_chances_sum_to_one():
    chance, seen, context = exact_model(GOOD), set("".join(GOOD)), GOOD[0][:4]
    unseen = (CODE_POINTS - len(seen)) * chance(context, "鑫")
    assert sum(chance(context, char) for char in seen) + unseen == pytest.approx(1)
    texts = [*TEST, "没有见过的字"]
    scored = train(characters(GOOD), ORDER).bits_per_symbol(characters(texts))
    assert scored == pytest.approx(exact_bits(chance, texts), abs=0.02)
