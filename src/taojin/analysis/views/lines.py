from collections import Counter

import pyarrow.compute as pc

from taojin.analysis import cards, figures
from taojin.analysis.examples import Grouping
from taojin.analysis.figures import Picture
from taojin.analysis.html import Html
from taojin.analysis.shards import counted
from taojin.analysis.signals import sum_signals
from taojin.analysis.views.base import View
from taojin.store.parquet import column
from taojin.store.shard import kept, tally

_TRACKED = 100_000  # distinct lines; beyond that the rarest are forgotten


class LinesView(View):
    def kinds(self) -> Picture:
        return figures.bars(+sum_signals(self.version, "removed_chars_"), "characters removed")

    def most_removed(self, count: int = 20) -> Html:
        lines: Counter[str] = Counter()
        for shard in counted(self.version):
            lines.update(tally(column(shard.measured(self.version.stage, "_removed"), "_removed").flatten()))
            if len(lines) > 2 * _TRACKED:
                lines = Counter(dict(lines.most_common(_TRACKED)))
        return Html("pairs", lines.most_common(count), "Line", "Times removed")

    def cleaned(self, count: int = 1) -> Html:
        """Before and after, for each kind of boilerplate."""
        return Html("groups", cards.edits(self.version, _kept_with("removed_lines_"), count))

    def joined(self, count: int = 3) -> Html:
        return Html("cards", cards.edits(self.version, _kept_with("lines_joined"), count).get("", []))


def _kept_with(prefix: str) -> Grouping:
    """A group for each count whose name starts with `prefix`."""
    return lambda signals: {
        name.removeprefix(prefix): pc.and_(kept(signals), pc.greater(signals[name], 0))
        for name in signals.column_names
        if name.startswith(prefix)
    }
