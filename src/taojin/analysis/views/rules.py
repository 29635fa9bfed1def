from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis.figures import Picture
from taojin.analysis.histograms import distributions
from taojin.analysis.html import Html
from taojin.analysis.signals import sample_signals
from taojin.analysis.views.base import View
from taojin.errors import TaojinError
from taojin.stages.section import Limit
from taojin.text.content.types import CONTENT_TYPES


class RulesView(View):
    def limits(self, content_type: str = "prose") -> Picture | Html:  # type: ignore[override]
        """The limits of one content type, each over the documents of that type."""
        if content_type not in CONTENT_TYPES:
            raise TaojinError(f"There is no content type {content_type!r}. The types are {', '.join(CONTENT_TYPES)}.")
        signals = self._signals.filter(pc.equal(self._signals["content_type"], content_type))
        if not len(signals):
            return Html("cards", [])
        return distributions(signals, self._limits_of(content_type))

    def custom_limits(self) -> Picture:
        return distributions(self._signals, self._limits_of(""))

    def scores(self) -> Picture:
        return distributions(self._signals, [Limit("min_rule_score", 50, "")])

    def _limits_of(self, scope: str) -> list[Limit]:
        return [limit for limit in self._stage.limits() if limit.scope == scope]

    @cached_property
    def _signals(self) -> pa.Table:
        """With the content type, even where the language stage did not run."""
        return sample_signals(
            self.version,
            lambda shard, stage: shard.signals(stage).append_column(
                "content_type", shard.measured(stage, "_content_type")[0]
            ),
        )
