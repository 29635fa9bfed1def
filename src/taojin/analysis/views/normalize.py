import pyarrow as pa

from taojin.analysis import cards, figures
from taojin.analysis.figures import Picture
from taojin.analysis.html import Html
from taojin.analysis.signals import sum_signals
from taojin.analysis.views.base import View


class NormalizeView(View):
    def repairs(self) -> Picture:
        return figures.bars(sum_signals(self.version, "fixed_"), "documents")

    def repaired(self, count: int = 2) -> Html:
        """Before and after, for each kind of repair."""
        return Html("groups", cards.edits(self.version, _by_repair, count))


def _by_repair(signals: pa.Table) -> dict[str, pa.ChunkedArray]:
    return {name.removeprefix("fixed_"): signals[name] for name in signals.column_names if name.startswith("fixed_")}
