"""Quick 64-bit hashes of strings, for finding equal ones within a run. They are not stored."""

import numpy as np
import pyarrow as pa

from taojin.text.compiled import Array, kernel
from taojin.text.tokens import combine
from taojin.text.utf8 import buffers


def hash_strings(strings: pa.Array) -> Array:
    return _hashes(*buffers(strings))


@kernel
def _hashes(data: Array, offsets: Array) -> Array:
    hashes = np.ones(len(offsets) - 1, np.uint64)
    for i in range(len(hashes)):
        for byte in data[offsets[i] : offsets[i + 1]]:
            hashes[i] = combine(hashes[i], byte)
    return hashes
