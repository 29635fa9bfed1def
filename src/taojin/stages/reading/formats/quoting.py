"""Find the rows of a CSV file, whose quoted cells may hold line breaks.

A text that merely starts with a quotation mark would swallow the rows after it. So when a row's quoting turns out
to be broken, the row is only its first line, and the next row starts on the next line.
"""

import numpy as np

from taojin.stages.reading.cutting import after_last_line
from taojin.text.compiled import Array, inline, kernel

_QUOTE, _NEWLINE, _SPACE = b'"\n '


@inline
def _ends_a_cell(data: Array, at: int, delimiter: Array) -> bool:
    """The last byte is a line break, so a match stops before it."""
    matched = 0
    while matched < len(delimiter) and data[at + matched] == delimiter[matched]:
        matched += 1
    return matched == len(delimiter) or data[at] == _NEWLINE


@kernel
def _scan_row(data: Array, at: int, stop: int, delimiter: Array, is_spaced: bool) -> int:
    """Where the row stops making sense: at its closing line break, after a stray quotation mark, or at `stop`."""
    while True:
        while is_spaced and data[at] == _SPACE:
            at += 1
        if data[at] == _QUOTE:
            at += 1
            while at < stop and (data[np.uint64(at)] != _QUOTE or data[at + 1] == _QUOTE):
                at += 2 if data[np.uint64(at)] == _QUOTE else 1
            if at == stop:
                return stop
            at += 1
        else:
            while (data[at] != _NEWLINE and data[at] != delimiter[0]) or not _ends_a_cell(data, at, delimiter):
                at += 1
        if data[at] == _NEWLINE or not _ends_a_cell(data, at, delimiter):
            return at
        at += len(delimiter)


@kernel
def _find_rows(data: Array, line_ends: Array, delimiter: Array, is_spaced: bool, is_final: bool) -> tuple[Array, Array]:
    ends, is_sound = np.empty(len(line_ends), np.int64), np.empty(len(line_ends), np.bool_)
    rows = start = failure = 0
    for line_end in line_ends:
        if line_end <= start:
            continue
        # A cell that is open where a broken row's was would end as that did. Trying again would take quadratic time.
        is_doomed = line_end <= failure
        stop = line_end if is_doomed else len(data)
        at = _scan_row(data, start, stop, delimiter, is_spaced)
        if at == len(data) and not is_final:
            break
        is_sound[rows] = at < stop and data[at] == _NEWLINE
        start, failure = (at + 1, failure) if is_sound[rows] else (line_end, max(failure, at))
        ends[rows], rows = start, rows + 1
    return ends[:rows], is_sound[:rows]


def find_rows(data: bytes, delimiter: str, is_spaced: bool, is_final: bool) -> tuple[Array, Array]:
    """Where each whole row ends, and whether its quoting is sound. Unless `is_final`, an open cell may yet close."""
    lines = np.frombuffer(data, np.uint8, after_last_line(data))
    line_ends = np.flatnonzero(lines == _NEWLINE) + 1
    return _find_rows(lines, line_ends, np.frombuffer(delimiter.encode(), np.uint8), is_spaced, is_final)
