"""A shard's current documents, uncompressed, for the next pass over it to map into memory.

Without one, each pass decompresses the input and applies every edit since. A snapshot only saves time, and only while
the system can keep it in memory. So a large run has them for its first shards alone.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import pyarrow as pa

from taojin.paths import is_remote, replacing
from taojin.store import files
from taojin.store.folder import RunFolder

_SHARE_OF_MEMORY = 0.25
_SHARE_OF_FREE_DISK = 0.1


def room(folder: RunFolder, memory: int, shard_bytes: int) -> int:
    """How many shards may have one."""
    if is_remote(folder.root):
        return 0
    return int(min(_SHARE_OF_MEMORY * memory, _SHARE_OF_FREE_DISK * shutil.disk_usage(folder.root).free) / shard_bytes)


@contextmanager
def keeping(folder: RunFolder, shards: int, after: str | None, until: str | None) -> Iterator[RunFolder]:
    """The folder with snapshots on, for the stages that follow the version `after`.

    DVC runs each stage by itself. So if the last version is `until`, they are left for a stage that follows that one.
    """
    note, left_for = folder.snapshot_folder / "version", None
    with suppress(FileNotFoundError):
        left_for = note.read_text()
        note.unlink()
    if not after or left_for != after:
        files.remove_folder(folder.snapshot_folder)
    try:
        yield replace(folder, snapshots=shards)
        if until and shards:
            with replacing(note) as partial:
                partial.write_text(until)
    finally:
        if not note.exists():
            files.remove_folder(folder.snapshot_folder)


def exists(folder: RunFolder, shard: int) -> bool:
    return shard < folder.snapshots and folder.snapshot(shard).exists()


def save(folder: RunFolder, shard: int, stage: str, documents: pa.Table) -> None:
    table = documents.replace_schema_metadata({"stage": stage})
    with replacing(folder.snapshot(shard)) as partial, pa.ipc.new_file(str(partial), table.schema) as file:
        file.write_table(table)


def load(folder: RunFolder, shard: int) -> tuple[str, pa.Table] | None:
    """The documents, and the stage that left them so."""
    if not exists(folder, shard):
        return None
    table = pa.ipc.open_file(files.mapped(folder.snapshot(shard))).read_all()
    return table.schema.metadata[b"stage"].decode(), table.replace_schema_metadata()
