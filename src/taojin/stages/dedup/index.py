"""The stored fingerprints, in which a later run looks its documents up. docs/dedup.md describes the file.

It covers every document that reached dedup, so it says nothing about who stayed: the verdicts do.
"""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from taojin.errors import TaojinError
from taojin.paths import replacing
from taojin.stages.dedup.bands import Banding, Keys, entries, number_mask
from taojin.stages.dedup.corpus import Corpus
from taojin.stages.dedup.params import DedupParams
from taojin.text.compiled import Array

SCHEME = 1
"""Names the way from a text to its keys. A change of any hash needs a new number; a test holds them fixed."""


class Header(BaseModel):
    settings: dict[str, Any]
    banding: Banding
    shard_sizes: list[int]


def settings_of(params: DedupParams) -> dict[str, Any]:
    """The parameters that fingerprints depend on."""
    names = ["method", "gram_tokens", "seed", *["permutations"] * (params.near.method == "minhash")]
    return {"dedup.exact.fold": params.exact.fold} | {
        f"dedup.near.{name}": getattr(params.near, name) for name in names
    }


def with_exact(corpus: Corpus, bands: Iterable[Array]) -> Iterable[Array]:
    """The keys in the file's order."""
    return chain([corpus.measured("_exact_low", np.uint64)], bands)


def write_index(path: Path, corpus: Corpus, keys: Keys, params: DedupParams) -> None:
    header = Header(settings=settings_of(params), banding=keys.banding, shard_sizes=[p.size for p in corpus.parts])
    schema = pa.schema({"entry": pa.uint64()}, {"taojin": header.model_dump_json(), "scheme": str(SCHEME)})
    with replacing(path) as partial, pa.ipc.new_file(str(partial), schema) as file:
        for band in with_exact(corpus, keys):
            file.write_batch(pa.record_batch([entries(band)], schema=schema))


class Index:
    """Mapped, not read: a look-up touches only the pages that its binary searches pass."""

    def __init__(self, path: Path) -> None:
        try:
            self._file = pa.ipc.open_file(pa.memory_map(str(path)))
            notes = self._file.schema.metadata
            if (scheme := int(notes[b"scheme"])) != SCHEME:
                raise TaojinError(f"{path} was hashed by scheme {scheme}, which this taojin lacks. Upgrade taojin.")
            self.header = Header.model_validate_json(notes[b"taojin"])
        except (OSError, ValueError, KeyError, TypeError):
            raise TaojinError(f"{path} is missing or damaged. Delete its folder and make that run again.") from None

    def look_up(self, bands: Iterable[Array]) -> Array:
        """The numbers, ascending, of the documents that have any of these keys."""
        mask, found = number_mask(sum(self.header.shard_sizes)), np.empty(0, np.uint64)
        for band, keys in enumerate(bands):
            stored, wanted = self._file.get_batch(band)[0].to_numpy(), np.unique(keys & ~mask)
            starts = np.searchsorted(stored, wanted)
            sizes = np.searchsorted(stored, wanted | mask, "right") - starts
            places = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
            found = np.union1d(found, stored[places] & mask)
        return found.astype(np.int64)
