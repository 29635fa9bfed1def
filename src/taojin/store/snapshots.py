"""A shard's current documents, uncompressed, for the next pass of the same run to map into memory.

Without one, each pass decompresses the input and every edit since. A snapshot only saves time, so none is written
when the disk is short of room.
"""

import shutil

import pyarrow as pa

from taojin.paths import replacing
from taojin.store.folder import RunFolder

_DISK_SHARE_LEFT_FREE = 0.1
_BYTES_LEFT_FREE = 5 * 10**9


def save(folder: RunFolder, shard: int, stage: str, documents: pa.Table) -> None:
    disk = shutil.disk_usage(folder.root)
    if folder.running and disk.free > max(_BYTES_LEFT_FREE, _DISK_SHARE_LEFT_FREE * disk.total):
        table = documents.replace_schema_metadata({"stage": stage})
        with replacing(folder.snapshot(shard)) as partial, pa.ipc.new_file(str(partial), table.schema) as file:
            file.write_table(table)


def load(folder: RunFolder, shard: int) -> tuple[str, pa.Table] | None:
    """The documents, and the stage that left them so."""
    if not (folder.running and folder.snapshot(shard).exists()):
        return None
    table = pa.ipc.open_file(pa.memory_map(str(folder.snapshot(shard)))).read_all()
    return table.schema.metadata[b"stage"].decode(), table.replace_schema_metadata()
