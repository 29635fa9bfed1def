"""Name a file by its content, without reading a large one on every run."""

import os
import stat
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from taojin.errors import TaojinError
from taojin.hashing import hash_file, hash_values
from taojin.paths import file_system, is_remote, replacing, user_cache

_WORTH_REMEMBERING_BYTES = 1 << 20
_SETTLED_SECONDS = 2  # file times are coarse, so a write just after the last one may leave them as they were
_THREADS = 16


class Stamp(NamedTuple):
    """What any write to a file changes."""

    size: int
    mark: str


class Checked(NamedTuple):
    checksum: str
    """SHA-256; or for an object, `etag:` and the store's own name for its content."""
    stamp: Stamp


def stamp(path: Path) -> Stamp:
    if is_remote(path):
        info = file_system(path).info(str(path))
        return Stamp(info["size"], info.get("ETag", "").strip('"'))
    return _local_stamp(path, path.stat())


def check(path: Path) -> Checked:
    if is_remote(path):
        found = stamp(path)
        return Checked(f"etag:{found.mark}" if found.mark else hash_file(path), found)
    found = _local_stamp(path, status := path.stat())
    if found.size < _WORTH_REMEMBERING_BYTES:
        return Checked(hash_file(path), found)
    note = user_cache() / "checksums" / hash_values(os.fsencode(path.resolve()), found)
    with suppress(OSError):
        if remembered := note.read_text():
            return Checked(remembered, found)
    is_settled, checksum = time.time() - status.st_ctime > _SETTLED_SECONDS, hash_file(path)
    if is_settled and stamp(path) == found:
        with replacing(note) as partial:
            partial.write_text(checksum)
    return Checked(checksum, found)


def check_all(paths: Sequence[Path]) -> list[Checked]:
    """Threads help where the time goes into waiting or hashing, and only get in each other's way on tiny files."""
    slow = [path for path in paths if is_remote(path) or path.stat().st_size >= _WORTH_REMEMBERING_BYTES]
    with ThreadPoolExecutor(_THREADS) as threads:
        checked = dict(zip(slow, threads.map(check, slow), strict=True))
    return [checked.get(path) or check(path) for path in paths]


def _local_stamp(path: Path, status: os.stat_result) -> Stamp:
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder, not a file" if stat.S_ISDIR(status.st_mode) else "a pipe or a device. Save it to a file first"
        raise TaojinError(f"{path} is {kind}.")
    return Stamp(status.st_size, f"{status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}")
