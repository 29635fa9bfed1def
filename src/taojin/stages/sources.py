"""Named parts of the input, each of which may have a fixed content type and thresholds of its own."""

from fnmatch import fnmatchcase
from typing import Any, Self

from pydantic import model_validator

from taojin.stages.section import OneOrMore, Section
from taojin.text.content.types import ContentType


class NamedSource(Section):
    files: OneOrMore[str] | None = None
    """Globs for the ledger's `source`, or for its last part."""
    where: dict[str, Any] | None = None
    """Fields, each with the value, or the list of values, that a record must have."""
    content_type: ContentType | None = None
    set: dict[str, Any] | None = None
    """Thresholds for these records, by their keys in params.yaml."""

    @model_validator(mode="after")
    def _chooses_something(self) -> Self:
        if not self.files and not self.where:
            raise ValueError("a source needs `files` or `where`")
        return self


type Sources = dict[str, NamedSource]


def is_named(source: str, patterns: list[str]) -> bool:
    """A pattern may leave out leading folders, or give ones that `source` leaves out, such as data/raw."""
    parts = source.casefold().split("/")
    for pattern in (
        pattern.casefold().replace("**/", "").rstrip("/").removeprefix("data/raw/") for pattern in patterns
    ):
        if any(fnmatchcase("/".join(parts[i:]), form) for i in range(len(parts)) for form in (pattern, f"{pattern}/*")):
            return True
    return False
