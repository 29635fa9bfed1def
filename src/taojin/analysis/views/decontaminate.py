from taojin.analysis import leaks
from taojin.analysis.html import Html, environment
from taojin.analysis.views.base import View


class _LeaksHtml(Html):
    """A macro of templates/leaks.html."""

    def __init__(self, macro: str, *arguments: object) -> None:
        self._name = macro
        self._body = getattr(environment().get_template("leaks.html").module, macro)(*arguments)


class DecontaminateView(View):
    def test_sets(self) -> Html:
        return _LeaksHtml("test_sets", leaks.checked(self.version))

    def leaks(self, count: int = 5) -> Html:
        return Html("cards", leaks.dropped(self.version, count))

    def near_misses(self, count: int = 3) -> Html:
        return Html("cards", leaks.near_misses(self.version, count))
