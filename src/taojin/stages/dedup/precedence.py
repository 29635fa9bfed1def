"""The order in which documents claim to be the copy that stays."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.engine.spill import blocks
from taojin.errors import TaojinError
from taojin.stages.dedup.corpus import Corpus, Part
from taojin.stages.dedup.params import DedupParams
from taojin.stages.sources import is_named
from taojin.store.run import Version
from taojin.text.compiled import Array


def precedence(batch: Corpus, tokens: Array, params: DedupParams) -> Array:
    """Earlier runs' documents, which are numbered after the batch; then by source, by length and in input order.

    Each rank's part of the order is sorted where it lies on disk, with the numbers in the low half of the sort keys.
    """
    ranks, order, end = _ranks(batch, len(tokens), params.prefer), batch.job.filled(len(tokens), np.int64), 0
    for rank in range(-1, len(params.prefer) + 1):
        start = end
        for some in blocks(len(tokens)):
            numbers = some.start + np.flatnonzero(ranks[some] == rank)
            shortness = -tokens[numbers].astype(np.int64) if params.keep == "longest" else 0
            order[end : end + len(numbers)] = shortness << 32 | numbers
            end += len(numbers)
        order[start:end].sort()
    order &= 0xFFFFFFFF
    return order


def _ranks(batch: Corpus, documents: int, prefer: list[str]) -> Array:
    ranks = batch.job.filled(documents, np.int16, -1)
    ranks[: len(batch)] = len(prefer)
    if not prefer:
        return ranks
    declared = set(Version(batch.parts[0].shard.folder, "ingest").manifest.step.parameters.get("sources", {}))
    # A glob may match nothing in one batch, but a bare word that matches nothing is a misspelt name.
    unknown = {name for name in prefer if name not in declared and not set(name) & set("*?[./")}
    found = batch.job.engine.map(partial(_ranks_in, prefer, declared), batch.parts)
    for rows, (own, known) in zip(batch.ranges(), found, strict=True):
        ranks[rows] = own
        unknown -= known
    if unknown:
        raise TaojinError(f"dedup.prefer: {min(unknown)} is neither a named source nor a file or folder of the input.")
    return ranks


def _ranks_in(prefer: list[str], declared: set[str], part: Part) -> tuple[Array, set[str]]:
    """The ranks, and the names in `prefer` that match a file of this shard."""
    ranks, known = np.full(part.size, len(prefer)), set()
    for rank, name in reversed(list(enumerate(prefer))):
        if name in declared:
            chosen = pc.is_in(part.ingested("source_name"), pa.array([name]))
        else:
            chosen, matches = _in_files(part, name)
            known |= {name} if matches else set()
        ranks[chosen.to_numpy(zero_copy_only=False)] = rank
    return ranks, known


def _in_files(part: Part, pattern: str) -> tuple[pa.Array, bool]:
    """Which documents come from files that match, and whether any record of the shard does."""
    sources = part.shard.measured("ingest", "source")["source"].combine_chunks()
    names = [name for name in sources.unique().to_pylist() if is_named(name, [pattern])]
    return pc.is_in(sources.take(part.measured("row")), pa.array(names, sources.type)), bool(names)
