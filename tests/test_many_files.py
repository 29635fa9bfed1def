"""What is read again when the input changes, and how many workers read it."""

import os
import random

import pytest
from helpers import random_han, stored, texts, write_jsonl

import taojin
from taojin.engine import machine
from taojin.stages.ingest import bundles
from taojin.store import checksums


@pytest.fixture
def opened(monkeypatch):
    names, read_file = [], bundles.read_file
    monkeypatch.setattr(bundles, "read_file", lambda name, *rest: names.append(name) or read_file(name, *rest))
    return names


def test_a_new_file_is_read_with_only_its_bundle(tmp_path, opened):
    source, options = tmp_path / "in", {"params": {"ingest.shard_mb": 0.002}, "only": "normalize"}
    write_jsonl(source / "large.jsonl", [{"text": f"第{number}条"} for number in range(500)])
    for number in range(300):
        (source / f"{number:03}.txt").write_text(f"第{number}篇短文，只有这么一句话。")
    taojin.clean(source, tmp_path / "run", workers=1, **options)
    assert len(opened) == 301
    opened.clear()
    (source / "150b.txt").write_text("新来的一篇。")
    run = taojin.clean(source, tmp_path / "run", workers=1, **options)
    assert "150b.txt" in opened
    assert len(opened) < 60
    assert "large.jsonl" not in opened
    assert run.cost(run.manifest.steps[1]).shards_reused >= len(run.version("ingest").manifest.shards) - 2
    assert stored(run) == stored(taojin.clean(source, workers=2, **options))


def test_a_remembered_checksum_never_hides_a_change(tmp_path, monkeypatch):
    monkeypatch.setattr(checksums, "_WORTH_REMEMBERING_BYTES", 0)
    monkeypatch.setattr(checksums, "_SETTLED_SECONDS", -1)
    monkeypatch.setattr(checksums, "user_cache", lambda: tmp_path / "cache")
    hashed, hash_file = [], checksums.hash_file
    monkeypatch.setattr(checksums, "hash_file", lambda path: hashed.append(path) or hash_file(path))
    path = tmp_path / "a.txt"
    for text in ("甲", "乙"):
        path.write_text(text)
        os.utime(path, ns=(0, 0))  # as `cp -p` and rsync leave a file of the same size
        for _ in range(2):
            assert list(texts(taojin.clean(path, tmp_path / "run", only="")).values()) == [text]
    assert hashed == [path, path]


@pytest.mark.parametrize(("cores", "limit", "workers"), [(8, "max", 8), (8, "2000000000", 3), (2, "300000000", 1)])
def test_workers_fit_a_containers_memory(tmp_path, monkeypatch, cores, limit, workers):
    (tmp_path / "memory.max").write_text(limit + "\n")
    monkeypatch.setattr(machine, "_MEMORY_LIMITS", [tmp_path / "memory.max", tmp_path / "absent"])
    monkeypatch.setattr(os, "sysconf", lambda _: 2**20)
    monkeypatch.setattr("loky.cpu_count", lambda: cores)
    assert machine.usable_workers() == workers


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_workers_follow_cpu_affinity():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert machine.usable_workers() == 1
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.mark.parametrize("at_the_end", [False, True])
def test_later_stages_redo_a_shard_only_if_a_new_file_changes_its_text(tmp_path, at_the_end):
    """An ordinary line that recurs is removed only as a sign-off."""
    options, line = {"params": {"ingest.shard_mb": 0.03}, "only": "lines,rules"}, "会议还研究了其他事项。"
    bodies = ([random_han(random.Random(seed + half), 240) + "。" for half in (0, 50)] for seed in range(20))
    records = [{"text": "\n".join([a, b, line] if at_the_end else [a, line, b])} for a, b in bodies]
    write_jsonl(tmp_path / "in/a.jsonl", records[:8])
    taojin.clean(tmp_path / "in", tmp_path / "run", **options)
    write_jsonl(tmp_path / "in/b.jsonl", records[8:])
    run = taojin.clean(tmp_path / "in", tmp_path / "run", **options)
    assert [run.cost(step).shards_reused for step in run.manifest.steps[:3]] == [1, 0, not at_the_end]
    assert stored(run) == stored(taojin.clean(tmp_path / "in", **options))
