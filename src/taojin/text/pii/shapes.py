"""Find values that one pattern describes, and join finders."""

import re
from collections.abc import Callable, Iterator
from typing import Protocol

from taojin.text.pii.context import Span, pattern


class Finder(Protocol):
    hint: str  # an RE2 pattern that matches every text in which `find` finds something

    def find(self, text: str) -> Iterator[Span]: ...


class ShapeFinder:
    """The value is the group named `value`. The pattern is its own hint, unless it has parts that RE2 lacks."""

    def __init__(self, shape: str, accepts: Callable[[re.Match[str]], object] = bool, hint: str | None = None) -> None:
        self._shape, self._accepts, self.hint = pattern(shape), accepts, hint or shape.replace("?P<value>", "?:")

    def find(self, text: str) -> Iterator[Span]:
        return (match.span("value") for match in self._shape.finditer(text) if self._accepts(match))


class AnyOf:
    """What several finders find. Of two that overlap, the one that starts first stands."""

    def __init__(self, *finders: Finder) -> None:
        self._finders, self.hint = finders, "|".join(finder.hint for finder in finders)

    def find(self, text: str) -> Iterator[Span]:
        floor = 0
        spans = (span for finder in self._finders for span in finder.find(text))
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= floor:
                yield start, end
                floor = end
