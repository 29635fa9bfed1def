"""Find the labelled records in a run, which need not be the run that they were drawn from."""

from collections import Counter, defaultdict
from typing import NamedTuple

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
    records,
)
from taojin.analysis.review.strata import Strata, Stratum

Copies = dict[Subject, Counter[Stratum]]
"""Where a subject's records are in the run. There are several if the input repeats a text."""


class Matches(NamedTuple):
    evidence: dict[Stratum, Evidence]
    records: pa.Table
    """One labelled record for each subject and stratum."""
    rows: dict[tuple[Subject, Stratum], int]


def match(population: Population, labels: Labels) -> Matches:
    private = any(question in (MASKED, UNMASKED) for question, _ in labels.standing)
    strata = Strata(frame for kind in {False, private} for frame in population.frames(kind))
    wanted = {part for _, key in labels.standing for part in key.split("+")}
    key_of: dict[str, str] = {}
    found: list[tuple[Stratum, str, str, int]] = []
    tables, stored = [], 0
    for shard in population.version.shards():
        keys = {row: key for row, key in enumerate(content_keys(shard)) if key in wanted}
        table, held = records(shard), np.array(list(keys), int)
        tables.append(table.take(held))
        key_of.update(zip(tables[-1]["id"].to_pylist(), keys.values(), strict=True))
        nearest = tables[-1]["_nearest"].to_pylist()
        for frame in (*population.judged_frames(shard, table), *(personal_frames(shard, table) if private else ())):
            for stratum, positions in strata.members(frame):
                for at in np.flatnonzero(np.isin(held, frame.rows[positions])).tolist():
                    found.append((stratum, keys[held[at]], nearest[at], stored + at))
        stored += len(held)
    copies: Copies = defaultdict(Counter)
    rows = {}
    for stratum, key, other, row in found:
        subject = stratum.question, pair_key(key, key_of.get(other, "")) if stratum.question == PAIR else key
        if subject in labels.standing:
            copies[subject][stratum] += 1
            rows[subject, stratum] = row
    return Matches(gather(strata, copies, labels), pa.concat_tables(tables), rows)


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
