"""The shard cache: measurements named by everything that they depend on.

DVC deletes a stage's outputs before it runs, so the cache lies outside them. A stage's folder links to the
cache's files, and nothing ever writes into a file that has its name.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from taojin.paths import replacing
from taojin.store.folder import RunFolder
from taojin.store.manifest import StageManifest
from taojin.store.parquet import write_table


def entry(folder: RunFolder, key: str) -> Path:
    return folder.cache / f"{key}.parquet"


def ensure(folder: RunFolder, key: str, measure: Callable[[], pa.Table]) -> bool:
    """Call `measure` unless its result is cached. Return whether it was."""
    cached = entry(folder, key).exists()
    if not cached:
        write_table(measure(), entry(folder, key), in_parts=True)
    return cached


def publish(folder: RunFolder, key: str, path: Path) -> None:
    _link(entry(folder, key), path)


def recall(folder: RunFolder, stage: str) -> None:
    """Put what a stage's folder holds into the cache, so that the next version can reuse it."""
    manifest = StageManifest.read(folder.manifest(stage))
    for shard, keys in enumerate(manifest.shards if manifest else []):
        for key, path in ((keys.measured, folder.measured(stage, shard)), (keys.survey, folder.survey(stage, shard))):
            if key and path.exists() and not entry(folder, key).exists():
                _link(path, entry(folder, key))


def withdraw(folder: RunFolder, stage: str) -> None:
    """Remove a stage's version, leaving its measurements in the cache."""
    recall(folder, stage)
    folder.manifest(stage).unlink(missing_ok=True)
    for pattern in (
        "*.measured.parquet",
        "*.verdicts.parquet",
        "*.survey.parquet",
        folder.dedup_index.name,
        ".*.partial",
    ):
        for path in folder.stage(stage).glob(pattern):
            path.unlink()
    if folder.stage(stage).exists() and not any(folder.stage(stage).iterdir()):
        folder.stage(stage).rmdir()


def _link(source: Path, target: Path) -> None:
    with replacing(target) as partial:
        try:
            partial.hardlink_to(source)
        except OSError:  # another file system, or one without hard links
            shutil.copyfile(source, partial)
