from typing import Annotated

from pydantic import Field

from taojin.stages.section import Section


class ExportParams(Section):
    jsonl: bool = False
    """Write corpus/*.jsonl beside the Parquet files."""


class ReportParams(Section):
    examples: Annotated[int, Field(ge=0, le=100)] = 3
    """Example documents per reason for dropping."""
    seed: Annotated[int, Field(ge=0)] = 0
    """Chooses the examples."""
