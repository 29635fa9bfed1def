"""Open a run folder from Python."""

from __future__ import annotations  # so that `inspect.signature` works, though pandas is not imported

import os
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa

from taojin.errors import TaojinError
from taojin.paths import as_path
from taojin.store import records
from taojin.store.documents import joined
from taojin.store.folder import RunFolder
from taojin.store.ledger import ledger
from taojin.store.manifest import Cost, Counts, RunManifest, StageManifest, Step
from taojin.store.parquet import read_table
from taojin.store.shard import Shard, kept

if TYPE_CHECKING:
    import pandas as pd


class Version:
    """The corpus as one stage left it."""

    def __init__(self, folder: RunFolder, stage: str) -> None:
        self.folder, self.stage = folder, stage
        self.manifest = _finished(folder, stage)
        self.steps: list[Step] = []
        for name, version in self.manifest.chain.items():
            self.steps.append(_finished(folder, name).step)
            if self.steps[-1].version != version:
                raise TaojinError(f"The {stage} version in {folder.root} is out of date: {name} changed. Run again.")

    def __repr__(self) -> str:
        return f"<Version {self.stage}: {self.counts.kept:,} of {self.counts.documents_in:,} documents kept>"

    def __len__(self) -> int:
        return self.counts.kept

    @property
    def counts(self) -> Counts:
        return self.manifest.step.counts

    def shards(self) -> Iterator[Shard]:
        return (Shard(self.folder, index, list(self.manifest.chain)) for index in range(len(self.manifest.shards)))

    @cached_property
    def field_types(self) -> records.FieldTypes:
        return records.field_types(self.folder, len(self.manifest.shards))

    def tables(self) -> Iterator[pa.Table]:
        return (records.as_table(shard.documents(), self.field_types) for shard in self.shards())

    def batches(self) -> Iterator[pa.RecordBatch]:
        """`id`, `text` and the other fields of the kept documents, a shard at a time."""
        return (batch for table in self.tables() for batch in table.to_batches())

    def to_pandas(self) -> pd.DataFrame:
        return _to_pandas(self.tables())

    def dropped_tables(self) -> Iterator[pa.Table]:
        for shard in self.shards():
            signals = shard.signals(self.stage)
            gone = ~kept(signals)
            documents, signals = shard.last_stage()[0].filter(gone), signals.filter(gone)
            columns = {name: documents[name] for name in ("id", "source", "line")}
            columns["text"] = joined(documents)
            yield pa.table(columns | {name: signals[name] for name in signals.column_names if name != "row"})

    def dropped_batches(self) -> Iterator[pa.RecordBatch]:
        """The documents that this stage dropped, as they reached it, with its verdicts and signals."""
        return (batch for table in self.dropped_tables() for batch in table.to_batches())

    def dropped(self) -> pd.DataFrame:
        return pa.concat_tables(self.dropped_tables()).to_pandas()

    def ledger(self) -> pd.DataFrame:
        """The ledger as far as this stage."""
        return pa.concat_tables(map(ledger, self.shards())).to_pandas()


class Run:
    """A finished run: the folder that `taojin clean` wrote, or a workbench's `data`."""

    def __init__(self, folder: str | os.PathLike[str] | RunFolder) -> None:
        self.folder = folder if isinstance(folder, RunFolder) else RunFolder(as_path(folder).absolute())

    def __repr__(self) -> str:
        return f"<Run {self.folder.root}>"

    @cached_property
    def manifest(self) -> RunManifest:
        manifest = RunManifest.read(self.folder.manifest("export"))
        if manifest is None:
            raise TaojinError(f"{self.folder.root} holds no finished run.")
        return manifest

    @property
    def stages(self) -> list[str]:
        """The stages that left a version."""
        return [step.stage for step in self.manifest.steps[:-1]]

    @property
    def counts(self) -> Counts:
        """The whole run as one step."""
        steps = [step.counts for step in self.manifest.steps]
        whole = {"documents_in": steps[0].documents_in, "kept": steps[-1].kept, "chars_kept": steps[-1].chars_kept}
        return sum(steps, Counts()).model_copy(update=whole)

    def version(self, stage: str) -> Version:
        """The corpus after `stage`. This works on an unfinished run too, as far as it got."""
        return Version(self.folder, stage)

    def cost(self, step: Step) -> Cost | None:
        """What the step took when it last ran on this machine."""
        return Cost.read(self.folder.cost(step.version))

    def tables(self, output: str, *columns: str) -> Iterator[pa.Table]:
        """The exported `corpus` or `ledger`, a shard at a time."""
        names = [name for name in self.manifest.files if name.startswith(output) and name.endswith(".parquet")]
        return (read_table(self.folder.root / name, lambda found: not columns or found in columns) for name in names)

    def corpus(self) -> pd.DataFrame:
        return _to_pandas(self.tables("corpus"))

    def ledger(self) -> pd.DataFrame:
        return pa.concat_tables(self.tables("ledger")).to_pandas()


def _to_pandas(tables: Iterator[pa.Table]) -> pd.DataFrame:
    """By default, pandas turns integers with a gap into floats, which rounds the large ones."""
    import pandas as pd

    exact = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    return pa.concat_tables(tables).to_pandas(types_mapper=exact.get, integer_object_nulls=True)


def _finished(folder: RunFolder, stage: str) -> StageManifest:
    manifest = None if stage == "export" else StageManifest.read(folder.manifest(stage))
    if manifest is None:
        found = sorted(path.parent.name for path in folder.root.glob("stages/*/manifest.json"))
        raise TaojinError(f"{folder.root} has no {stage} version. It has: {', '.join(found) or 'none'}.")
    return manifest
