"""A run that is stopped says why, leaves nothing behind that passes for a result, and goes on where it was."""

import atexit
import contextlib
import errno
import gc
import os
import signal
import weakref

import psutil
import pyarrow.parquet as pq
import pytest
from helpers import reprints, start_clean, stored, wait_until, write_jsonl

import taojin
from taojin import TaojinError
from taojin.engine.pool import Pool
from taojin.stages.export import stage as export

SMALL = {"ingest.shard_mb": 0.03}
ONLY = "normalize,language,lines,rules,dedup"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_jsonl(tmp_path_factory.mktemp("raw") / "a.jsonl", reprints(600))


@pytest.fixture(scope="module")
def whole(source):
    return stored(taojin.clean(source, params=SMALL, only=ONLY))


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("stop", "message"),
    [
        (lambda parent, workers: parent.kill(), ""),
        (lambda parent, workers: os.killpg(parent.pid, signal.SIGINT), "taojin: Interrupted."),
        (lambda parent, workers: workers[0].kill(), "taojin: A worker process died"),
    ],
    ids=["kill -9", "Ctrl-C", "a dead worker"],
)
def test_a_stopped_run_goes_on_from_its_finished_shards(source, whole, tmp_path, stop, message):
    raw = source.read_bytes()
    with start_clean(source, tmp_path, "--workers", "2", "--only", ONLY, **SMALL) as parent:
        wait_until((tmp_path / "stages/normalize/000003.verdicts.parquet").exists)
        workers = psutil.Process(parent.pid).children()
        stop(parent, workers)
        said = [line for line in parent.communicate()[1].splitlines() if not line.startswith("Compiling")]
    assert parent.returncode
    assert [line[: len(message)] for line in said if " tasks" not in line and line] == [message] * bool(message)
    wait_until(lambda: not any(map(is_running, workers)))
    with pytest.raises(TaojinError, match="no finished run"):
        taojin.Run(tmp_path).corpus()

    finished = (tmp_path / "stages/normalize/000003.measured.parquet").stat().st_mtime_ns
    run = taojin.clean(source, tmp_path, params=SMALL, only=ONLY)
    assert stored(run) == whole
    assert run.folder.measured("normalize", 3).stat().st_mtime_ns == finished
    assert source.read_bytes() == raw
    assert not list(tmp_path.rglob("*.partial"))


@pytest.mark.parametrize("writes", [5, 90, 330])
def test_a_full_disk_is_named_and_nothing_finished_is_measured_again(source, whole, tmp_path, monkeypatch, writes):
    write, written = pq.write_table, []

    def write_until_full(table, where, *arguments, **options):
        if len(written) == writes:
            where.write_bytes(b"PAR1")
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        written.append(write(table, where, *arguments, **options))

    monkeypatch.setattr(pq, "write_table", write_until_full)
    with pytest.raises(TaojinError, match="disk is full"):
        taojin.clean(source, tmp_path, params=SMALL, only=ONLY, workers=1)
    assert not [*tmp_path.glob("corpus/*"), *tmp_path.glob("manifest.json"), *tmp_path.rglob("*.partial")]
    cached = {path: path.stat().st_mtime_ns for path in tmp_path.glob(".taojin/cache/*")}
    monkeypatch.undo()
    assert stored(taojin.clean(source, tmp_path, params=SMALL, only=ONLY)) == whole
    assert len(cached) >= 5
    assert set(cached.values()) <= {path.stat().st_mtime_ns for path in tmp_path.glob("stages/*/*")}


def test_export_goes_on_from_its_finished_parts(source, whole, tmp_path, monkeypatch):
    ledger, asked = export.ledger, []

    def interrupted_once(shard):
        asked.append(shard.index)
        if asked == [0, 1, 2]:
            raise KeyboardInterrupt
        return ledger(shard)

    monkeypatch.setattr(export, "ledger", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        taojin.clean(source, tmp_path, params=SMALL, only=ONLY, workers=1)
    assert not list(tmp_path.glob("corpus/*"))
    assert stored(taojin.clean(source, tmp_path, params=SMALL, only=ONLY, workers=1)) == whole
    assert asked[:5] == [0, 1, 2, 2, 3]


def test_of_two_runs_on_one_folder_each_finishes_or_is_refused(source, whole, tmp_path):
    both = [start_clean(source, tmp_path, "--only", ONLY, "--workers", "1", **SMALL) for _ in range(2)]
    said = [run.communicate()[1] for run in both]
    assert all(run.returncode == 0 or "Another taojin" in line for run, line in zip(both, said, strict=True))
    assert stored(taojin.Run(tmp_path)) == whole


def collect(_):
    gc.collect()
    return os.getpid()


def test_workers_finalise_none_of_their_parents_objects(tmp_path):
    class Client:
        def close(self):
            pass

        def __del__(self):
            (tmp_path / str(os.getpid())).touch()

    with Pool(2) as pool:
        gc.collect()
        garbage = Client()
        garbage.cycle = garbage
        del garbage
        handler = weakref.ref(atexit.register(Client().close))
        assert os.getpid() not in list(pool.map(collect, range(2)))
    atexit.unregister(handler())
    assert {path.name for path in tmp_path.iterdir()} == {str(os.getpid())}
