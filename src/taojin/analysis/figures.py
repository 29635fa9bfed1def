"""Figures for notebooks and the report, drawn without pyplot and with a font that has Chinese."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
import pylopdf_fonts_zh_cn
from matplotlib import font_manager
from matplotlib.figure import Figure

from taojin.text.excerpt import excerpt

GOLD, GREY, RED, INK = "#c8921a", "#c5c9d0", "#b8402f", "#3a3f47"
_WIDTH, _BOTTOM = 10, 0.45
_LETTER_INCHES = 0.08


class Picture:
    """A figure that is drawn when it is asked for."""

    def __init__(self, draw: Callable[[Figure], object], height: float, left: float = 0.7, top: float = 0.3) -> None:
        """In inches. The margins are given, because matplotlib would draw everything twice to find them."""
        self._draw, self._height = draw, height
        self._margins = {"left": left / _WIDTH, "right": 0.98, "top": 1 - top / height, "bottom": _BOTTOM / height}

    def __repr__(self) -> str:
        return "<figure>"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.render("png"), {"width": _WIDTH * 90}

    def render(self, kind: str) -> bytes:
        out = io.BytesIO()
        with _style():
            figure = Figure((_WIDTH, self._height), dpi=130)
            figure.subplots_adjust(**self._margins)
            self._draw(figure)
            figure.savefig(out, format=kind, metadata={"Date": None, "Creator": None} if kind == "svg" else None)
        return out.getvalue()


@cache
def _chinese_font() -> str:
    path = pylopdf_fonts_zh_cn.sans_path()
    font_manager.fontManager.addfont(path)
    return font_manager.FontProperties(fname=path).get_name()


@contextmanager
def _style() -> Iterator[None]:
    style: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", _chinese_font()],
        "font.size": 9,
        "text.parse_math": False,  # a file name with two dollar signs is not a formula
        "svg.hashsalt": "taojin",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.titlesize": 9.5,
        "axes.titley": 1,  # a fixed place spares measuring all else
        "axes.titlelocation": "left",
        "legend.frameon": False,
        **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
    }
    with matplotlib.rc_context(style):
        yield


def bars(counts: Mapping[str, int], unit: str, most: int = 15) -> Picture:
    """The `most` largest counts. Their labels may come from the corpus, as file names do."""
    ranked = sorted(counts.items(), key=lambda item: -item[1])
    shown = [(excerpt(label, 40), count) for label, count in ranked[:most]]
    if rest := ranked[most:]:
        shown.append((f"{len(rest):,} others", sum(count for _, count in rest)))
    letters = max((sum(2 - char.isascii() for char in label) for label, _ in shown), default=0)

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot()
        drawn = axes.barh(range(len(shown)), [count for _, count in shown], color=GOLD, height=0.7)
        axes.bar_label(drawn, [f"{count:,}" for _, count in shown], padding=3)
        axes.set_yticks(range(len(shown)), [label for label, _ in shown])
        axes.set(xlabel=unit, xticks=[], xlim=(0, 1.1 * max([1, *(count for _, count in shown)])))
        axes.invert_yaxis()
        if not shown:
            axes.set_axis_off()
            figure.text(0.01, 0.5, f"None ({unit}).")

    return Picture(draw, 0.7 + 0.27 * len(shown), left=0.3 + _LETTER_INCHES * letters, top=0.05)
