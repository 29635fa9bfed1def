"""Replace personal data by placeholders: windows first, then RE2 on the windows, then Python on what is left."""

from collections.abc import Collection, Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.text.compiled import Array
from taojin.text.pii.folding import fold_table, fold_windows, skip_back, skip_forward
from taojin.text.pii.kinds import IN_TURN, KINDS, TABLE, find_values
from taojin.text.pii.windows import find_windows
from taojin.text.utf8 import buffers, from_buffers

_PLACEHOLDERS = {kind: f"<{kind.upper()}>".encode() for kind in KINDS}


class _Value(NamedTuple):
    start: int  # in bytes of the whole buffer
    end: int
    kind: str
    row: int


def mask(text: str, kinds: Collection[str] = KINDS) -> str:
    """One text with its personal data replaced. It may hold lone surrogates.

    >>> mask("请拨138 0000 0000或写信到li@example.cn，订单号202401010000123。")
    '请拨<PHONE>或写信到<EMAIL>，订单号202401010000123。'
    """
    data = np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)
    offsets = np.array([0, len(data)], np.int64)
    offsets.flags.writeable = False  # as `buffers` gives them, so that the kernels compile once
    values = _locate(data, offsets, kinds)
    return _splice(data, offsets, values).decode("utf-8", "surrogatepass") if values else text


def mask_all(texts: pa.Array, kinds: Collection[str] = KINDS) -> tuple[pa.Array, Array]:
    """The masked texts, and how many values each one held of each of KINDS."""
    counts = np.zeros((len(texts), len(KINDS)), np.int32)
    if len(texts) == 0:
        return texts, counts
    data, offsets = buffers(texts)
    values = _locate(data, offsets, kinds)
    if texts.null_count:  # Arrow lets a null keep bytes
        values = [value for value in values if texts[value.row].is_valid]
    if not values:
        return texts, counts
    growth = np.zeros(len(offsets), np.int64)
    for start, end, kind, row in values:
        counts[row, KINDS.index(kind)] += 1
        growth[row + 1] += len(_PLACEHOLDERS[kind]) - (end - start)
    masked = pa.LargeStringArray.from_buffers(
        len(texts),
        pa.py_buffer(offsets - offsets[0] + growth.cumsum()),
        pa.py_buffer(_splice(data, offsets, values)),
        texts.is_valid().buffers()[1] if texts.null_count else None,
    )
    return masked.cast(texts.type), counts


def _locate(data: Array, offsets: Array, kinds: Collection[str]) -> list[_Value]:
    """Every kind is looked for, wanted or not, so that none is taken for another."""
    if unknown := set(kinds) - set(KINDS):
        raise ValueError(f"unknown kinds of personal data {sorted(unknown)}: choose from {', '.join(KINDS)}")
    table = fold_table()
    values = []
    for (at, limit, row), text, hinted in _hinted_windows(data, offsets):
        position = 0
        for start, end, kind in find_values(text, hinted):
            # Go one character too far and back, to leave outside the span whatever folding dropped before it.
            first = skip_back(data, skip_forward(data, at, limit, start - position + 1, table), at, 1, table)
            at, position = skip_forward(data, first, limit, end - start, table), end
            if kind in kinds:
                values.append(_Value(first, at, kind, row))
    return values


def _hinted_windows(data: Array, offsets: Array) -> Iterator[tuple[list[int], str, tuple[str, ...]]]:
    """Each window that some kind's hint matches, with its folded text and those kinds."""
    windows = find_windows(data, offsets, fold_table())
    if len(windows) == 0:
        return
    folded = from_buffers(*fold_windows(data, windows, fold_table()))
    hits = [pc.match_substring_regex(folded, TABLE[kind].finder.hint, ignore_case=True).tolist() for kind in IN_TURN]
    for index, flags in enumerate(zip(*hits, strict=True)):
        if any(flags):
            yield windows[index].tolist(), folded[index].as_py(), tuple(compress(IN_TURN, flags))


def _splice(data: Array, offsets: Array, values: list[_Value]) -> bytes:
    pieces: list[bytes | memoryview] = []
    at = offsets[0]
    for start, end, kind, _ in values:
        pieces += [data[at:start].data, _PLACEHOLDERS[kind]]
        at = end
    return b"".join([*pieces, data[at : offsets[-1]].data])
