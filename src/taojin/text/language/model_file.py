"""Read a fastText file before the library does: on one that was cut short, fastText hangs or answers nonsense."""

import mmap
import re
import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from taojin.errors import TaojinError

type Array = np.ndarray[Any, Any]

_MAGIC, _VERSION = 793712314, 12
_SUPERVISED = _SOFTMAX = 3
_CENTROIDS = 256
_NOT_WHOLE = (ValueError, TypeError, OverflowError, struct.error)
_ENTRY = re.compile(rb"([^\0]*+)\0.{9}", re.DOTALL)  # a word, a zero byte, a count and a type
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


class Classifier(NamedTuple):
    words: list[bytes]
    labels: list[str]
    weights: Weights


class _Reader:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.header = _Header(*_HEADER.unpack_from(self._data))
        dictionary = re.compile(rb"(?:%b){%d}+" % (_ENTRY.pattern, self.header.entries), re.DOTALL).match(
            self._data, _HEADER.size
        )
        if self.header.magic != _MAGIC or self.header.kind != _SUPERVISED or not dictionary:
            raise ValueError
        self._entries_end = dictionary.end()
        self._at = self._entries_end + 8 * max(self.header.pruned_to, 0)
        self.input = self._matrix(is_quantized := self._numbers("?")[0])
        self.output = self._matrix(self._numbers("?")[0] and is_quantized)

    def entries(self) -> list[bytes]:
        """The words, and then the labels."""
        return _ENTRY.findall(self._data, _HEADER.size, self._entries_end)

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


def load_with_library(path: Path) -> Any:
    import fasttext_pybind  # the `fasttext` wrapper prints a warning, and its `predict` fails under numpy 2

    fasttext = fasttext_pybind.fasttext()
    try:
        _Reader(path)
        fasttext.loadModel(str(path))
    except OSError as error:
        raise TaojinError(f"Cannot read the model {path}: {error.strerror}.") from None
    except (*_NOT_WHOLE, RuntimeError, MemoryError):
        raise TaojinError(f"{path} is not a whole fastText classifier (.bin or .ftz).") from None
    return fasttext


def probability_of(label: str, line: str, fasttext: Any) -> float:
    answers = fasttext.predict(line + "\n", -1, 0.0, "replace")
    return min(next((chance for chance, answer in answers if answer == label), 0.0), 1.0)


def read_classifier(path: Path) -> Classifier | None:
    """A whole classifier, if `softmax` can run it: one with n-grams of characters only, quantized as by default."""
    try:
        file = _Reader(path)
    except _NOT_WHOLE:
        return None
    header, (output, *quantized_output), (codes, *quantizers) = file.header, file.output, file.input
    is_plain = (header.version, header.loss, header.words_in_gram, header.pruned_to) == (_VERSION, _SOFTMAX, 1, -1)
    has_grams = header.buckets > 0 and header.longest_gram > 0 and len(codes) == header.words + header.buckets
    if not (is_plain and has_grams and quantizers) or quantized_output or output.shape[1] != 2 * codes.shape[1]:
        return None
    centroids, *own_norms = quantizers
    norm_codes, norms = own_norms or (np.zeros(len(codes), np.uint8), np.ones(1, np.float32))
    arrays = codes, centroids.reshape(codes.shape[1], _CENTROIDS, 2), norm_codes, norms, output.T
    sizes = header.words, header.buckets, header.shortest_gram, header.longest_gram
    entries, weights = file.entries(), Weights(*sizes, *(array.copy() for array in arrays))
    return Classifier(
        entries[: header.words], [each.decode(errors="replace") for each in entries[header.words :]], weights
    )
