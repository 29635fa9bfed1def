from collections import Counter

from taojin.analysis import cards, figures
from taojin.analysis.figures import Picture
from taojin.analysis.html import Html
from taojin.analysis.signals import tally_signal
from taojin.analysis.views.base import View


class DedupView(View):
    def clusters(self) -> Picture:
        groups: Counter[str] = Counter()
        for size, count in sorted(tally_signal(self.version, "cluster_size").items()):
            groups[f"{size} copies" if size < 10 else "10 or more"] += count if size > 1 else 0
        return figures.bars(+groups, "documents that stayed, by the size of their cluster")

    def near_misses(self, count: int = 3) -> Html:
        return Html("cards", cards.near_misses(self.version, count))
