from typing import Annotated, Literal

from pydantic import Field

from taojin.stages.section import Section


class ExportParams(Section):
    jsonl: bool = False
    """Write corpus/*.jsonl beside the Parquet files."""


class ReportParams(Section):
    language: Literal["en", "zh"] = "en"
    """The language that the report opens in: en or zh. It holds both."""
    examples: Annotated[int, Field(ge=0, le=100)] = 3
    """Example documents per reason for dropping."""
    seed: Annotated[int, Field(ge=0)] = 0
    """Chooses the examples, and the samples that are measured before and after."""
    sample_tokens: Annotated[int, Field(ge=1000)] = 200_000
    """Tokens in each of those samples."""
    sample_shards: Annotated[int, Field(ge=1)] | None = 3
    """Shards to draw them from. null reads all, and holds their text in memory."""
    topics: bool | None = None
    """Find topics and their coherence, in a second or two. null: in a workbench, but not in `taojin clean`."""
    topic_count: Annotated[int, Field(ge=2, le=100)] = 10
    """Topics to find."""
