from typing import Annotated

from pydantic import AfterValidator, Field

from taojin.stages.section import OneOrMore, Section


def _count_or_share(value: float) -> float | None:
    if isinstance(value, float) and value == 1:  # the share 1.0 is everything, and the count 1 is one record
        return None
    if value >= 1 and value != int(value):
        raise ValueError("it should be a whole number of records, or a share below 1")
    return int(value) if value >= 1 else value


class InputParams(Section):
    path: str | Annotated[OneOrMore[str], Field(min_length=1)] = "data/sample"
    """A file, folder or glob, or a list of them. Put your own in data/raw."""
    sample: Annotated[int | float, Field(gt=0), AfterValidator(_count_or_share)] | None = None
    """Read only a random sample: a number of records (5000) or a share (0.01)."""
    seed: int = 0
    """Chooses the sample."""

    @property
    def paths(self) -> list[str]:
        return [self.path] if isinstance(self.path, str) else self.path
