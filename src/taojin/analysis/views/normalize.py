from collections import Counter
from functools import cached_property

from taojin.analysis import cards, figures
from taojin.analysis.figures import Picture
from taojin.analysis.html import Html
from taojin.analysis.signals import sum_signals
from taojin.analysis.views.base import View

_FIXED = "fixed_"


class NormalizeView(View):
    @cached_property
    def _repairs(self) -> Counter[str]:
        return sum_signals(self.version, _FIXED)

    def repairs(self) -> Picture:
        return figures.bars(self._repairs, "documents")

    def repaired(self, count: int = 2) -> Html:
        """Before and after, for each kind of repair."""
        return Html("groups", cards.edits(self.version, _FIXED, self._repairs, count))
