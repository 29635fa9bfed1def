"""A run in numbers, for metrics.json, `dvc metrics diff` and MLflow."""

from typing import Any

from taojin.analysis.measures.results import measures
from taojin.store.run import Run


def metrics(run: Run) -> dict[str, Any]:
    total, steps = run.counts, run.manifest.steps
    return {
        "retention": _share(total.kept, total.documents_in),
        "char_retention": _share(total.chars_kept, steps[0].counts.chars_kept),
        "records": total.documents_in,
        "kept": total.kept,
        "dropped": total.dropped.total(),
        "unreadable": total.unreadable.total(),
        "chars": total.chars_kept,
        **{
            step.stage: {
                "retention": _share(step.counts.kept, step.counts.documents_in),
                "edited": step.counts.edited,
                "dropped": dict(sorted((step.counts.dropped + step.counts.unreadable).items())),
            }
            for step in steps[:-1]
        },
        **measures(run).numbers(),
    }


def _share(part: int, whole: int) -> float:
    return round(part / whole, 6) if whole else 1.0
