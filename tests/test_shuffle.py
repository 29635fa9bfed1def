from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from helpers import reprints, rows, stored, write_jsonl
from hypothesis import given, settings
from hypothesis import strategies as st

import taojin
from taojin.engine import spill
from taojin.engine.pool import Pool
from taojin.stages import shuffle as module
from taojin.stages.dedup import corpus
from taojin.stages.job import Job
from taojin.stages.shuffle import repeated, shuffle
from taojin.store.folder import RunFolder

# Few values, so that they repeat; and some that differ only in their lowest bits.
KEYS = st.lists(st.sampled_from([0, 1, 2, 2**63, 2**63 + 1, 2**64 - 1]) | st.integers(0, 2**64 - 1), max_size=40)


@given(KEYS)
def test_repeated_matches_its_definition(keys):
    counts = Counter(keys)
    found, sizes = repeated(np.array(keys, np.uint64))
    assert found.tolist() == sorted((row for row, key in enumerate(keys) if counts[key] > 1), key=keys.__getitem__)
    assert sizes.tolist() == [counts[key] for key in sorted(counts) if counts[key] > 1]


def table(source):
    start, keys = source
    return pa.table({"key": pa.array(keys, pa.uint64()), "row": start + np.arange(len(keys))})


@settings(max_examples=40)
@given(st.lists(KEYS, max_size=5), st.sampled_from([0.0001, 0.001, 1]), st.sampled_from([2, 8]))
def test_a_shuffle_gives_every_row_once_in_ascending_ranges(tmp_path_factory, shards, memory_mb, bits):
    job = Job(RunFolder(tmp_path_factory.mktemp("run")), Pool(1), memory_mb)
    sources = [((100 * number, keys), 16 * len(keys)) for number, keys in enumerate(shards)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "_MOST_BITS_A_ROUND", bits)
        ranges = list(shuffle(job, "", sources, sum(size for _, size in sources), table, pa.Table.to_pylist))
    expected = sorted((key, 100 * number + at) for number, keys in enumerate(shards) for at, key in enumerate(keys))
    assert [pair for some in ranges for pair in sorted((row["key"], row["row"]) for row in some)] == expected
    assert all([row["row"] for row in some] == sorted(row["row"] for row in some) for some in ranges)
    assert not list(job.folder.root.rglob("*.arrow"))


def test_no_range_is_much_over_its_share_of_the_budget(tmp_path):
    keys = np.random.default_rng(0).integers(0, 2**64, (50, 2000), np.uint64)
    sources = [((0, some), 16 * len(some)) for some in keys]
    sizes = list(shuffle(Job(RunFolder(tmp_path), Pool(1), 0.2), "", sources, 16 * keys.size, table, len))
    assert sum(sizes) == keys.size
    assert 16 * max(sizes) < 0.2e6 / 3


@pytest.mark.parametrize(
    "variant",
    [
        {"dedup.near.max_comparisons": 5, "dedup.passages.enabled": True, "dedup.passages.min_tokens": 30},
        {"dedup.near.method": "simhash", "dedup.keep": "first", "dedup.prefer": "b.jsonl"},
    ],
)
def test_the_memory_budget_changes_no_byte(tmp_path, monkeypatch, variant):
    records = reprints(300)
    write_jsonl(tmp_path / "a.jsonl", records[:200])
    write_jsonl(tmp_path / "b.jsonl", records[200:])
    params = variant | {"ingest.shard_mb": 0.1}
    roomy = taojin.clean(tmp_path, params=params, only="lines,dedup", workers=1)
    ledger = rows(roomy, "ledger")
    assert {"exact_duplicate", "near_duplicate"} <= {row["reason"] for row in ledger}
    assert any("#" in row["id"] for row in ledger)
    assert any(row["removed_lines_recurring"] for row in ledger)
    monkeypatch.setattr(spill, "_BLOCK_ITEMS", 37)
    tight = taojin.clean(tmp_path, params=params | {"execution.memory_mb": 0.02}, only="lines,dedup", workers=2)
    assert stored(tight) == stored(roomy)


def test_more_documents_than_dedup_can_number_are_refused(monkeypatch):
    monkeypatch.setattr(corpus, "MOST_DOCUMENTS", 2)
    with pytest.raises(taojin.TaojinError, match="in batches"):
        taojin.clean(["甲", "乙", "丙"], only="dedup")
