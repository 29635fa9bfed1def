"""The documents that two runs treat differently, found by id without holding either run in memory."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.questions.parts import count_parts, read_part
from taojin.engine.pool import Pool
from taojin.stages.job import Job
from taojin.stages.shuffle import shuffle
from taojin.store.folder import RunFolder
from taojin.store.parquet import column, columns_of
from taojin.store.run import Run
from taojin.store.shard import kept, tally
from taojin.text.hashes import hash_strings

NOT_THERE = "not in its input"
IDS_LISTED = 100
MEMORY_MB = 32  # for the records that two runs hold in different places


class Place(NamedTuple):
    """Where a run holds a record. These sort in input order."""

    shard: int
    row: int
    id: str


@dataclass
class OnlyIn:
    """A summary of the documents that one run kept and another did not."""

    reasons: Counter[str] = field(default_factory=Counter)
    """Why the other run did not."""
    first: list[Place] = field(default_factory=list)
    examples: dict[str, Place] = field(default_factory=dict)
    """The first for each reason."""

    def add(self, found: pa.Table) -> None:
        for reason, count in tally(found["why"]).items():
            (place,) = _places(found.slice(pc.index(found["why"], reason).as_py(), 1))
            self.reasons[reason] += count
            self.examples[reason] = min(place, self.examples.get(reason, place))
        self.first = sorted(self.first + _places(found[:IDS_LISTED]))[:IDS_LISTED]

    def by_reason(self) -> dict[str, int]:
        return dict(sorted(self.reasons.items(), key=lambda item: (-item[1], item[0])))


class Difference:
    def __init__(self, a: Run, b: Run) -> None:
        self.only = OnlyIn(), OnlyIn()
        self.other_text = 0
        """How many documents both kept, but with different text."""
        for left, right in paired(a, b):
            self.only[0].add(only_in(left, right))
            self.only[1].add(only_in(right, left))
            theirs = right["text"].take(pc.index_in(left["id"], right["id"]))
            self.other_text += tally(pc.not_equal(left["text"], theirs))[True]


def only_in(keeper: pa.Table, other: pa.Table) -> pa.Table:
    """The fates that `keeper` kept and `other` did not, with the other's `why`."""
    keeper = keeper.filter(keeper["why"].is_null())
    there = pc.index_in(keeper["id"], other["id"])
    why = pc.if_else(there.is_null(), NOT_THERE, other["why"].take(there))
    return keeper.drop_columns("why").append_column("why", why).filter(why.is_valid())


def paired(a: Run, b: Run) -> Iterator[tuple[pa.Table, pa.Table]]:
    """Both runs' fates, in parts that are each in input order. An id that both have comes in the same part."""
    runs, loose = (a, b), list[tuple[tuple[int, int], int]]()
    counts = [count_parts(run) for run in runs]
    for shard in range(max(counts)):
        sides = {side: _fates(run, shard) for side, run in enumerate(runs) if shard < counts[side]}
        if len(sides) == 2 and sides[0]["id"].equals(sides[1]["id"]):  # as in variants of one job
            yield sides[0], sides[1]
        else:
            loose += [((side, shard), fates.nbytes) for side, fates in sides.items()]
    with Pool(1) as pool:
        job, total = Job(RunFolder.temporary(), pool, MEMORY_MB), sum(size for _, size in loose)
        yield from shuffle(job, "compare", loose, total, partial(_keyed, runs), _parted)


def _keyed(runs: tuple[Run, Run], source: tuple[int, int]) -> pa.Table:
    side, shard = source
    fates = _fates(runs[side], shard)
    return pa.table(
        columns_of(fates) | {"key": hash_strings(column(fates, "id")), "later": np.full(len(fates), side == 1)}
    )


def _parted(fates: pa.Table) -> tuple[pa.Table, pa.Table]:
    return fates.filter(pc.invert(fates["later"])), fates.filter(fates["later"])


def _fates(run: Run, shard: int) -> pa.Table:
    """Each record's place, with `why` it went or else a hash of its exported `text`."""
    ledger = read_part(run, "ledger", shard, "id", "stage", "reason")
    stays, hashes = kept(ledger), np.zeros(len(ledger), np.uint64)
    hashes[stays] = hash_strings(column(read_part(run, "corpus", shard, "text"), "text"))
    return pa.table(
        {
            "shard": np.full(len(ledger), shard, np.int32),
            "row": np.arange(len(ledger), dtype=np.int32),
            "id": ledger["id"],
            "why": pc.binary_join_element_wise(ledger["stage"], ledger["reason"], ": "),
            "text": pa.array(hashes, mask=~stays),
        }
    )


def _places(fates: pa.Table) -> list[Place]:
    return [Place(**row) for row in fates.select(Place._fields).to_pylist()]
