"""Find the labelled records in a run, which need not be the run that they were drawn from."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from taojin.analysis.review.estimates import Evidence, weighted_draws
from taojin.analysis.review.labels import Labels, Subject
from taojin.analysis.review.population import (
    KEPT,
    MASKED,
    PAIR,
    UNMASKED,
    Population,
    content_keys,
    pair_key,
    personal_frames,
)
from taojin.analysis.review.strata import Strata, Stratum
from taojin.store.shard import Shard

type Copies = dict[Subject, Counter[Stratum]]
"""Where a subject's records are in the run. There are several if the input repeats a text."""


_COPIES = ("exact_duplicate", "near_duplicate")  # no record is matched to one of these


class Matches(NamedTuple):
    evidence: dict[Stratum, Evidence]
    records: pa.Table
    """One labelled record for each subject and stratum."""
    rows: dict[tuple[Subject, Stratum], int]


def match(population: Population, labels: Labels) -> Matches:
    private = any(question in (MASKED, UNMASKED) for question, _ in labels.standing)
    strata = Strata(frame for kind in {False, private} for frame in population.frames(kind))
    wanted = {part for _, key in labels.standing for part in key.split("+")}
    # A labelled text may have any number of copies, so they are counted and only one is held.
    counts: Counter[tuple[Stratum, str, str | None]] = Counter()
    one_of, key_of = {}, {}
    for shard in population.version.shards():
        for stratum, key, record in _labelled(population, strata, shard, wanted, private):
            kind = stratum, key, record["_nearest"] if stratum.question == PAIR else None
            counts[kind] += 1
            one_of[kind] = record
            if record["stage"] in (None, "dedup") and record["reason"] not in _COPIES:
                key_of[record["id"]] = key
    copies: Copies = defaultdict(Counter)
    rows = {}
    for row, ((stratum, key, other), count) in enumerate(counts.items()):
        subject = stratum.question, pair_key(key, key_of.get(other, "")) if stratum.question == PAIR else key
        if subject in labels.standing:
            copies[subject][stratum] += count
            rows[subject, stratum] = row
    schema = population.records(next(population.version.shards())).schema
    return Matches(gather(strata, copies, labels), pa.Table.from_pylist(list(one_of.values()), schema), rows)


def _labelled(
    population: Population, strata: Strata, shard: Shard, wanted: set[str], private: bool
) -> Iterator[tuple[Stratum, str, dict[str, Any]]]:
    """Each record whose key is wanted, with that key, once for each stratum that it is in."""
    keys = {row: key for row, key in enumerate(content_keys(shard)) if key in wanted}
    if not keys:
        return
    table = population.records(shard)
    records = dict(zip(keys, table.take(list(keys)).to_pylist(), strict=True))
    for frame in (*population.judged_frames(shard, table), *(personal_frames(shard, table) if private else ())):
        for stratum, positions in strata.members(frame):
            for row in np.intersect1d(frame.rows[positions], list(keys)).tolist():
                yield stratum, keys[row], records[row]


def gather(strata: Strata, copies: Copies, labels: Labels) -> dict[Stratum, Evidence]:
    evidence = {stratum: Evidence(size) for stratum, size in strata.sizes.items()}
    for subject, places in copies.items():
        marks = [label.label for label in labels.standing[subject].values()]
        for stratum, count in places.items():
            evidence[stratum].wrong[subject] = marks.count("drop" if stratum.group == KEPT else "keep") / len(marks)
            evidence[stratum].copies[subject] = count
    for draw in weighted_draws(labels):
        places = copies.get(draw.subject, Counter())
        for stratum, count in places.items():
            evidence[stratum].draws.append(draw._replace(weight=draw.weight * count / places.total()))
    return evidence
