"""The records of which each question can be asked, a shard at a time."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.questions.parts import read_part
from taojin.analysis.review import personal
from taojin.analysis.review.thresholds import among, thresholds
from taojin.errors import TaojinError
from taojin.store.documents import joined
from taojin.store.parquet import columns_of
from taojin.store.run import Run
from taojin.store.shard import Shard
from taojin.text.compiled import Array

# The questions. Their names are stored with the labels, so they never change.
DOCUMENT, PAIR, MASKED, UNMASKED = "document", "pair", "masked", "unmasked"
KEPT = "kept"
_CLOSE_PAIR = 0.5
_LEDGER_COLUMNS = "id status stage reason value limit content_type source_name similarity".split()
_EVIDENCE = {"dedup": ("_nearest", "_nearest_run"), "decontaminate": ("_test_question",)}


class Frame(NamedTuple):
    """The records of one shard of which one question can be asked."""

    question: str
    shard: int
    rows: Array
    groups: Array
    """`stage.reason`, or `kept`."""
    distances: Array
    """From 0, at a limit, to 1."""


class Population:
    def __init__(self, run: Run) -> None:
        self._run, self.version = run, run.version(run.stages[-1])
        if self.version.manifest.step.version != run.manifest.steps[-2].version:
            raise TaojinError(f"The corpus in {run.folder.root} is older than its stages. Run again.")
        self.thresholds = list(thresholds(self.version))
        self._columns = {*_LEDGER_COLUMNS, *(threshold.limit.signal for threshold in self.thresholds)}

    def records(self, shard: Shard) -> pa.Table:
        """The ledger's verdicts and bounded signals, with what a record was matched to.

        It has the content type even if the language stage did not run.
        """
        table = read_part(self._run, "ledger", shard.index, *self._columns)
        rows, columns = pa.array(np.arange(len(table), dtype=np.int32)), columns_of(table)

        def spread(found: pa.Table, name: str) -> pa.ChunkedArray:
            return found[name].cast(pa.string()).take(pc.index_in(rows, found["row"].combine_chunks()))

        for stage, names in _EVIDENCE.items():
            found = shard.verdicts(stage) if stage in shard.stages else None
            for name in names:
                columns[name] = pa.nulls(len(rows), pa.string()) if found is None else spread(found, name)
        for stage in () if "language" in shard.stages else shard.stages[1:]:
            if "_content_type" in (found := shard.measured(stage, "row", "_content_type")).column_names:
                columns["content_type"] = spread(found, "_content_type")
                break
        return pa.table(columns)

    def frames(self, private: bool) -> Iterator[Frame]:
        for shard in self.version.shards():
            table = self.records(shard)
            yield from personal_frames(shard, table) if private else self.judged_frames(shard, table)

    def judged_frames(self, shard: Shard, table: pa.Table) -> Iterator[Frame]:
        groups = pc.binary_join_element_wise(table["stage"], table["reason"], ".").fill_null(KEPT).to_numpy()
        beyond = _distances(table["value"].to_numpy(), table["limit"].to_numpy())
        for question, asked in asked_of(table).items():
            within = np.ones(len(table))
            for threshold in self.thresholds:
                if question_about(threshold.stage) == question:
                    within = np.minimum(within, _distances(threshold.values(table), threshold.limit.bound))
            rows = np.flatnonzero(asked)
            yield Frame(question, shard.index, rows, groups[rows], np.where(groups == KEPT, within, beyond)[rows])


def personal_frames(shard: Shard, table: pa.Table) -> Iterator[Frame]:
    exported = np.flatnonzero(among(table["status"], KEPT))
    masked = np.intersect1d(exported, personal.masked_rows(shard))
    for question, group, rows in ((MASKED, "safety.masked", masked), (UNMASKED, KEPT, personal.suspect_rows(shard))):
        yield Frame(question, shard.index, rows, np.full(len(rows), group, object), np.ones(len(rows)))


def question_about(stage: str) -> str:
    return PAIR if stage == "dedup" else DOCUMENT


def asked_of(table: pa.Table) -> dict[str, Array]:
    """A copy is not dropped for its quality, so it is judged only as one of a pair. Ingest's drops have no text."""
    pairs = table["_nearest"].is_valid().to_numpy() & table["_nearest_run"].is_null().to_numpy()  # both are in this run
    if "similarity" in table.column_names:
        pairs = pairs & (among(table["stage"], "dedup") | (table["similarity"].to_numpy() > _CLOSE_PAIR))
    return {DOCUMENT: ~among(table["stage"], "ingest", "dedup"), PAIR: pairs}


def content_keys(shard: Shard) -> list[str]:
    """The first 128 bits of the SHA-256 of each text as ingested. Stored labels depend on this: never change it."""
    texts = joined(shard.measured("ingest", "segments")).cast(pa.large_binary())
    return [hashlib.sha256(text).hexdigest()[:32] for text in texts.to_pylist()]


def pair_key(one: str, other: str) -> str:
    return "+".join(sorted((one, other)))


def _distances(values: Array, bounds: Array | float) -> Array:
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(np.abs(values - bounds) / (np.abs(values) + np.abs(bounds)), nan=1.0)
