"""The order in which documents claim to be the copy that stays."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.errors import TaojinError
from taojin.stages.dedup.corpus import Corpus, Part
from taojin.stages.dedup.params import DedupParams
from taojin.stages.sources import is_named
from taojin.store.run import Version
from taojin.text.compiled import Array


def precedence(batch: Corpus, tokens: Array, params: DedupParams) -> Array:
    """Earlier runs' documents, which are numbered after the batch; then by source, by length and in input order."""
    ranks = np.full(len(tokens), -1, np.int32)
    ranks[: len(batch)] = _ranks(batch, params.prefer) if params.prefer else 0
    return np.lexsort((-tokens, ranks) if params.keep == "longest" else (ranks,)).astype(np.int32)


def _ranks(batch: Corpus, prefer: list[str]) -> Array:
    ingest = Version(batch.parts[0].shard.folder, "ingest").manifest.step
    declared, ranks = ingest.parameters.get("sources", {}), np.full(len(batch), len(prefer), np.int32)
    # A glob may match nothing in one batch, but a bare word that matches nothing is a misspelt name.
    unknown = {name for name in prefer if name not in declared and not set(name) & set("*?[./")}
    for part, own in zip(batch.parts, batch.ranges(), strict=True):
        for rank, name in reversed(list(enumerate(prefer))):
            if name in declared:
                chosen = pc.is_in(part.ingested("source_name"), pa.array([name]))
            else:
                chosen, known = _in_files(part, name)
                unknown -= {name} if known else set()
            ranks[own][chosen.to_numpy(zero_copy_only=False)] = rank
    if unknown:
        raise TaojinError(f"dedup.prefer: {min(unknown)} is neither a named source nor a file or folder of the input.")
    return ranks


def _in_files(part: Part, pattern: str) -> tuple[pa.Array, bool]:
    """Which documents come from files that match, and whether any record of the shard does."""
    sources = part.shard.measured("ingest", "source")["source"].combine_chunks()
    names = [name for name in sources.unique().to_pylist() if is_named(name, [pattern])]
    return pc.is_in(sources.take(part.measured("row")), pa.array(names, sources.type)), bool(names)
