"""Put placeholders in place of the values that some function has located in UTF-8 text."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from taojin.text.compiled import Array
from taojin.text.pii.escapes import escaped_spans, unescape
from taojin.text.utf8 import buffers


class Value(NamedTuple):
    start: int  # in bytes of the whole buffer
    end: int
    kind: str
    row: int


type Locate = Callable[[Array, Array], list[Value]]
"""From the data and offsets of a string array to its values, in order and without overlaps."""


@functools.cache
def placeholder(kind: str) -> str:
    return f"<{kind.upper()}>"


def replace(text: str, locate: Locate) -> str:
    """One text, which may hold lone surrogates."""
    data = np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)
    offsets = np.array([0, len(data)], np.int64)
    offsets.flags.writeable = False  # as `buffers` gives them, so that the kernels compile once
    values = _through_escapes(data, offsets, locate)
    return _splice(data, offsets, values).decode("utf-8", "surrogatepass") if values else text


def replace_all(texts: pa.Array, locate: Locate, kinds: Sequence[str]) -> tuple[pa.Array, Array]:
    """The masked texts, and how many values each one held of each of `kinds`."""
    counts = np.zeros((len(texts), len(kinds)), np.int32)
    if len(texts) == 0:
        return texts, counts
    data, offsets = buffers(texts)
    values = _through_escapes(data, offsets, locate)
    if texts.null_count:  # Arrow lets a null keep bytes
        values = [value for value in values if texts[value.row].is_valid]
    if not values:
        return texts, counts
    growth = np.zeros(len(offsets), np.int64)
    for start, end, kind, row in values:
        counts[row, kinds.index(kind)] += 1
        growth[row + 1] += len(placeholder(kind)) - (end - start)
    masked = pa.LargeStringArray.from_buffers(
        len(texts),
        pa.py_buffer(offsets - offsets[0] + growth.cumsum()),
        pa.py_buffer(_splice(data, offsets, values)),
        texts.is_valid().buffers()[1] if texts.null_count else None,
    )
    return masked.cast(texts.type), counts


def _through_escapes(data: Array, offsets: Array, locate: Locate) -> list[Value]:
    if (plain := unescape(data, offsets)) is None:
        return locate(data, offsets)
    values = locate(*plain)
    spans = np.array([(value.start, value.end, value.row) for value in values], np.int64).reshape(-1, 3)
    moved = escaped_spans(data, offsets, plain[1], spans).tolist()
    return [Value(start, end, value.kind, value.row) for (start, end), value in zip(moved, values, strict=True)]


def _splice(data: Array, offsets: Array, values: list[Value]) -> bytes:
    pieces: list[bytes | memoryview] = []
    at = offsets[0]
    for start, end, kind, _ in values:
        pieces += [data[at:start].data, placeholder(kind).encode()]
        at = end
    return b"".join([*pieces, data[at : offsets[-1]].data])
