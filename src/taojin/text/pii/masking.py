"""Replace personal data by placeholders: windows first, then RE2 on the windows, then Python on what is left."""

from collections.abc import Collection, Iterator
from functools import cache, partial
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.text.compiled import Array
from taojin.text.pattern_set import NOT_FOUND, PatternSet
from taojin.text.pii.clues import class_table
from taojin.text.pii.folding import fold_table, fold_windows, skip_back, skip_forward
from taojin.text.pii.json_texts import OPENING, keep_valid
from taojin.text.pii.kinds import IN_TURN, KINDS, TABLE, find_values
from taojin.text.pii.placeholders import Value, replace, replace_all
from taojin.text.pii.windows import find_windows
from taojin.text.utf8 import from_buffers


def mask(text: str, kinds: Collection[str] = KINDS) -> str:
    """One text with its personal data replaced. It may hold lone surrogates.

    >>> mask("请拨138 0000 0000或写信到li@example.cn，订单号202401010000123。")
    '请拨<PHONE>或写信到<EMAIL>，订单号202401010000123。'
    """
    return keep_valid(text, replace(text, partial(locate, kinds=kinds)))


def mask_all(texts: pa.Array, kinds: Collection[str] = KINDS) -> tuple[pa.Array, Array]:
    """The masked texts, and how many values each one held of each of KINDS."""
    masked, counts = replace_all(texts, partial(locate, kinds=kinds), KINDS)
    may_be_json: Array = counts.sum(axis=1) > 0
    may_be_json[may_be_json] = pc.match_substring_regex(texts.filter(may_be_json), OPENING)
    if may_be_json.any():
        before, after = (one.filter(may_be_json).to_pylist() for one in (texts, masked))
        valid = map(keep_valid, before, after, strict=True)
        masked = pc.replace_with_mask(masked, may_be_json, pa.array(list(valid), masked.type))
    return masked, counts


def locate(data: Array, offsets: Array, kinds: Collection[str] = KINDS) -> list[Value]:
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
                values.append(Value(first, at, kind, row))
    return values


def _hinted_windows(data: Array, offsets: Array) -> Iterator[tuple[list[int], str, tuple[str, ...]]]:
    """Each window that some kind's hint matches, with its folded text and those kinds."""
    windows = find_windows(data, offsets, fold_table(), class_table())
    if len(windows) == 0:
        return
    folded, clues = from_buffers(*fold_windows(data, windows, fold_table())), windows[:, 3]
    hinted = np.zeros((len(windows), len(IN_TURN)), bool)
    for turn, kind in enumerate(IN_TURN):
        if len(rows := np.flatnonzero(clues & TABLE[kind].clues)):
            hinted[rows, turn] = _hint(kind).first_found(folded.take(rows)) != NOT_FOUND
    for row in np.flatnonzero(hinted.any(axis=1)):
        yield windows[row, :3].tolist(), folded[row].as_py(), tuple(compress(IN_TURN, hinted[row]))


@cache
def _hint(kind: str) -> PatternSet:
    return PatternSet([TABLE[kind].finder.hint])
