"""A run in numbers, for metrics.json, `dvc metrics diff` and MLflow."""

from collections.abc import Iterator
from typing import Any

from taojin.analysis import leaks
from taojin.analysis.measures.results import measures
from taojin.analysis.wording import Phrase
from taojin.store.run import Run
from taojin.store.shard import tally

_MOST = 0.5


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


def warnings(run: Run) -> Iterator[Phrase]:
    """What a reader should know before using the corpus."""
    if not run.counts.kept:
        yield Phrase("The corpus is empty: no document was kept.")
    for step in run.manifest.steps:
        counts = step.counts
        if counts.kept < _MOST * counts.documents_in:
            reason = (counts.dropped + counts.unreadable).most_common(1)[0][0]
            gone = {"stage": step.stage, "share": 1 - counts.kept / counts.documents_in, "reason": reason}
            yield Phrase("{stage} removed {share:.0%} of its input, mostly for {reason}.", **gone)
    if skipped := run.counts.unreadable["unknown_format"] + run.counts.unreadable["damaged_file"]:
        yield Phrase(
            "Input files that could not be read, or not to their end: {count:,}. See the ledger.", count=skipped
        )
    if run.manifest.steps[0].parameters["input"]["sample"]:
        yield Phrase("This is a sample of the input. Set input.sample to null to clean it all.")
    yield from leaks.warnings(run)
    if "dedup" in run.stages:
        flags = (table[0] for table in run.tables("ledger", "comparisons_capped"))
        if capped := sum(tally(column)[True] for column in flags):
            yield Phrase("{count:,} documents met dedup.near.max_comparisons, so near copies may remain.", count=capped)
