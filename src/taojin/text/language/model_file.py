"""Read a fastText file before the library does: on one that was cut short, fastText hangs or answers nonsense."""

import mmap
import re
import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

Array = np.ndarray[Any, Any]

_MAGIC, _VERSION = 793712314, 12
_SUPERVISED = _SOFTMAX = 3
_CENTROIDS = 256
_HEADER = struct.Struct("<ii20xi5i12xii12xq")


class _Header(NamedTuple):
    magic: int
    version: int
    words_in_gram: int
    loss: int
    kind: int
    buckets: int
    shortest_gram: int
    longest_gram: int
    entries: int
    words: int
    pruned_to: int
    """-1 if every bucket has its row."""


class Weights(NamedTuple):
    """A quantized classifier. Its rows are those of the words, and then those of the n-grams' buckets."""

    words: int
    buckets: int
    shortest_gram: int
    longest_gram: int
    codes: Array
    centroids: Array
    norm_codes: Array
    norms: Array
    output: Array
    """Dimensions by labels."""


class _Reader:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.header = _Header(*_HEADER.unpack_from(self._data))
        # An entry is a word, a zero byte, a count and a type.
        dictionary = re.compile(rb"(?s)(?:[^\0]*+\0.{9}){%d}+" % self.header.entries).match(self._data, _HEADER.size)
        if self.header.magic != _MAGIC or self.header.kind != _SUPERVISED or not dictionary:
            raise ValueError
        self._at = dictionary.end() + 8 * max(self.header.pruned_to, 0)
        self.input = self._matrix(is_quantized := self._numbers("?")[0])
        self.output = self._matrix(self._numbers("?")[0] and is_quantized)

    def _matrix(self, is_quantized: bool) -> list[Array]:
        """The matrix alone, or its codes and centroids, and then those of the rows' norms if they are kept apart."""
        if not is_quantized:
            return [self._array("<f4", *self._numbers("qq"))]
        has_norms, rows, columns, size = self._numbers("?qqi")
        codes = self._array("u1", size).reshape(rows, -1)
        parts = [codes, self._centroids(columns)]
        return [*parts, self._array("u1", rows), self._centroids(1)] if has_norms else parts

    def _centroids(self, columns: int) -> Array:
        self._numbers("4i")
        return self._array("<f4", _CENTROIDS * columns)

    def _numbers(self, form: str) -> tuple[Any, ...]:
        start, self._at = self._at, self._at + struct.calcsize(f"<{form}")
        return struct.unpack_from(f"<{form}", self._data, start)

    def _array(self, kind: str, *shape: int) -> Array:
        array = np.ndarray(shape, kind, self._data, self._at)
        self._at += array.nbytes
        return array


def is_classifier(path: Path) -> bool:
    """Whether the file is a whole supervised fastText model, quantized or not."""
    try:
        _Reader(path)
    except (ValueError, TypeError, OverflowError, struct.error):
        return False
    return True


def read_weights(path: Path) -> Weights | None:
    """Those of a classifier that `softmax` can run: one with n-grams of characters only, quantized as by default."""
    file = _Reader(path)
    header, (output, *quantized_output), (codes, *quantizers) = file.header, file.output, file.input
    is_plain = (header.version, header.loss, header.words_in_gram, header.pruned_to) == (_VERSION, _SOFTMAX, 1, -1)
    has_grams = header.buckets > 0 and header.longest_gram > 0 and len(codes) == header.words + header.buckets
    if not (is_plain and has_grams and quantizers) or quantized_output or output.shape[1] != 2 * codes.shape[1]:
        return None
    centroids, *own_norms = quantizers
    norm_codes, norms = own_norms or (np.zeros(len(codes), np.uint8), np.ones(1, np.float32))
    arrays = codes, centroids.reshape(codes.shape[1], _CENTROIDS, 2), norm_codes, norms, output.T
    sizes = header.words, header.buckets, header.shortest_gram, header.longest_gram
    return Weights(*sizes, *(array.copy() for array in arrays))
