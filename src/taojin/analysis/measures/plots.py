"""The tables behind `dvc plots`. dvc.yaml says how each is drawn."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from taojin.analysis.lengths import LENGTH_EDGES, Lengths
from taojin.analysis.measures.results import Measures
from taojin.paths import replacing
from taojin.store.run import Run


def write_plots(run: Run, lengths: Lengths, measured: Measures, folder: Path) -> None:
    # Numbered, because DVC sorts bars by name.
    passed = [("input", run.counts.documents_in), *((s.stage, s.counts.kept) for s in run.manifest.steps[:-1])]
    _write(folder / "funnel.csv", "stage,documents", [(f"{i:02} {name}", n) for i, (name, n) in enumerate(passed)])

    rows = [(f"{np.log10(LENGTH_EDGES[i]):.3f}", lengths.before[i], lengths.after[i]) for i in lengths.used_bins()]
    _write(folder / "lengths.csv", "log10_chars,before,after", rows)

    before, after = measured.before.values, measured.after.values
    ratios = [name for name in after if before.get(name) and not name.startswith("topic")]  # NPMI can be negative
    changes = [(name, f"{100 * (after[name] / before[name] - 1):.2f}") for name in ratios]
    _write(folder / "measures.csv", "measure,percent_change", changes or [("none", 0)])


def _write(path: Path, header: str, rows: Iterable[Iterable[object]]) -> None:
    with replacing(path) as partial:
        partial.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
