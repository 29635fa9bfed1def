from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis import figures
from taojin.analysis.figures import Picture
from taojin.analysis.html import Html
from taojin.analysis.signals import sample_tables
from taojin.analysis.views.base import View
from taojin.errors import TaojinError
from taojin.stages.pipeline import rebuild
from taojin.stages.section import Limit
from taojin.text.content.types import CONTENT_TYPES


class RulesView(View):
    def limits(self, content_type: str = "prose") -> Picture | Html:  # type: ignore[override]
        """The limits of one content type, each over the documents of that type."""
        if content_type not in CONTENT_TYPES:
            raise TaojinError(f"There is no content type {content_type!r}. The types are {', '.join(CONTENT_TYPES)}.")
        signals = self._sample.filter(pc.equal(self._sample["content_type"], content_type))
        if not len(signals):
            return Html("cards", [])
        return figures.distributions(signals, self._limits_of(content_type))

    def custom_limits(self) -> Picture:
        return figures.distributions(self._sample, self._limits_of(""))

    def scores(self) -> Picture:
        return figures.distributions(self._sample, [Limit("min_rule_score", 50, "")])

    def _limits_of(self, scope: str) -> list[Limit]:
        return [limit for limit in rebuild(self.version.steps[-1]).limits() if limit.scope == scope]

    @cached_property
    def _sample(self) -> pa.Table:
        """The signals that were judged, with the content type even where the language stage did not run."""
        tables = (
            shard.signals("rules").append_column("content_type", shard.measured("rules", "_content_type")[0])
            for shard in self.version.shards()
        )
        return sample_tables(tables, self.version.counts.documents_in)
