"""A finished run on one screen."""

import os
from pathlib import Path

from taojin.analysis.notices import warnings
from taojin.paths import is_remote
from taojin.store.run import Run

_REASONS_SHOWN = 2


def summary(run: Run, report: Path, seconds: float | None = None) -> str:
    lines = [f"{'stage':<13}{'in':>12}{'removed':>11}{'edited':>11}{'CPU s':>8}  main reasons"]
    for step in run.manifest.steps:
        counts, cost = step.counts, run.cost(step)
        reasons = (counts.dropped + counts.unreadable).most_common(_REASONS_SHOWN)
        numbers = f"{counts.documents_in:>12,}{counts.documents_in - counts.kept:>11,}{counts.edited:>11,}"
        time = f"{cost.cpu_seconds:.1f}" if cost else "-"
        why = ", ".join(f"{reason} {count:,}" for reason, count in reasons)
        lines.append(f"{step.stage:<13}{numbers}{time:>8}  {why}".rstrip())
    total = run.counts
    lines += [
        "",
        f"{total.documents_in:,} records = {total.kept:,} kept ({total.kept / total.documents_in:.1%})"
        f" + {total.dropped.total():,} dropped + {total.unreadable.total():,} unreadable"
        + (f", in {seconds:.1f} s" if seconds else ""),
        *map(str, warnings(run)),
        "",
    ]
    places = {"corpus": run.folder.corpus, "ledger": run.folder.ledger, "report": report}
    return "\n".join(lines + [f"{name}  {_short(path)}" for name, path in places.items() if path.exists()])


def _short(path: Path) -> str:
    return str(path) if is_remote(path) else min(str(path), os.path.relpath(path), key=len)
