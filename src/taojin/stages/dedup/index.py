"""The stored fingerprints, in which a later run looks its documents up. docs/dedup.md describes the file.

It covers every document that reached dedup, so it says nothing about who stayed: the verdicts do.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic import BaseModel

from taojin.errors import TaojinError
from taojin.paths import replacing
from taojin.stages.dedup.bands import Banding
from taojin.stages.dedup.corpus import Corpus, Part
from taojin.stages.dedup.exact import EXACT_KEYS
from taojin.stages.dedup.grouping import Entries, Keys, number_mask
from taojin.stages.dedup.params import DedupParams
from taojin.store import files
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


class IndexWriter:
    """Collects the entries while the documents are grouped by their keys."""

    def __init__(self, corpus: Corpus, banding: Banding, params: DedupParams) -> None:
        self._header = Header(settings=settings_of(params), banding=banding, shard_sizes=[p.size for p in corpus.parts])
        bands = [corpus.job.growing(np.uint64) for _ in range(1 + banding.keys_per_document)]
        self.exact, self.near = Entries(len(corpus), bands[:1]), Entries(len(corpus), bands[1:])

    def write(self, path: Path) -> None:
        schema = pa.schema({"entry": pa.uint64()}, {"taojin": self._header.model_dump_json(), "scheme": str(SCHEME)})
        with replacing(path) as partial_path, pa.ipc.new_file(str(partial_path), schema) as file:
            for band in (*self.exact.bands, *self.near.bands):
                file.write_batch(pa.record_batch([band.finish()], schema=schema))


class Index:
    """Mapped, not read: a look-up touches only the pages that its binary searches pass."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with files.open_parts(path) as file:
                notes = pa.ipc.open_file(file).schema.metadata
            if (scheme := int(notes[b"scheme"])) != SCHEME:
                raise TaojinError(f"{path} was hashed by scheme {scheme}, which this taojin lacks. Upgrade taojin.")
            self.header = Header.model_validate_json(notes[b"taojin"])
        except OSError, ValueError, KeyError, TypeError:
            raise TaojinError(f"{path} is missing or damaged. Delete its folder and make that run again.") from None

    def look_up(self, batch: Corpus, near_too: bool) -> Array:
        """The numbers, ascending, of the documents that share a key with one of `batch`."""
        file, mask = pa.ipc.open_file(files.mapped(self._path)), number_mask(sum(self.header.shard_sizes))
        found: Array = np.empty(0, np.uint64)
        fresh: list[Array] = []
        for _, bands in batch.map(partial(_keys, [EXACT_KEYS, *[self.header.banding.keys] * near_too])):
            fresh += [_matches(file.get_batch(band)[0].to_numpy(), keys, mask) for band, keys in enumerate(bands)]
            if sum(map(len, fresh)) > len(found):  # merging only when they have doubled keeps the time linear
                found, fresh = np.unique(np.concatenate([found, *fresh])), []
        return np.unique(np.concatenate([found, *fresh])).astype(np.int64)


def _keys(kinds: list[Keys], part: Part) -> Array:
    return np.concatenate([keys.of(part) for keys in kinds])


def _matches(stored: Array, keys: Array, mask: np.uint64) -> Array:
    wanted = np.unique(keys & ~mask)
    starts = np.searchsorted(stored, wanted)
    sizes = np.searchsorted(stored, wanted | mask, "right") - starts
    return stored[np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())] & mask
