"""The keys under which documents meet: one per band of a MinHash signature, or per table of SimHash blocks."""

from math import comb
from typing import NamedTuple

import numpy as np

from taojin.stages.dedup import minhash, simhash
from taojin.stages.dedup.corpus import Part
from taojin.stages.dedup.grouping import Keys
from taojin.stages.dedup.params import DEFAULT_THRESHOLD, Method, NearParams
from taojin.text.compiled import Array

_ENOUGH_RECALL = 0.99


class Banding(NamedTuple):
    method: Method
    bands: int
    """For SimHash, blocks."""
    rows: int
    """Signature values, or blocks, in one key."""

    @classmethod
    def of(cls, near: NearParams) -> Banding:
        """Without a threshold, that of the default one: a later run may still look documents up."""
        if near.method == "simhash":
            return cls("simhash", *simhash.blocking(near.max_hamming_bits))
        threshold = near.threshold or DEFAULT_THRESHOLD
        return cls("minhash", *minhash.banding(threshold, near.permutations).tolist())

    @property
    def keys_per_document(self) -> int:
        return self.bands if self.method == "minhash" else comb(self.bands, self.rows)

    def chance(self, similarity: float, hamming_bits: int) -> float:
        """That two documents with this Jaccard index become candidates."""
        if self.method == "minhash":
            return 1 - (1 - similarity**self.rows) ** self.bands
        # A bit differs with the angle between the sets, which are taken to be of one size.
        differs = np.arccos(2 * similarity / (1 + similarity)) / np.pi
        bits = simhash.BITS
        return sum(comb(bits, k) * differs**k * (1 - differs) ** (bits - k) for k in range(hamming_bits + 1))

    def serves(self, near: NearParams) -> bool:
        """Whether these keys find what `near` asks for."""
        if near.threshold is None or self == Banding.of(near):
            return True
        if self.method == "simhash":
            return self.bands - self.rows >= near.max_hamming_bits
        return self.chance(near.threshold, 0) >= _ENOUGH_RECALL

    @property
    def keys(self) -> Keys:
        return Keys(self.keys_per_document, self._keys_of)

    def _keys_of(self, part: Part) -> Array:
        stored = part.measured(f"_{self.method}")
        if self.method == "simhash":
            return simhash.table_keys(stored.to_numpy().copy(), self.bands, self.rows)
        width = stored.type.byte_width // 2
        signatures = np.frombuffer(stored.buffers()[1] or b"", np.uint16, len(stored) * width)
        return minhash.band_keys(signatures.reshape(-1, width).copy(), self.bands, self.rows)
