from typing import Annotated

from pydantic import Field

from taojin.stages.section import DECIDES, Section


class NearParams(Section):
    threshold: Annotated[Annotated[float, Field(ge=0.1, le=1)] | None, DECIDES] = 0.8
    """Drop a document this similar (Jaccard) to one that stays. null: exact copies only."""
    gram_tokens: Annotated[int, Field(ge=1, le=50)] = 5
    """Tokens per n-gram."""
    permutations: Annotated[int, Field(ge=32, le=1024)] = 128
    """The length of a MinHash signature."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1
    """Chooses the permutations."""
    max_comparisons: Annotated[int, Field(ge=1), DECIDES] = 500
    """Candidates verified per document. The report says how often this was not enough."""


class DedupParams(Section):
    near: NearParams = NearParams()
