"""The `execution` section of params.yaml: where a run works, and with how much. None of it changes a result."""

from typing import Annotated, Literal

from pydantic import Field

from taojin.stages.section import Section


class ExecutionParams(Section):
    engine: Literal["local", "ray"] = "local"
    """local, or ray for an existing Ray cluster. Nothing in this section changes a result."""
    workers: Annotated[int, Field(ge=1)] | None = None
    """Processes to use. null: one per core, within a container's limits."""
    memory_mb: Annotated[float, Field(ge=0.01)] = 128
    """Memory per process for the steps that see the whole corpus. The rest goes to disk."""
