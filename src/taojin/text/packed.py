"""Eight bytes in one number, so that hashing a word takes a fixed number of steps and no branch."""

from typing import Any

import numpy as np

from taojin.text.blocks import first
from taojin.text.compiled import Array, inline

PACKED = 8
_EACH_BYTE = np.uint64(0x0101010101010101)


@inline
def packed_at(data: Array, at: int) -> Any:
    """Eight bytes as one number, with the first one lowest. The compiler makes it a single load."""
    packed = np.uint64(0)
    for step in range(PACKED):
        packed |= np.uint64(data[np.uint64(at + step)]) << np.uint64(8 * step)
    return packed


@inline
def next_letters(data: Array, at: int, stop: int) -> tuple[int, Any]:
    """Up to eight ASCII letters from `at` on: how many, and those packed in lower case. Near `stop`, there are none."""
    if at + PACKED > stop:
        return 0, np.uint64(0)
    packed = packed_at(data, at) | _EACH_BYTE * np.uint64(0x20)
    # A byte's highest bit holds the answer. A carry comes only from a byte beyond ASCII, where the letters end anyway.
    from_a, past_z = packed + _EACH_BYTE * np.uint64(0x80 - 0x61), packed + _EACH_BYTE * np.uint64(0x80 - 0x7B)
    return first(np.int64((~from_a | past_z | packed) & _EACH_BYTE * np.uint64(0x80))) >> 3, packed


@inline
def byte_of(packed: Any, step: int) -> Any:
    return packed >> np.uint64(8 * step) & np.uint64(0xFF)
