"""An edit as the few bytes that it changed, so that a corpus version need not store the whole text again.

A patch is a series of splices. Each is three 32-bit little-endian counts, of bytes to copy from the old text, to skip
in it and to insert, followed by the bytes to insert. What is left of the old text after the last one is copied.
"""

import numpy as np
import pyarrow as pa

from taojin.text.compiled import Array, inline, kernel, lean
from taojin.text.utf8 import buffers, from_buffers

_HEAD = 12
_ANCHOR = 16  # equal bytes that end a splice. It is more than a head, so a patch is never much longer than its text.
_SLOT_BITS = 12
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


def diff(old: pa.Array, picks: Array, new: pa.Array, new_picks: Array) -> pa.Array:
    """The patches that turn the texts `old[picks]` into `new[new_picks]`. Both picks must ascend."""
    made = _diff(*buffers(old), picks.astype(np.int64), *buffers(new), new_picks.astype(np.int64))
    return from_buffers(*made).view(pa.large_binary())


def patch(old: pa.Array, picks: Array, patches: pa.Array, owners: Array) -> pa.Array:
    """The texts `old[picks]`, each with the patch that `owners` names, or as it is where that is negative."""
    changes = buffers(patches.view(pa.large_string()))
    return from_buffers(*_patch(*buffers(old), picks.astype(np.int64), *changes, owners.astype(np.int64)))


@kernel
def _diff(old: Array, bounds: Array, picks: Array, new: Array, offsets: Array, new_picks: Array) -> tuple[Array, Array]:
    out = np.empty(offsets[-1] - offsets[0] + _HEAD * len(picks), np.uint8)
    ends, seen, written = np.zeros(len(picks) + 1, np.int64), np.full((2, 1 << _SLOT_BITS), -1), 0
    for text, pick in enumerate(picks):
        i, old_end, j, new_end = bounds[pick], bounds[pick + 1], offsets[new_picks[text]], offsets[new_picks[text] + 1]
        while True:
            same = _common(old[i:old_end], new[j:new_end])
            i, j = i + same, j + same
            if i == old_end and j == new_end:
                break
            next_i, next_j = _meet(old[:old_end], i, new[:new_end], j, seen)
            for at, count in enumerate((same, next_i - i, next_j - j)):
                for byte in range(4):
                    out[written + 4 * at + byte] = count >> 8 * byte & 255
            written = _copy(new[j:next_j], out, written + _HEAD)
            i, j = next_i, next_j
        ends[text + 1] = written
    return out[:written], ends


@inline
def _common(a: Array, b: Array) -> int:
    """How many bytes two texts start with in common."""
    same, most = 0, min(len(a), len(b))
    while same + _ANCHOR <= most and _agree(a, same, b, same):
        same += _ANCHOR
    while same < most and a[np.uint64(same)] == b[np.uint64(same)]:
        same += 1
    return same


@inline
def _agree(a: Array, i: int, b: Array, j: int) -> bool:
    differing = np.uint8(0)
    for k in range(_ANCHOR):  # with no way out of it, this loop becomes a few vector instructions
        differing |= np.uint8(a[np.uint64(i + k)] ^ b[np.uint64(j + k)])
    return bool(differing == 0)


@lean
def _meet(old: Array, i: int, new: Array, j: int, seen: Array) -> tuple[int, int]:
    """The nearest places from `i` and `j` on at which the texts agree again, or else their ends.

    Both are walked in step. `seen` holds for each the first place of every run of bytes that was passed, by its hash.
    """
    for step in range(max(len(old) - i, len(new) - j) - _ANCHOR + 1):
        there = _pass(old, i, step, new, j, seen[0], seen[1])
        if there >= 0:
            return i + step, there
        there = _pass(new, j, step, old, i, seen[1], seen[0])
        if there >= 0:
            return there, j + step
    return len(old), len(new)


@inline
def _pass(own: Array, start: int, step: int, other: Array, other_start: int, seen: Array, other_seen: Array) -> int:
    """Note the run at `start + step`. Return where the other text had it, or -1."""
    here, ends = start + step, np.uint64(0)
    if here + _ANCHOR > len(own):
        return -1
    for k in range(4):
        ends |= np.uint64(own[np.uint64(here + k)]) << np.uint64(8 * k)
        ends |= np.uint64(own[np.uint64(here + _ANCHOR - 4 + k)]) << np.uint64(32 + 8 * k)
    slot = ends * _SPREAD >> np.uint64(64 - _SLOT_BITS)
    if other_seen[slot] >= other_start and _agree(own, here, other, other_seen[slot]):
        return int(other_seen[slot])
    if seen[slot] < start:
        seen[slot] = here
    return -1


@kernel
def _patch(
    old: Array, bounds: Array, picks: Array, patches: Array, offsets: Array, owners: Array
) -> tuple[Array, Array]:
    room = offsets[-1] - offsets[0]
    for pick in picks:
        room += bounds[pick + 1] - bounds[pick]
    out, ends, written = np.empty(room, np.uint8), np.zeros(len(picks) + 1, np.int64), 0
    for text, owner in enumerate(owners):
        rest = old[bounds[picks[text]] : bounds[picks[text] + 1]]
        splices = patches[offsets[owner] : offsets[owner + 1]] if owner >= 0 else patches[:0]
        while len(splices) >= _HEAD:  # slices stay in bounds, so a damaged patch cannot reach past its text
            copied, skipped, inserted = _count(splices, 0), _count(splices, 4), _count(splices, 8)
            written = _copy(splices[_HEAD : _HEAD + inserted], out, _copy(rest[:copied], out, written))
            rest, splices = rest[copied + skipped :], splices[_HEAD + inserted :]
        ends[text + 1] = written = _copy(rest, out, written)
    return out[:written], ends


@inline
def _count(data: Array, at: int) -> int:
    low, high = np.int64(data[at]) | np.int64(data[at + 1]) << 8, np.int64(data[at + 2]) | np.int64(data[at + 3]) << 8
    return int(low | high << 16)


@inline
def _copy(source: Array, out: Array, at: int) -> int:
    target = out[at:]
    for k in range(len(source)):
        target[k] = source[k]
    return at + len(source)
