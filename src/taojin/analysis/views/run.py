import math
import re
from collections import defaultdict

from taojin.analysis import cards
from taojin.analysis.html import Html
from taojin.analysis.measures.results import measures
from taojin.analysis.profile import Profile
from taojin.analysis.shards import COUNTED
from taojin.analysis.views.base import View
from taojin.store.parquet import read_schema
from taojin.store.run import Run


class RunView(View):
    """The last version, and what export made of it."""

    def __init__(self, run: Run, counted: Profile | None = None) -> None:
        """`counted` saves a pass."""
        super().__init__(run.version(run.stages[-1]))
        self.run = run
        if counted:
            self._profile = counted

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
        schema = read_schema(self.run.folder.root / output / self.run.folder.part(0))
        return Html("pairs", [(field.name, field.type) for field in schema], "Column", "Type")

    def files(self) -> Html:
        kinds = defaultdict(list)
        for name in self.run.manifest.files:
            kinds[re.sub(r"part-\d+", "*", name)].append(name)
        return Html("pairs", [(kind, self._size(names)) for kind, names in kinds.items()], "Files", "Size")

    def _size(self, names: list[str]) -> str:
        some = names[:: math.ceil(len(names) / COUNTED)]
        size = sum((self.run.folder.root / name).stat().st_size for name in some) * len(names) / len(some)
        return f"{'about ' * (some != names)}{size / 1e6:,.2f} MB"
