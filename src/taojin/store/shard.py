"""One shard, followed through the stages.

Ingest stores the documents. Each later stage stores two tables with a row per document that reached it:
*measured* (signals, and edits where it changed some text) and *verdicts* (`reason`, `value` and `limit`, null for a
document that stays). A version is ingest's documents with those edits and drops applied in order.
A stage whose edits depend on who stays puts the new `segments` in its verdicts instead.
"""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.store import snapshots
from taojin.store.documents import Array, is_content, is_record, lengths
from taojin.store.edits import apply_edits, was_edited
from taojin.store.folder import RunFolder
from taojin.store.manifest import Counts
from taojin.store.parquet import column, read_table

VERDICT = pa.schema({"reason": pa.string(), "value": pa.float64(), "limit": pa.float64()})
_SHAPES_A_VERSION = {"reason", "segments", "id", "_fixed_type"}


def is_signal(name: str) -> bool:
    """Columns that start with `_` are a stage's own, and stay out of the ledger."""
    return not is_record(name) and not name.startswith("_")


def kept(verdicts: pa.Table) -> Array:
    return column(verdicts, "reason").is_null().to_numpy(zero_copy_only=False)


class Shard:
    def __init__(self, folder: RunFolder, index: int, stages: list[str], rows: Array | None = None) -> None:
        self.folder, self.index, self._rows = folder, index, rows
        self.stages = list(stages)
        """The stages passed so far, from ingest. Appending one advances the shard."""
        self._documents: pa.Table | None = None
        self._applied, self._reader = 0, object()
        self._held: dict[Path, pa.Table] = {}

    def documents(self) -> pa.Table:
        """The documents that every stage so far has kept, as last edited."""
        snapshot = snapshots.load(self.folder, self.index) if self._documents is None and self._rows is None else None
        if snapshot and snapshot[0] in self.stages:
            self._applied, self._documents = self.stages.index(snapshot[0]) + 1, snapshot[1]
        if self._applied < len(self.stages):
            self._documents = self._after(self.stages[self._applied :], self._documents, drop=True)
            self._applied = len(self.stages)
        return self._documents

    def hold(self, path: Path, table: pa.Table) -> pa.Table:
        """Remember a table that is being written to `path`, so as not to read it back."""
        self._held[path] = table.combine_chunks()
        return table

    def _read(self, path: Path, wanted: Callable[[str], bool] = lambda _: True) -> pa.Table:
        if (table := self._held.get(path)) is not None:
            return table.select(list(filter(wanted, table.column_names)))
        return read_table(path, wanted, self._rows, self._reader)

    def only(self, rows: Array) -> Shard:
        """The same shard with just these rows, which is much quicker to read."""
        return Shard(self.folder, self.index, self.stages, rows)

    def put_aside(self, edited: bool) -> None:
        """If the text is in memory, save it for the next pass. Drops alone are as quick to apply again."""
        is_wanted = self._documents is not None and self.index < self.folder.snapshots
        if is_wanted and (edited or not snapshots.exists(self.folder, self.index)):
            snapshots.save(self.folder, self.index, self.stages[-1], self.documents())

    def last_stage(self) -> tuple[pa.Table, pa.Table]:
        """All the documents that reached the last stage: as they came, and as it left them."""
        before = Shard(self.folder, self.index, self.stages[:-1], self._rows).documents()
        after = self._after(self.stages[-1:], before, drop=False)
        return after if before is None else before, after

    def _after(self, stages: list[str], documents: pa.Table | None, drop: bool) -> pa.Table:
        """Drops wait for the next edit or the end, so that the text is copied as seldom as can be."""
        rows = np.arange(len(documents or ()))
        for stage in stages:
            verdicts = self._read(self.folder.verdicts(stage, self.index), _SHAPES_A_VERSION.__contains__)
            content = self.columns(stage, is_record)
            if documents is None:
                documents = content.drop_columns("id").append_column("id", verdicts["id"])
                documents = documents.append_column("fixed_type", verdicts["_fixed_type"])
                content, rows = pa.table({}), np.arange(len(documents))
            keep = kept(verdicts) if drop else np.ones(len(verdicts), bool)
            edits = [table for table in (content, verdicts) if was_edited(table).any()]
            for table in edits:
                documents = apply_edits(documents, rows, table, keep if table is edits[-1] else np.ones_like(keep))
                rows = np.arange(len(documents))
            rows = rows if edits else rows[keep]
        assert documents is not None
        return documents if len(rows) == len(documents) else documents.take(rows).combine_chunks()

    def measured(self, stage: str, *names: str) -> pa.Table:
        """Those columns of a stage's measurements; by default, all but the documents' own."""
        wanted = names.__contains__ if names else lambda name: name == "row" or not is_record(name)
        return self.columns(stage, wanted)

    def columns(self, stage: str, wanted: Callable[[str], bool]) -> pa.Table:
        """Those of a stage's measurements whose names are `wanted`."""
        return self._read(self.folder.measured(stage, self.index), wanted)

    def rewritten(self, stage: str) -> Array:
        """The rows whose text a stage's measuring changed."""
        edits = self.measured(stage, "row", "segments", "patches")
        return edits["row"].to_numpy()[was_edited(edits)]

    def verdicts(self, stage: str) -> pa.Table:
        return self._read(self.folder.verdicts(stage, self.index))

    @staticmethod
    def lookup(table: pa.Table, name: str, rows: pa.ChunkedArray) -> pa.Array:
        """A column of an earlier stage's table, for some of its rows."""
        return column(table, name).take(np.searchsorted(table["row"].to_numpy(), rows.to_numpy()))

    def signals(self, stage: str) -> pa.Table:
        """`row`, the verdict and the signals of each document that reached `stage`."""
        table = self._read(self.folder.verdicts(stage, self.index), lambda name: not is_content(name))
        measured = self.columns(stage, is_signal)
        for name in measured.column_names:
            table = table.append_column(name, measured[name])
        return table


def count(measured: pa.Table, verdicts: pa.Table) -> Counts:
    stays = kept(verdicts)
    reasons = column(verdicts, "reason")
    unreadable = column(measured, "_unreadable") if "_unreadable" in measured.column_names else reasons[:0]
    chars, edited = measured["_chars"].to_numpy().copy(), was_edited(verdicts)
    if edited.any():
        chars[edited] = lengths(verdicts)[edited]
    return Counts(
        documents_in=len(verdicts),
        kept=int(stays.sum()),
        edited=int((measured["_edited"].to_numpy() | edited).sum()),
        chars_kept=int(chars[stays].sum()),
        dropped=tally(reasons) - tally(unreadable),
        unreadable=tally(unreadable),
    )


def tally(values: pa.Array | pa.ChunkedArray) -> Counter[Any]:
    return Counter({row["values"]: row["counts"] for row in pc.value_counts(values.drop_null()).to_pylist()})
