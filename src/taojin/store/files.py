"""Operations on files that a local disk and an object store do differently."""

import io
import mmap
import shutil
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from taojin.errors import store_failure
from taojin.paths import file_system, is_remote, replacing

_REQUESTS_AT_ONCE = 32
_READ_AHEAD_BYTES = 1 << 16
_DOWNLOAD_BYTES = 1 << 24


def each[Item, Result](place: Path, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item. If `place` is remote, the calls wait for their answers together."""
    if not is_remote(place):
        return list(map(function, items))
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        return list(threads.map(function, items))


def open_parts(path: Path) -> IO[bytes]:
    """For reading some parts of a file, and not fetching the rest."""
    if is_remote(path):
        return file_system(path).open(str(path), block_size=_READ_AHEAD_BYTES)
    return pa.memory_map(str(path))


def in_memory(path: Path, reader: object = None) -> pa.NativeFile:
    """A small file, for reading any of it. A remote one takes a single request, and none if `reader` just had it."""
    if not is_remote(path):
        return pa.memory_map(str(path))
    return pa.BufferReader(_fetch(path, reader) if reader else _fetch.__wrapped__(path, None))


@lru_cache(maxsize=20)  # the files of one shard
def _fetch(path: Path, _reader: object) -> bytes:
    return file_system(path).cat_file(str(path), start=0)  # without a start, s3fs first asks for the size


def open_whole(path: Path) -> IO[bytes]:
    """For reading a file from its start to its end."""
    return io.BufferedReader(_Download(path)) if is_remote(path) else path.open("rb")


class _Download(io.RawIOBase):
    """A failing store raises `TaojinError` here, or a reader would take the failure for damage in the file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = self._asking(file_system(path).open, str(path), block_size=_DOWNLOAD_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._asking(self._file.readinto, buffer)

    def _asking(self, request: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        try:
            return request(*arguments, **options)
        except Exception as error:
            raise store_failure(self._path, error) from None


def mapped(path: Path) -> pa.Buffer:
    """The whole file, paged in as it is read. A remote one is first copied to a file without a name."""
    if not is_remote(path):
        return pa.memory_map(str(path)).read_buffer()
    with tempfile.TemporaryFile() as copy, path.open("rb") as source:
        shutil.copyfileobj(source, copy)
        copy.flush()
        return pa.py_buffer(mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ))


def names_in(folder: Path) -> set[str]:
    try:
        return {path.name for path in folder.iterdir()}
    except FileNotFoundError, NotADirectoryError:
        return set()


def link(source: Path, target: Path) -> None:
    """Give a file a second name. Where that cannot be, it is copied."""
    if is_remote(source):
        file_system(source).cp_file(str(source), str(target))
        return
    with replacing(target) as partial:
        try:
            partial.hardlink_to(source)
        except OSError:  # another file system, or one without hard links
            shutil.copyfile(source, partial)


def move(source: Path, target: Path) -> None:
    if is_remote(source):
        link(source, target)
        file_system(source).rm_file(str(source))
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        source.replace(target)


def remove(paths: Iterable[Path]) -> None:
    paths = list(paths)
    if paths:
        each(paths[0], lambda path: path.unlink(missing_ok=True), paths)


def remove_if_empty(folder: Path) -> None:
    if not is_remote(folder):  # an object store has no empty folders
        with suppress(OSError):
            folder.rmdir()


def remove_folder(folder: Path) -> None:
    if is_remote(folder):
        if found := file_system(folder).find(str(folder)):
            file_system(folder).rm(found)
    else:
        shutil.rmtree(folder, ignore_errors=True)
