"""Quick 64-bit hashes of strings, for finding equal ones within a run. They are not stored."""

from typing import Any

import numpy as np
import pyarrow as pa

from taojin.text.compiled import Array, inline, kernel
from taojin.text.tokens import combine
from taojin.text.utf8 import buffers


def hash_strings(strings: pa.Array) -> Array:
    return _hashes(*buffers(strings))


@inline
def hash_bytes(data: Array, start: int, stop: int) -> Any:
    value = np.uint64(1)
    for at in range(np.uint64(start), np.uint64(stop)):
        value = combine(value, data[at])
    return value


@kernel
def _hashes(data: Array, offsets: Array) -> Array:
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for i in range(len(hashes)):
        hashes[i] = hash_bytes(data, offsets[i], offsets[i + 1])
    return hashes
