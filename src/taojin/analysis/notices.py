"""What a reader should know before using a corpus."""

from collections.abc import Iterator

from taojin.analysis import leaks
from taojin.analysis.shards import COUNTED
from taojin.analysis.signals import tally_verdicts
from taojin.analysis.wording import Phrase
from taojin.store.run import Run

_MOST = 0.5


def warnings(run: Run) -> Iterator[Phrase]:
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
    if "dedup" in run.stages and (capped := tally_verdicts(run.version("dedup"), "comparisons_capped")[True]):
        yield Phrase("{count:,} documents met dedup.near.max_comparisons, so near copies may remain.", count=capped)
    if (shards := len(run.version("ingest").manifest.shards)) > COUNTED:
        yield Phrase(
            "Counts by stage and reason cover every record. Other counts cover {read} of {shards:,} shards.",
            read=COUNTED,
            shards=shards,
        )
