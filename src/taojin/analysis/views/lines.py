from collections import Counter
from functools import cached_property

from taojin.analysis import cards, figures
from taojin.analysis.figures import Picture
from taojin.analysis.html import Html
from taojin.analysis.shards import counted
from taojin.analysis.signals import sum_signals
from taojin.analysis.views.base import View
from taojin.store.parquet import column
from taojin.store.shard import tally

_REMOVED, _JOINED = "removed_chars_", "lines_joined"
_TRACKED = 100_000  # distinct lines; beyond that the rarest are forgotten


class LinesView(View):
    @cached_property
    def _removed(self) -> Counter[str]:
        return +sum_signals(self.version, _REMOVED)

    def kinds(self) -> Picture:
        return figures.bars(self._removed, "characters removed")

    def most_removed(self, count: int = 20) -> Html:
        lines: Counter[str] = Counter()
        for shard in counted(self.version):
            lines.update(tally(column(shard.measured(self.version.stage, "_removed"), "_removed").flatten()))
            if len(lines) > 2 * _TRACKED:
                lines = Counter(dict(lines.most_common(_TRACKED)))
        return Html("pairs", lines.most_common(count), "Line", "Times removed")

    def cleaned(self, count: int = 1) -> Html:
        """Before and after, for each kind of boilerplate."""
        return Html("groups", cards.edits(self.version, _REMOVED, self._removed, count))

    def joined(self, count: int = 3) -> Html:
        totals = sum_signals(self.version, _JOINED)
        return Html("cards", cards.edits(self.version, _JOINED, totals, count).get("", []))
