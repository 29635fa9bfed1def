"""What a stage's notebook shows. Each method answers one question about the version that the stage made."""

from functools import cached_property

from taojin.analysis import cards, figures
from taojin.analysis.figures import Picture
from taojin.analysis.html import Html
from taojin.analysis.lengths import chart
from taojin.analysis.profile import Profile, profile
from taojin.analysis.signals import sample_signals
from taojin.stages.pipeline import rebuild
from taojin.store.run import Version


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
        return figures.distributions(sample_signals(self.version), rebuild(self.version.steps[-1]).limits())

    def lengths(self) -> Html:
        return Html("lengths", chart({"before": self._profile.lengths_before, "after": self._profile.lengths_after}))

    def sources(self) -> Picture:
        return figures.bars(self._profile.before["source"], "records")

    def languages(self) -> Html:
        return Html("before_after", "Language", self._profile.before["language"], self._profile.after["language"])

    def content_types(self) -> Html:
        return Html("before_after", "Type", self._profile.before["content_type"], self._profile.after["content_type"])

    def dropped(self, count: int = 3) -> Html:
        return Html("groups", cards.dropped(self.version, count))

    def kept(self, count: int = 3) -> Html:
        return Html("cards", cards.kept(self.version, count))
