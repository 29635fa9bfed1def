from taojin.analysis import cards, figures
from taojin.analysis.examples import where
from taojin.analysis.figures import Picture
from taojin.analysis.html import Html
from taojin.analysis.signals import sum_signals
from taojin.analysis.views.base import View


class NormalizeView(View):
    def repairs(self) -> Picture:
        return figures.bars(sum_signals(self.version, "fixed_"), "documents")

    def repaired(self, count: int = 2) -> Html:
        """Before and after, for each kind of repair."""
        kinds = [kind for kind, total in sum_signals(self.version, "fixed_").items() if total]
        shown = {kind: where(lambda signals, kind=kind: signals[f"fixed_{kind}"]) for kind in kinds}  # type: ignore[misc]
        return Html("groups", {kind: cards.edits(self.version, grouping, count) for kind, grouping in shown.items()})
