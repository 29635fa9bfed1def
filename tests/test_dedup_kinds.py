"""Everything beyond the default path: SimHash, survivors, earlier runs and floods."""

import random

import numpy as np
import pyarrow as pa
import pytest
from helpers import random_han, rows, texts, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

import taojin
from taojin.analysis.views.dedup import DedupView
from taojin.errors import TaojinError
from taojin.hashing import hash_values
from taojin.stages.dedup import grams, simhash, sketches
from taojin.store.documents import SEGMENTS
from taojin.text.tokens import combine, mix

HASHES = st.sets(st.integers(0, 2**64 - 1), min_size=1, max_size=80)


def clean(source, out=None, **dedup):
    return taojin.clean(source, out, only="dedup", params={"dedup": dedup, "ingest.shard_mb": 0.05}, workers=1)


def twins(run):
    return [row["duplicate_of"] for row in rows(run, "ledger")]


def han(seed, size=300):
    return random_han(random.Random(seed), size)


def as_set(values):
    return np.array(sorted(values), np.uint64), np.array([0, len(values)])


@given(HASHES, HASHES, HASHES)
def test_a_sketch_never_rules_out_a_copy(shared, left, right):
    a, b = shared | left, shared | right
    bound = sketches.at_most(sketches.sketch(*as_set(a))[0], sketches.sketch(*as_set(b))[0], len(a), len(b))
    assert bound >= len(a & b) / len(a | b)


def test_simhash_is_the_majority_of_each_bit():
    values = np.random.default_rng(0).integers(2**63, size=600).astype(np.uint64)
    with np.errstate(over="ignore"):
        mixed = [int(mix.py_func(combine.py_func(value, 1))) for value in values]
    wanted = sum(1 << bit for bit in range(64) if sum(value >> bit & 1 for value in mixed) > 300)
    assert simhash.signatures(*as_set(values), 1).tolist() == [wanted]


@given(st.integers(0, 2**64 - 1), st.sets(st.integers(0, 63), max_size=10))
def test_hashes_within_the_limit_share_a_key(value, bits):
    pair = np.array([value, value ^ sum(1 << bit for bit in bits)], np.uint64)
    keys = simhash.table_keys(pair, *simhash.blocking(len(bits)))
    assert (keys[:, 0] == keys[:, 1]).any()


def test_simhash_finds_a_close_copy():
    assert twins(clean([han(0, 3000), han(1), han(0, 3000) + "山"], near={"method": "simhash"})) == ["2", None, None]


@pytest.mark.parametrize(("fold", "copies"), [("none", 1), ("spacing", 2), ("tokens", 3)])
def test_folding(fold, copies):
    batch = ["红茶，绿茶", "红茶，绿茶", "红茶， 绿\n茶", "紅茶、綠茶"]
    assert twins(clean(batch, exact={"fold": fold}, near={"threshold": None})).count("0") == copies


def test_a_small_edit_does_not_turn_operators_off_everywhere():
    words = " ".join(f"well-known{i}" for i in range(57)) + " fell 2-1/4 to 68-1/4"
    assert twins(clean([words, f"{words} in late trade on Monday"])) == ["1", None]


def test_a_stray_letter_after_a_dash_leaves_its_neighbours_alone():
    text = "Acme <ACM> results, Boston, May 1 - Net rose. " + " ".join(f"word{i}" for i in range(70))
    assert twins(clean([text, text.replace("Net", "N t")])) == ["1", None]


def test_who_stays(tmp_path):
    for name, tail in (("a", "山"), ("b", "山水"), ("c", "")):
        write_jsonl(tmp_path / f"{name}.jsonl", [{"id": name, "text": han(0) + tail}])
    for settings, survivor in (({}, "b"), ({"keep": "first"}, "a"), ({"prefer": ["c.*", "b.*"]}, "c")):
        assert list(texts(clean(tmp_path, **settings))) == [survivor]
    named = {"sources.best.files": "c.jsonl", "dedup.prefer": "best"}
    assert list(texts(taojin.clean(tmp_path, only="dedup", params=named))) == ["c"]
    with pytest.raises(TaojinError, match="neither a named source"):
        clean(tmp_path, prefer="bset")


@pytest.mark.parametrize("threshold", [None, 0.5, 0.8, 1.0])
def test_against_an_earlier_run(tmp_path, threshold):
    old = tmp_path / "bench" / "data"
    clean([han(0), han(1), han(1), "红茶"], old, near={"threshold": threshold})
    before = {path: path.stat().st_mtime_ns for path in old.rglob("*")}
    run = clean([han(2), han(0) + han(3, 30), han(1), "红茶", han(2)], against=str(old.parent))
    assert twins(run) == [None, "0", "1", "3", "0"]
    assert [row["duplicate_run"] for row in rows(run, "ledger")] == [None, *[str(old.parent)] * 3, None]
    assert before == {path: path.stat().st_mtime_ns for path in old.rglob("*")}
    assert "<mark>" in DedupView(run.version("dedup")).narrowly_dropped()._repr_html_()


def test_other_fingerprints_are_refused(tmp_path):
    with pytest.raises(TaojinError, match="no finished run"):
        clean([han(0)], against=str(tmp_path))
    clean([han(0)], tmp_path, near={"gram_tokens": 4})
    with pytest.raises(TaojinError, match="gram_tokens=4, and this run has 5"):
        clean([han(0)], against=str(tmp_path))


@pytest.mark.parametrize(
    ("method", "digest"),
    [("minhash", "e6412bae70b6394f89d638fc26deee23"), ("simhash", "6629b1ddd720215aca0c5e9126e456bb")],
)
def test_stored_keys_change_only_with_the_scheme(method, digest):
    run = clean(["圖書館門前的廣場上 x > 0，Old Books 2024。"], near={"method": method})
    stored = pa.ipc.open_file(run.folder.stage("dedup") / "fingerprints.arrow").read_all()
    assert (stored.schema.metadata[b"scheme"], hash_values(stored[0].to_pylist())) == (b"1", digest)


def test_copies_are_found_in_a_crowd():
    crowd = [han("template", 400) + han(i, 60) for i in range(600)]
    copies = [text[:412] + han(f"copy {i}", 47) for i, text in enumerate(crowd[:50])]  # at Jaccard 0.81
    assert twins(clean(crowd + copies, near={"max_comparisons": 30})) == [None] * 600 + [str(i) for i in range(50)]


def test_blocks_hold_the_same_grams(monkeypatch):
    batch = [[han(i, i * 7 % 90) + " x > 0"] for i in range(40)]
    documents = pa.table({"segments": pa.array(batch, SEGMENTS), "roles": [["text"]] * len(batch)})
    monkeypatch.setattr(grams, "_BLOCK_BYTES", 200)
    blocks = list(grams.gram_blocks(documents, 5))
    assert len(blocks) > 10
    assert np.concatenate([block.hashes for block in blocks]).tolist() == grams.grams_of(documents, 5).hashes.tolist()
