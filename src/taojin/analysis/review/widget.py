"""Marking by keyboard. Text travels as messages and is never widget state, which a notebook can save."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import anywidget

from taojin.analysis.review.labels import Mark
from taojin.analysis.review.population import DOCUMENT, PAIR
from taojin.errors import TaojinError

if TYPE_CHECKING:
    from taojin.analysis.review.session import Review

_HERE = Path(__file__).parent
_CHOICES = {DOCUMENT: ("Keep 保留", "Drop 丢弃"), PAIR: ("Keep both 都保留", "Drop one 丢弃其一")}


class ReviewWidget(anywidget.AnyWidget):
    _esm = (_HERE / "widget.js").read_text(encoding="utf-8")
    _css = (_HERE / "widget.css").read_text(encoding="utf-8")

    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review, self._note = review, ""
        self._at = self._next_open(0)
        self._history: list[tuple[int, Mark | None]] = []
        self.on_msg(self._receive)

    def __repr__(self) -> str:
        return "<The review widget. Run this cell in JupyterLab to see it.>"

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        try:
            if message.get("at") == self._at:  # or else the key was meant for another item
                self._act(message["action"])
        except (OSError, TaojinError) as error:
            self._note = f"Not saved: {error}"
        self.send(self._card())

    def _act(self, action: Any) -> None:
        review, at = self._review, self._at
        if action in ("keep", "drop") and at < len(review.items):
            item = review.items[at]
            before = review.mark_of(item)
            review.mark(item, action)
            self._history.append((at, before))
            self._at, self._note = self._next_open(at + 1), f"Saved: {action}. In the run, {item.verdict}."
        elif action == "undo" and self._history:
            at, before = self._history[-1]
            review.mark(review.items[at], before)
            self._history.pop()
            self._at, self._note = at, "Undone."
        elif action in ("back", "skip"):
            self._at, self._note = min(max(at + (1 if action == "skip" else -1), 0), len(review.items)), ""

    def _next_open(self, start: int) -> int:
        items = self._review.items
        return next((at for at in range(start, len(items)) if not self._review.mark_of(items[at])), len(items))

    def _card(self) -> dict[str, Any]:
        review, items = self._review, self._review.items
        marked = sum(bool(review.mark_of(item)) for item in items)
        card = {"at": self._at, "total": len(items), "marked": marked, "note": self._note}
        if self._at < len(items):
            item = items[self._at]
            choices = _CHOICES.get(item.question, ("Not personal 非个人信息", "Personal 个人信息"))
            return card | {"prompt": item.prompt, "panes": item.panes, "mark": review.mark_of(item), "choices": choices}
        skipped = f" Run the cell again for the {len(items) - marked} skipped." if marked < len(items) else ""
        return card | {"prompt": f"That was the last.{skipped}" if items else "Nothing to review.", "panes": []}
