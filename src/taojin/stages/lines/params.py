from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import AfterValidator, Field

from taojin.stages.section import OneOrMore, Section, Share


def _valid(pattern: str) -> str:
    try:
        for form in (pattern, f"(?:{pattern})"):
            pc.match_substring_regex(pa.array([""]), form)
    except pa.ArrowInvalid as error:
        raise ValueError(f"it should be an RE2 pattern ({error})") from None
    return pattern


Pattern = Annotated[str, Field(min_length=1), AfterValidator(_valid)]


class LinesParams(Section):
    remove_known: bool = True
    """Remove menus, share buttons, copyright and cookie notices, editor credits and the like."""
    recurring_documents: Annotated[int, Field(ge=2)] | None = 10
    """A line in this many different documents may be boilerplate. Copies of one document count once."""
    remove: OneOrMore[Pattern] = Field(default=[])
    """Also remove the lines in which one of these RE2 patterns is found, e.g. ['^本报通讯员']."""
    keep: OneOrMore[Pattern] = Field(default=[])
    """Never remove a line in which one of these is found."""
    join_wrapped: bool = True
    """Join the lines of a paragraph that was wrapped at a fixed width."""
    strip_licence_headers: bool = False
    """Remove the licence comment at the top of source code. Many licences require that it stays."""
    max_boilerplate_share: Share = 0.7
    """Share of the characters that were in boilerplate lines."""
