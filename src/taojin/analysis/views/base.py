"""What a stage's notebook shows. Each method answers one question about the version that the stage made."""

from functools import cached_property
from typing import Any

import pyarrow as pa

from taojin.analysis import cards, figures
from taojin.analysis.figures import Picture
from taojin.analysis.histograms import distributions
from taojin.analysis.html import Html
from taojin.analysis.profile import Profile
from taojin.analysis.shards import COUNTED, SAMPLED
from taojin.analysis.signals import sample_signals
from taojin.stages.base import Stage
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
        return Profile(self.version)

    @cached_property
    def _stage(self) -> Stage[Any]:
        return rebuild(self.version.steps[-1])

    @cached_property
    def _signals(self) -> pa.Table:
        """A sample of what the stage's limits judged."""
        return sample_signals(self.version)

    def funnel(self) -> Html:
        """What came in and what went on, here and in the stages before."""
        return Html("stage_funnel", self.version.steps, len(self.version.manifest.shards), SAMPLED, COUNTED)

    def reasons(self) -> Html:
        return Html("reasons", cards.reasons(self.version.steps[-1:]), self.version.counts.documents_in)

    def limits(self) -> Picture:
        return distributions(self._signals, self._stage.limits())

    def lengths(self) -> Html:
        return Html("lengths", self._profile.lengths.chart())

    def sources(self) -> Picture:
        return figures.bars(self._profile.files.before, "records")

    def languages(self) -> Html:
        return Html("before_after", "Language", *self._profile.languages)

    def content_types(self) -> Html:
        return Html("before_after", "Type", *self._profile.content_types)

    def dropped(self, count: int = 3) -> Html:
        return Html("groups", cards.dropped(self.version, count))

    def kept(self, count: int = 3) -> Html:
        return Html("cards", cards.kept(self.version, count))
