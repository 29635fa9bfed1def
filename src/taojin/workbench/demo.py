"""Runs for a notebook to show before the user has any of their own."""

from taojin.api import clean
from taojin.store.folder import WORKBENCH_RUN
from taojin.store.run import Run
from taojin.workbench.bench import Workbench


def sample_variants(*presets: str) -> list[Run]:
    """The sample cleaned under each preset, in the workbench's scratch folder."""
    bench = Workbench.find()
    sample, scratch = bench.root / WORKBENCH_RUN / "sample", bench.folder().scratch
    return [clean(sample, scratch / "presets" / preset, params_file=preset) for preset in presets]
