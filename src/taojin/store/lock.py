"""One writer per run folder. The lock of a killed run frees itself."""

import os
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from taojin.errors import TaojinError
from taojin.paths import file_system, is_remote
from taojin.store import files

_BEAT_SECONDS = 2.0
_BEATS_MISSED = 10
_beating = threading.Lock()
# A worker that is forked in the middle of a request would inherit that request's locks.
os.register_at_fork(before=_beating.acquire, after_in_parent=_beating.release, after_in_child=_beating.release)


class Taken(Exception):
    """Another process holds the lock."""


@contextmanager
def locked(path: Path) -> Iterator[None]:
    if is_remote(path):
        with _leased(path.with_name("leases")):  # another name, so that a folder can be copied either way
            yield
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(path).acquire(timeout=2)  # a killed run's workers take a moment
    except filelock.Timeout:
        raise Taken from None
    with held:
        yield


@contextmanager
def _leased(folder: Path) -> Iterator[None]:
    """An object store has no locks, but only one writer can create an object.

    Leases are numbered, and the highest counts. Its holder keeps rewriting it, and empties it at the end.
    One that stops changing was a killed run's. No clocks are compared.
    """
    last = _last_lease(folder)
    if last and _is_alive(folder / str(last)):
        raise Taken
    lease, done = folder / str(last + 1), threading.Event()
    try:
        file_system(lease).pipe_file(str(lease), uuid.uuid4().bytes, mode="create")
    except FileExistsError:
        raise Taken from None
    heart = threading.Thread(target=_beat, args=(lease, done), daemon=True)
    heart.start()
    try:
        yield
    finally:
        done.set()
        heart.join()
        lease.write_bytes(b"")
    if _last_lease(folder) != last + 1:
        raise TaojinError("This run stood still for too long, and another took over its folder. Run again.")


def _last_lease(folder: Path) -> int:
    return max(map(int, files.names_in(folder)), default=0)


def _is_alive(lease: Path) -> bool:
    first = seen = lease.read_bytes()
    deadline = time.monotonic() + _BEATS_MISSED * _BEAT_SECONDS
    while seen and seen == first and time.monotonic() < deadline:
        time.sleep(_BEAT_SECONDS / 4)
        seen = lease.read_bytes()
    return bool(seen) and seen != first


def _beat(lease: Path, done: threading.Event) -> None:
    while not done.wait(_BEAT_SECONDS):
        with _beating, suppress(Exception):  # a store that stays away stops the run by its own requests
            lease.write_bytes(uuid.uuid4().bytes)
