from taojin.analysis import cards, figures
from taojin.analysis.figures import Picture
from taojin.analysis.html import Html
from taojin.analysis.signals import sum_signals
from taojin.analysis.views.base import View


class SafetyView(View):
    def masks(self) -> Picture:
        return figures.bars(sum_signals(self.version, "masked_"), "values masked")

    def masked(self, count: int = 5) -> Html:
        return Html("cards", cards.masked(self.version, count))
