import re
from collections import Counter

from taojin.analysis import cards
from taojin.analysis.html import Html
from taojin.analysis.measures.results import measures
from taojin.analysis.views.base import View
from taojin.store.run import Run


class RunView(View):
    """The last version, and what export made of it."""

    def __init__(self, run: Run) -> None:
        super().__init__(run.version(run.stages[-1]))
        self.run = run

    def __repr__(self) -> str:
        total = self.run.counts
        return f"<Run: {total.kept:,} of {total.documents_in:,} records kept>"

    def reasons(self) -> Html:
        return Html("reasons", cards.reasons(self.version.steps), self.run.counts.documents_in)

    def measures(self) -> Html:
        return Html("table", measures(self.run), template="measures.html")

    def topics(self) -> Html:
        return Html("topics", measures(self.run), template="measures.html")

    def columns(self, output: str) -> Html:
        schema = next(self.run.tables(output)).schema
        return Html("pairs", [(field.name, field.type) for field in schema], "Column", "Type")

    def files(self) -> Html:
        sizes: Counter[str] = Counter()
        for name in self.run.manifest.files:
            sizes[re.sub(r"part-\d+", "*", name)] += (self.run.folder.root / name).stat().st_size
        return Html("pairs", [(name, f"{size / 1e6:,.2f} MB") for name, size in sizes.items()], "Files", "Size")
