"""Arrow string arrays as kernels see them: one buffer of valid UTF-8, and where each string starts."""

from typing import Any

import numpy as np
import pyarrow as pa

from taojin.text.compiled import Array, inline

CODE_POINTS = 0x110000


def buffers(texts: pa.Array) -> tuple[Array, Array]:
    """Return `(data, offsets)` without copying the text: string `i` is `data[offsets[i]:offsets[i + 1]]`."""
    _, offsets, data = (texts := texts.cast(pa.large_string())).buffers()
    views = (
        np.frombuffer(data or b"", np.uint8),
        np.frombuffer(offsets, np.int64, len(texts) + 1, texts.offset * 8),
    )
    for view in views:  # numba compiles a kernel again for each mix of writable and read-only arguments
        view.flags.writeable = False
    return views


def from_buffers(data: Array, offsets: Array) -> pa.Array:
    """The inverse of `buffers`."""
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))


@inline
def is_continuation(byte: int) -> bool:
    return byte & 0xC0 == 0x80


@inline
def character_start(data: Array, at: int, stop: int) -> int:
    """The first byte from `at` on that starts a character, or `stop`."""
    while at < stop and is_continuation(data[at]):
        at += 1
    return at


@inline
def previous_character(data: Array, at: int) -> int:
    """The start of the character that ends just before `at`."""
    at -= 1
    while is_continuation(data[at]):
        at -= 1
    return at


@inline
def decode(data: Array, at: int) -> tuple[Any, int]:
    """The code point that starts at byte `at`, and the position after it."""
    i = np.uint64(at)  # an unsigned index spares numba's check for negative ones
    lead = np.int64(data[i])
    if lead < 0x80:
        return lead, at + 1
    second = np.int64(data[i + np.uint64(1)]) & 0x3F
    if lead < 0xE0:
        return (lead & 0x1F) << 6 | second, at + 2
    third = np.int64(data[i + np.uint64(2)]) & 0x3F
    if lead < 0xF0:
        return (lead & 0x0F) << 12 | second << 6 | third, at + 3
    fourth = np.int64(data[i + np.uint64(3)]) & 0x3F
    return (lead & 0x07) << 18 | second << 12 | third << 6 | fourth, at + 4
