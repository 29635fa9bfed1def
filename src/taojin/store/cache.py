"""The shard cache: measurements named by everything that they depend on.

DVC deletes a stage's outputs before it runs, so the cache lies outside them. A stage's folder links to the
cache's files, and nothing ever writes into a file that has its name.
"""

import re
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from taojin.store import files
from taojin.store.folder import RunFolder
from taojin.store.manifest import StageManifest
from taojin.store.parquet import write_table

_OURS = re.compile(r"\d{6,}\.(measured|verdicts|survey)\.parquet|\.[0-9a-f]{32}\.partial")


def entry(folder: RunFolder, key: str) -> Path:
    return folder.cache / f"{key}.parquet"


def ensure(folder: RunFolder, key: str, measure: Callable[[], pa.Table]) -> bool:
    """Call `measure` unless its result is cached. Return whether it was."""
    cached = entry(folder, key).exists()
    if not cached:
        write_table(measure(), entry(folder, key), in_parts=True)
    return cached


def publish(folder: RunFolder, key: str, path: Path) -> None:
    files.link(entry(folder, key), path)


def cached_keys(folder: RunFolder) -> set[str]:
    return {name.removesuffix(".parquet") for name in files.names_in(folder.cache)}


def recall(folder: RunFolder, stage: str) -> None:
    """Put what a stage's folder holds into the cache, so that the next version can reuse it."""
    manifest = StageManifest.read(folder.manifest(stage))
    if manifest is None:
        return
    stored = {keys.measured: folder.measured(stage, shard) for shard, keys in enumerate(manifest.shards)}
    stored |= {keys.survey: folder.survey(stage, shard) for shard, keys in enumerate(manifest.shards) if keys.survey}
    present = files.names_in(folder.stage(stage))
    missing = [key for key in stored.keys() - cached_keys(folder) if stored[key].name in present]
    files.each(folder.root, lambda key: files.link(stored[key], entry(folder, key)), missing)


def withdraw(folder: RunFolder, stage: str) -> None:
    """Remove a stage's version, leaving its measurements in the cache. Files that are not ours stay."""
    recall(folder, stage)
    folder.manifest(stage).unlink(missing_ok=True)
    names = files.names_in(folder.stage(stage))
    files.remove(
        folder.stage(stage) / name for name in names if _OURS.fullmatch(name) or name == folder.dedup_index.name
    )
    files.remove_if_empty(folder.stage(stage))
