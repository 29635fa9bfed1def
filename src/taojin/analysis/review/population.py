"""The records of which each question can be asked, a shard at a time."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.review import personal
from taojin.analysis.review.thresholds import among, thresholds
from taojin.store.documents import joined
from taojin.store.ledger import ledger
from taojin.store.run import Run
from taojin.store.shard import Shard
from taojin.text.compiled import Array

# The questions. Their names are stored with the labels, so they never change.
DOCUMENT, PAIR, MASKED, UNMASKED = "document", "pair", "masked", "unmasked"
KEPT = "kept"
_CLOSE_PAIR = 0.5
_EVIDENCE = {"dedup": "_nearest", "decontaminate": "_test_question"}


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
        self.version = run.version(run.stages[-1])
        self.thresholds = list(thresholds(self.version))

    def frames(self, private: bool) -> Iterator[Frame]:
        for shard in self.version.shards():
            table = records(shard)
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
    pairs = table["_nearest"].is_valid().to_numpy()
    if "similarity" in table.column_names:
        pairs = pairs & (among(table["stage"], "dedup") | (table["similarity"].to_numpy() > _CLOSE_PAIR))
    if "duplicate_in" in table.column_names:  # the other document is in an earlier run
        pairs = pairs & table["duplicate_in"].is_null().to_numpy()
    return {DOCUMENT: ~among(table["stage"], "ingest", "dedup"), PAIR: pairs}


def records(shard: Shard) -> pa.Table:
    """The ledger, with what a record was matched to, and its content type even if the language stage did not run."""
    table = ledger(shard)
    rows = pa.array(np.arange(len(table), dtype=np.int32))

    def spread(found: pa.Table, name: str) -> pa.ChunkedArray:
        return found[name].cast(pa.string()).take(pc.index_in(rows, found["row"].combine_chunks()))

    for stage, name in _EVIDENCE.items():
        values = spread(shard.verdicts(stage), name) if stage in shard.stages else pa.nulls(len(rows), pa.string())
        table = table.append_column(name, values)
    for stage in () if "language" in shard.stages else shard.stages:
        if "_content_type" in (found := shard.measured(stage, "row", "_content_type")).column_names:
            place = table.column_names.index("content_type")
            return table.set_column(place, "content_type", spread(found, "_content_type"))
    return table


def content_keys(shard: Shard) -> list[str]:
    """The first 128 bits of the SHA-256 of each text as ingested. Stored labels depend on this: never change it."""
    texts = joined(shard.measured("ingest", "segments")).cast(pa.large_binary())
    return [hashlib.sha256(text).hexdigest()[:32] for text in texts.to_pylist()]


def pair_key(one: str, other: str) -> str:
    return "+".join(sorted((one, other)))


def _distances(values: Array, bounds: Array | float) -> Array:
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(np.abs(values - bounds) / (np.abs(values) + np.abs(bounds)), nan=1.0)
