import random

import numpy as np
import pytest
from datasketch import MinHash
from helpers import random_han, rows
from hypothesis import given, settings
from hypothesis import strategies as st

import taojin
from taojin.stages.dedup import minhash


def jaccard(a, b):
    left, right = ({text[i : i + 5] for i in range(len(text) - 4)} for text in (a, b))
    return len(left & right) / len(left | right)


def edited(rng, text, edits):
    chars = list(text)
    for at in rng.sample(range(len(chars)), edits):
        chars[at] = random_han(rng, 1)
    return "".join(chars) + random_han(rng, rng.randrange(3))


def dedup(texts, **near):
    return rows(
        taojin.clean(texts, only="dedup", params={"dedup.near": near, "ingest.shard_mb": 0.01}, workers=1), "ledger"
    )


@given(st.lists(st.integers(0, 2**64 - 1), max_size=50), st.integers(0, 3))
def test_signatures_are_datasketchs(values, seed):
    theirs = MinHash(64, seed, hashfunc=lambda value: value % 2**32, scheme="affine32")
    for value in values:
        theirs.update(value)
    ours = minhash.signatures(np.array(values, np.uint64), np.array([0, len(values)]), minhash.permutations(64, seed))
    assert ours[0].tolist() == theirs.hashvalues.tolist()


def test_a_long_document_is_signed_whole():
    values = np.random.default_rng(0).integers(2**63, size=10_000).astype(np.uint64)
    sign = lambda *offsets: minhash.signatures(values, np.array(offsets), minhash.permutations(64, 1))  # noqa: E731
    assert (sign(0, 10_000)[0] == sign(0, 3000, 6000, 10_000).min(axis=0)).all()


@pytest.mark.parametrize("threshold", [0.5, 0.8, 0.9, 1.0])
def test_bands_find_nearly_every_pair_at_the_threshold(threshold):
    bands, size = minhash.banding(threshold, 128)
    assert 1 - (1 - threshold**size) ** bands > 0.99


@settings(max_examples=8)
@given(st.integers(0, 1000))
def test_selection_matches_comparing_all_pairs(seed):
    rng = random.Random(seed)
    texts = [random_han(rng, 200) for _ in range(5)]
    while len(texts) < 60:  # families of copies, with chains and exact copies in them
        texts.append(rng.choice(texts) if rng.random() < 0.2 else edited(rng, rng.choice(texts), rng.randrange(5)))
    staying = []
    for i in sorted(range(len(texts)), key=lambda i: -len(texts[i])):
        if all(jaccard(texts[i], texts[j]) < 0.8 for j in staying):
            staying.append(i)

    ledger = dedup(texts)
    assert {i for i, row in enumerate(ledger) if row["status"] == "kept"} == set(staying)
    for text, row in zip(texts, ledger, strict=True):
        if row["status"] == "dropped":
            assert int(row["duplicate_of"]) in staying
            assert row["value"] == row["similarity"] == pytest.approx(jaccard(text, texts[int(row["duplicate_of"])]))
            assert row["value"] >= row["limit"]
        else:
            assert row["cluster_size"] == 1 + sum(other["duplicate_of"] == row["id"] for other in ledger)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("解不等式 x>0", "解不等式 x<0"),
        ("y = a + b", "y = a - b"),
        ("计算 a*b 的值", "计算 a/b 的值"),
        ("气温-5度", "气温5度"),
        ("for (i = 0; i < n; i++) s += i;", "for (i = 0; i > n; i--) s -= i;"),
        ("！！！", "？？？"),
        ("一二三", "一二三四"),
    ],
)
def test_different(a, b):
    assert [row["status"] for row in dedup([a, b])] == ["kept", "kept"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("解不等式 x>0", "解不等式：x ＞ 0。"),
        ("A well-known fact, 2023-08-11.", "a well known fact 2023/08/11"),
        ("ACME CORP <ACM> SAYS PROFIT ROSE", "Acme Corp (ACM) says profit rose"),
        ("！！！", "！！！"),
    ],
)
def test_same(a, b):
    assert [row["reason"] for row in dedup([a, b])] == [None, "exact_duplicate"]


def test_near_copies_can_be_left():
    text = random_han(random.Random(0), 200)
    assert [row["reason"] for row in dedup([text, text + "山", text], threshold=None)] == [
        None,
        None,
        "exact_duplicate",
    ]


def test_meeting_the_cap_is_recorded():
    rng = random.Random(0)
    template = random_han(rng, 300)
    ledger = dedup([template + random_han(rng, 60) for _ in range(30)], max_comparisons=2)
    assert all(row["status"] == "kept" for row in ledger)
    assert sum(row["comparisons_capped"] for row in ledger) > 10
