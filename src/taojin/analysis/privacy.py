"""What is shown of a corpus hides personal names whenever the corpus itself does."""

from contextlib import AbstractContextManager

from taojin.stages.safety.params import SafetyParams
from taojin.stages.safety.personal.masking import names_model
from taojin.store.run import Run
from taojin.text.excerpt import masking_names


def hides_names(run: Run) -> bool:
    return bool(_safety(run).pii.names)


def shown_as(*runs: Run) -> AbstractContextManager[None]:
    """Within it, excerpts mask names if any of the runs does."""
    hiding = next(filter(hides_names, runs), None)
    return masking_names(hiding is not None, names_model(_safety(hiding).pii) if hiding else None)


def _safety(run: Run) -> SafetyParams:
    used = (step.parameters["safety"] for step in run.manifest.steps if step.stage == "safety")
    return SafetyParams.model_validate(next(used, {}))
