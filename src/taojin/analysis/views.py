"""What a stage's notebook shows. Each method answers one question about the version that the stage made."""

from collections import Counter
from functools import cached_property

from taojin.analysis import cards, figures
from taojin.analysis.examples import where
from taojin.analysis.figures import Picture
from taojin.analysis.html import Html
from taojin.analysis.profile import Profile, profile
from taojin.analysis.signals import sample_signals, stage_of, sum_signals, tally_signal
from taojin.store.run import Run, Version


class View:
    def __init__(self, version: Version) -> None:
        self.version = version
        """The documents themselves, unmasked: `.to_pandas()`, `.dropped()`."""

    def __repr__(self) -> str:
        return repr(self.version)

    @cached_property
    def _profile(self) -> Profile:
        return profile(self.version)

    def funnel(self) -> Html:
        """What came in and what went on, here and in the stages before."""
        return Html("funnel", self.version.steps, self.version.steps[0].counts.documents_in)

    def reasons(self) -> Html:
        return Html("reasons", cards.reasons(self.version.steps[-1:]), self.version.counts.documents_in)

    def limits(self) -> Picture:
        return figures.distributions(sample_signals(self.version), stage_of(self.version.steps[-1]).limits())

    def lengths(self) -> Picture:
        return figures.lengths({"input": self._profile.lengths_before, "kept so far": self._profile.lengths_after})

    def sources(self) -> Picture:
        return figures.bars(self._profile.sources_before, "records")

    def languages(self) -> Html:
        return Html("before_after", "Language", self._profile.languages_before, self._profile.languages_after)

    def dropped(self, count: int = 3) -> Html:
        return Html("groups", cards.dropped(self.version, count))

    def kept(self, count: int = 3) -> Html:
        return Html("cards", cards.kept(self.version, count))

    def repairs(self) -> Picture:
        return figures.bars(sum_signals(self.version, "fixed_"), "documents")

    def repaired(self, count: int = 2) -> Html:
        """Before and after, for each kind of repair."""
        kinds = [kind for kind, total in sum_signals(self.version, "fixed_").items() if total]
        shown = {kind: where(lambda signals, kind=kind: signals[f"fixed_{kind}"]) for kind in kinds}  # type: ignore[misc]
        return Html("groups", {kind: cards.edits(self.version, grouping, count) for kind, grouping in shown.items()})

    def masks(self) -> Picture:
        return figures.bars(sum_signals(self.version, "masked_"), "values masked")

    def masked(self, count: int = 5) -> Html:
        return Html("cards", cards.masked(self.version, count))

    def clusters(self) -> Picture:
        groups: Counter[str] = Counter()
        for size, count in sorted(tally_signal(self.version, "cluster_size").items()):
            groups[f"{size} copies" if size < 10 else "10 or more"] += count if size > 1 else 0
        return figures.bars(+groups, "documents that stayed, by the size of their cluster")

    def near_misses(self, count: int = 3) -> Html:
        return Html("cards", cards.near_misses(self.version, count))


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

    def columns(self, output: str) -> Html:
        schema = next(self.run.tables(output)).schema
        return Html("pairs", [(field.name, field.type) for field in schema], "Column", "Type")

    def files(self) -> Html:
        sizes: Counter[str] = Counter()
        for name in self.run.manifest.files:
            sizes[f"{name.partition('/')[0]}/*.{name.rpartition('.')[2]}"] += (
                (self.run.folder.root / name).stat().st_size
            )
        return Html("pairs", [(name, f"{size / 1e6:,.2f} MB") for name, size in sizes.items()], "Files", "Size")
