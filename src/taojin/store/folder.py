"""The names of things in a run folder. Nothing else in the package builds such a path."""

import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from taojin.errors import TaojinError
from taojin.hashing import hash_values
from taojin.paths import is_remote, user_cache
from taojin.store import files, lock

SCRATCH = ".taojin"
OUTPUTS = ("stages", "corpus", "ledger", "manifest.json", "datacard.md", "report.html")
WORKBENCH_RUN = "data"
_PART = re.compile(r"part-\d{6,}\.(parquet|jsonl)")


@dataclass(frozen=True)
class RunFolder:
    root: Path
    """On a disk, or in an object store."""
    shared: Path | None = None
    """Another run folder whose cache to use. Queued DVC experiments share the workbench's."""
    snapshots: int = 0
    """How many shards the run that holds the lock may keep uncompressed, as `taojin.store.snapshots` describes."""

    @classmethod
    def temporary(cls, shared: Path | None = None) -> RunFolder:
        """A folder that lives as long as this object, which a run's versions and shards hold too."""
        folder = cls(Path(tempfile.mkdtemp(prefix="taojin-")), shared)
        weakref.finalize(folder, _remove, folder.root, os.getpid())
        return folder

    @property
    def card(self) -> Path:
        return self.root / "datacard.md"

    @property
    def corpus(self) -> Path:
        return self.root / "corpus"

    @property
    def ledger(self) -> Path:
        return self.root / "ledger"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def scratch(self) -> Path:
        return self.root / SCRATCH

    @property
    def work(self) -> Path:
        """Files that live no longer than one run, and that every worker can read."""
        return self.scratch / "work"

    @property
    def local_scratch(self) -> Path:
        """For what needs a real disk, such as a database or a mapped array."""
        if is_remote(self.root):
            return user_cache() / "runs" / hash_values(str(self.root))
        return (self.shared or self.root) / SCRATCH

    @property
    def parts_aside(self) -> Path:
        """Where export writes until it has every part."""
        return self.scratch / "export"

    @property
    def cache(self) -> Path:
        return (self.shared or self.root) / SCRATCH / "cache"

    @property
    def snapshot_folder(self) -> Path:
        return self.scratch / "snapshots"

    def snapshot(self, shard: int) -> Path:
        return self.snapshot_folder / f"{shard:06}.arrow"

    @property
    def dedup_index(self) -> Path:
        return self.stage("dedup") / "fingerprints.arrow"

    def cost(self, version: str) -> Path:
        """Timings differ from run to run, so they stay out of what DVC versions."""
        return (self.shared or self.root) / SCRATCH / "costs" / f"{version}.json"

    def measures(self, version: str) -> Path:
        return (self.shared or self.root) / SCRATCH / "measures" / f"{version}.json"

    def stage(self, stage: str) -> Path:
        return self.root / "stages" / stage

    def manifest(self, stage: str) -> Path:
        return (self.root if stage == "export" else self.stage(stage)) / "manifest.json"

    def measured(self, stage: str, shard: int) -> Path:
        return self.stage(stage) / f"{shard:06}.measured.parquet"

    def verdicts(self, stage: str, shard: int) -> Path:
        return self.stage(stage) / f"{shard:06}.verdicts.parquet"

    def survey(self, stage: str, shard: int) -> Path:
        return self.stage(stage) / f"{shard:06}.survey.parquet"

    def part(self, shard: int, suffix: str = "parquet") -> str:
        return f"part-{shard:06}.{suffix}"

    def exported(self) -> list[Path]:
        """The files that export wrote, and none that a user put beside them."""
        folders = (self.corpus, self.ledger)
        return [folder / name for folder in folders for name in sorted(files.names_in(folder)) if _PART.fullmatch(name)]

    def is_run(self) -> bool:
        return self.scratch.is_dir() or self.measured("ingest", 0).exists()

    def check_ours(self) -> None:
        """Refuse a folder in which we would overwrite somebody else's files."""
        if self.root.is_file():
            raise TaojinError(f"{self.root} is a file. Name a folder for the output.")
        if not self.is_run() and (taken := [name for name in OUTPUTS if (self.root / name).exists()]):
            raise TaojinError(f"{self.root} already holds {taken[0]}, which taojin did not write. Name another folder.")

    def _hide_from_git(self) -> None:
        """Its versions hold raw text, which a `git add .` in a folder above would commit."""
        has_rules = self.shared is not None and self.root.name == WORKBENCH_RUN  # those of its workbench
        if not (has_rules or is_remote(self.root) or (rules := self.root / ".gitignore").exists()):
            rules.write_text("".join(f"/{name}\n" for name in (*OUTPUTS, SCRATCH)))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the folder's only writer. `work` is empty at the start and at the end."""
        try:
            with lock.locked(self.scratch / "lock"):
                self._hide_from_git()
                files.remove_folder(self.work)
                try:
                    yield
                finally:
                    files.remove_folder(self.work)
        except lock.Taken:
            raise TaojinError(
                f"Another taojin is writing to {self.root}. Wait for it, or name another folder."
            ) from None


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # not in a forked worker
        shutil.rmtree(folder, ignore_errors=True)
