"""RE2 patterns that stay compiled. RE2 builds its automaton as it goes, and Arrow would start anew with each call."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import re2

from taojin.text.compiled import Array
from taojin.text.utf8 import buffers

NOT_FOUND = -1
_MOST_MEMORY = 32 << 20  # a full automaton is thrown away and built again


def _options() -> re2.Options:
    options = re2.Options()
    options.case_sensitive, options.never_capture, options.max_mem = False, True, _MOST_MEMORY
    return options


class PatternSet:
    """Patterns that are sought together, without regard to case."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._set = re2.Set.SearchSet(_options())
        for pattern in patterns:
            self._set.Add(pattern)
        self._set.Compile()

    def first_found(self, texts: pa.Array) -> Array:
        """For each text, the place of the first pattern that matches it, or `NOT_FOUND`."""
        matches = map(self._set.Match, texts.cast(pa.large_binary()).to_numpy(zero_copy_only=False))
        return np.array([min(places) if places else NOT_FOUND for places in matches], np.int64)


class LinePatterns(PatternSet):
    """Patterns for whole lines, of which few match. One search through all the lines spares a call for each."""

    def __init__(self, patterns: Sequence[str]) -> None:
        super().__init__(f"^(?:{pattern})$" for pattern in patterns)
        options = _options()
        options.never_nl = True
        self._any = re2.compile(f"(?m)^(?:{'|'.join(patterns)})$".encode(), options)

    def first_found(self, texts: pa.Array) -> Array:
        nothing, line_break = pa.array(["", "\n"], texts.type)
        data, offsets = buffers(pc.binary_join_element_wise(texts, nothing, line_break))
        rows = np.searchsorted(offsets, [match.start() for match in self._any.finditer(data[: offsets[-1]].tobytes())])
        found = np.full(len(texts), NOT_FOUND)
        found[rows] = super().first_found(texts.take(rows))
        return found
