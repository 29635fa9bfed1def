"""Figures for notebooks and the report, drawn without pyplot and with a font that has Chinese."""

import io
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
import numpy as np
import pyarrow as pa
import pylopdf_fonts_zh_cn
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from taojin.stages.section import Limit
from taojin.stages.verdicts import breaks
from taojin.text.compiled import Array
from taojin.text.excerpt import excerpt

GOLD, GREY, RED, INK = "#c8921a", "#c5c9d0", "#b8402f", "#3a3f47"
_BINS = 40
_WIDTH = 10
_NUMBER = FuncFormatter(
    lambda value, _: f"{value / 1e6:g}M" if value >= 1e6 else f"{value / 1e3:g}k" if value >= 1e3 else f"{value:g}"
)


class Picture:
    """A figure that is drawn when it is asked for, as PNG for a notebook or as SVG for a page."""

    def __init__(self, draw: Callable[[Figure], None], height: float) -> None:
        self._draw, self._height = draw, height

    def __repr__(self) -> str:
        return "<figure>"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.render("png"), {"width": _WIDTH * 90}

    def render(self, kind: str) -> bytes:
        with _style():
            figure, out = Figure((_WIDTH, self._height), dpi=130, layout="constrained"), io.BytesIO()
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
        "axes.titlelocation": "left",
        "legend.frameon": False,
        **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
    }
    with matplotlib.rc_context(style):
        yield


def distributions(signals: pa.Table, limits: Sequence[Limit]) -> Picture:
    """The histogram behind each limit, with the limit drawn on it and the documents beyond it in red."""
    columns = min(len(limits), 3) or 1
    rows = math.ceil(len(limits) / columns) or 1

    def draw(figure: Figure) -> None:
        if not limits:
            figure.text(0.01, 0.5, "No limit is switched on.")
        for place, limit in enumerate(limits, 1):
            _distribution(figure.add_subplot(rows, columns, place), signals[limit.signal].drop_null().to_numpy(), limit)
        if limits:
            figure.supylabel("documents", size=9)

    return Picture(draw, 0.6 + 2 * rows if limits else 0.4)


def _distribution(axes: Axes, values: Array, limit: Limit) -> None:
    beyond = breaks(limit, values)
    top = max(values.max(initial=0), limit.bound)
    if top > 200:
        edges = np.geomspace(1, top * 1.1, _BINS + 1)
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        edges = np.linspace(0, max(top * 1.02, 1 if limit.signal.endswith("share") else 0.01), _BINS + 1)
    if limit.bound > edges[0]:  # so that no bar straddles the limit
        edges[np.abs(edges[1:-1] - limit.bound).argmin() + 1] = limit.bound
    values = np.clip(values, edges[0], edges[-1])
    for part, colour in ((values[~beyond], GOLD), (values[beyond], RED)):
        axes.stairs(np.histogram(part, edges)[0], edges, fill=True, color=colour)
    axes.axvline(max(limit.bound, edges[0]), color=INK, linestyle="--", linewidth=1)
    # On a log scale, because the few documents near a limit are the interesting ones.
    axes.set_ylim(0.6, max(len(values), 10) * 1.3)
    axes.set_yscale("log")
    axes.yaxis.set_minor_locator(NullLocator())
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(_NUMBER)
    side = "below" if limit.is_minimum else "above"
    axes.set_title(f"{limit.signal}\n{beyond.sum():,} of {len(values):,} {side} {limit.bound:g}")


def bars(counts: Mapping[str, int], unit: str, most: int = 15) -> Picture:
    """The `most` largest counts. Their labels may come from the corpus, as file names do."""
    ranked = sorted(counts.items(), key=lambda item: -item[1])
    shown = ranked[:most] + [(f"{len(ranked) - most:,} others", sum(n for _, n in ranked[most:]))] * (
        len(ranked) > most
    )

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot()
        drawn = axes.barh(range(len(shown)), [count for _, count in shown], color=GOLD, height=0.7)
        axes.bar_label(drawn, [f"{count:,}" for _, count in shown], padding=3)
        axes.set_yticks(range(len(shown)), [excerpt(label, 50) for label, _ in shown])
        axes.set(xlabel=unit, xticks=[], xlim=(0, 1.1 * max([1, *(count for _, count in shown)])))
        axes.invert_yaxis()

    return Picture(draw, 0.7 + 0.27 * len(shown))
