from taojin.analysis import leaks
from taojin.analysis.html import Html
from taojin.analysis.views.base import View


class DecontaminateView(View):
    def test_sets(self) -> Html:
        return Html("test_sets", leaks.checked(self.version), template="leaks.html")

    def leaks(self, count: int = 5) -> Html:
        return Html("cards", leaks.dropped(self.version, count))

    def near_misses(self, count: int = 3) -> Html:
        return Html("cards", leaks.near_misses(self.version, count))
