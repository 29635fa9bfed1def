"""Check a fastText file before loading it: on one that was cut short, fastText hangs or answers nonsense."""

import mmap
import re
import struct
from pathlib import Path

MAGIC = 793712314
SUPERVISED = 3
CENTROIDS = 256
# The magic number, the kind of model among the training arguments, and the sizes of the dictionary.
HEADER = struct.Struct("<i32xi24xi16xq")


def is_classifier(path: Path) -> bool:
    """Whether the file is a whole supervised fastText model, quantized or not."""
    with path.open("rb") as file:
        try:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return _is_whole(data)
        except (ValueError, IndexError, OverflowError, struct.error):
            return False


def _is_whole(data: mmap.mmap) -> bool:
    magic, kind, entries, pruned = HEADER.unpack_from(data)
    if magic != MAGIC or kind != SUPERVISED:
        return False
    # An entry is a word, a zero byte, a count and a type.
    dictionary = re.compile(rb"(?s)(?:[^\0]*+\0.{9}){%d}+" % entries).match(data, HEADER.size)
    if not dictionary:
        return False
    at = dictionary.end() + 8 * max(pruned, 0)
    quantized = bool(data[at])
    at = _skip_matrix(data, at + 1, quantized)
    return _skip_matrix(data, at + 1, quantized and bool(data[at])) <= len(data)


def _skip_matrix(data: mmap.mmap, at: int, quantized: bool) -> int:
    if not quantized:
        rows, columns = struct.unpack_from("<qq", data, at)
        return at + 16 + 4 * rows * columns
    has_norms, rows, columns, codes = struct.unpack_from("<?qqi", data, at)
    at += 21 + codes + 16 + 4 * CENTROIDS * columns
    return at + rows + 16 + 4 * CENTROIDS if has_norms else at
