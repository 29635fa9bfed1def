"""A seeded sample of so many characters from a stream of texts."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.measures.sampling import shuffle_keys
from taojin.store.parquet import column

PASSAGE_CHARS = 2000


def passages(names: pa.Array, texts: pa.Array) -> pa.Table:
    """`name` and `text`, with long texts cut into even parts, so that every character is as likely to be drawn."""
    whole = pa.table({"name": names.cast(pa.string()), "text": texts.cast(pa.large_string())})
    is_long = pc.utf8_length(texts).to_numpy() > PASSAGE_CHARS
    parts = []
    for row in whole.filter(is_long).to_pylist():
        name, text = row.values()
        count = -(-len(text) // PASSAGE_CHARS)
        cuts = [len(text) * i // count for i in range(count + 1)]
        parts += [{"name": f"{name} part {i}", "text": text[cuts[i] : cuts[i + 1]]} for i in range(count)]
    return pa.concat_tables([whole.filter(~is_long), pa.Table.from_pylist(parts, whole.schema)]).combine_chunks()


class Reservoir:
    """Holds the passages with the lowest keys, as many as make up `chars` characters."""

    def __init__(self, chars: int, seed: int) -> None:
        self._chars, self._seed = chars, seed
        self._keys, self._lengths = np.empty(0, np.uint64), np.empty(0, np.int64)
        self._texts = pa.array([], pa.large_string())

    def add(self, found: pa.Table) -> None:
        keys, texts = shuffle_keys(column(found, "name"), self._seed), column(found, "text")
        if self._lengths.sum() >= self._chars:
            texts, keys = texts.filter(keys < self._keys[-1]), keys[keys < self._keys[-1]]
        keys, lengths = np.append(self._keys, keys), np.append(self._lengths, pc.utf8_length(texts).to_numpy())
        order = np.argsort(keys, kind="stable")
        order = order[: np.searchsorted(np.cumsum(lengths[order]), self._chars) + 1]
        self._keys, self._lengths = keys[order], lengths[order]
        self._texts = pa.concat_arrays([self._texts, texts]).take(order)

    def texts(self) -> list[str]:
        return self._texts.to_pylist()
