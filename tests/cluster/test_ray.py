import contextlib
import shutil

import psutil
import pytest
from helpers import ROOT, jsonl, reprints, start_clean, stored, wait_until, write_jsonl

import taojin
from taojin import TaojinError

SETTINGS = {"ingest.shard_mb": 0.1, "execution.memory_mb": 0.3, "dedup.near.max_comparisons": 10}
ON_RAY = SETTINGS | {"execution.engine": "ray"}


def is_working(node):
    with contextlib.suppress(psutil.Error):
        workers = psutil.Process(node.all_processes["raylet"][0].process.pid).children(recursive=True)
        return any("ray::_run" in " ".join(worker.cmdline()) for worker in workers)


def test_two_nodes_give_the_local_result_though_one_is_killed_in_the_shuffle(nodes, tmp_path):
    source, out = write_jsonl(tmp_path / "a.jsonl", reprints(1500)), tmp_path / "run"
    local, (_, doomed) = taojin.clean(source, params=SETTINGS), nodes.work_on(2)
    with start_clean(source, out, **ON_RAY) as driver:

        def is_shuffling():
            assert driver.poll() is None, driver.communicate()
            return (out / "stages/decontaminate/manifest.json").exists() and any(out.glob(".taojin/work/shuffle-*"))

        wait_until(lambda: is_shuffling() and is_working(doomed))
        nodes.kill(doomed)
        assert not (out / "stages/dedup/manifest.json").exists()
        errors = driver.communicate()[1]
    assert driver.returncode == 0, errors
    assert stored(taojin.Run(out)) == stored(local)
    assert taojin.Run(out).manifest.version == local.manifest.version


def test_nodes_read_and_write_s3_themselves(nodes, store, bucket, tmp_path):
    for number in range(6):
        write_jsonl(tmp_path / f"{number}.jsonl", records := reprints(30, number))
        store.pipe(f"{bucket}/in/{number}.jsonl", jsonl(records).encode())
    nodes.work_on(1)
    run = taojin.clean(f"{bucket}/in", f"{bucket}/run", params=ON_RAY)
    assert stored(run) == stored(taojin.clean(tmp_path, params=SETTINGS))


def test_a_node_with_other_code_is_refused(nodes, tmp_path):
    other = shutil.copytree(ROOT / "src", tmp_path / "src")
    with (other / "taojin/stages/rules/adverts.txt").open("a") as file:
        file.write("\n别的词\n")
    nodes.work_on(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(other))
        node = nodes.add()
    try:
        with pytest.raises(TaojinError, match="has other code for rules"):
            taojin.clean(reprints(30), tmp_path / "run", params=ON_RAY)
    finally:
        nodes.kill(node)
