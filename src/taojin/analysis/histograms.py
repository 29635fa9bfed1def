"""Grids of small histograms, each with its limits drawn on it.

A notebook has dozens. So logarithms are taken here: matplotlib's log scales are slow to find their ticks.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from taojin.analysis.figures import GOLD, INK, RED, Picture
from taojin.stages.section import Limit
from taojin.stages.verdicts import breaks
from taojin.text.compiled import Array

_BINS = 40
_ROW_INCHES = 1.9
_FLOOR = 0.6  # of the log scale of documents, so that a single one shows


class Histogram(NamedTuple):
    title: str
    values: Array
    is_red: Array
    bounds: list[float]
    span: tuple[float, float]
    is_log: bool


def distributions(signals: pa.Table, limits: Sequence[Limit]) -> Picture:
    """The histogram behind each limit, with the documents beyond it in red."""
    if not limits:
        return Picture(lambda figure: figure.text(0.01, 0.5, "No limit is switched on."), 0.8)
    return histograms([_behind(limit, signals[limit.signal].drop_null().to_numpy()) for limit in limits], columns=3)


def _behind(limit: Limit, values: Array) -> Histogram:
    beyond, top = breaks(limit, values), max(values.max(initial=0), limit.bound)
    side = "below" if limit.is_minimum else "above"
    title = f"{limit.signal}\n{beyond.sum():,} of {len(values):,} {side} {limit.bound:g}"
    if top > 200:
        return Histogram(title, values, beyond, [limit.bound], (1, top * 1.1), is_log=True)
    span = 0, max(top * 1.02, 1 if limit.signal.endswith("share") else 0.01)
    return Histogram(title, values, beyond, [limit.bound], span, is_log=False)


def histograms(panels: Sequence[Histogram], columns: int) -> Picture:
    columns = min(len(panels), columns) or 1
    rows = math.ceil(len(panels) / columns) or 1

    def draw(figure: Figure) -> None:
        grid = figure.add_gridspec(rows, columns, wspace=0.25, hspace=0.72)
        for place, panel in enumerate(panels):
            _draw(figure.add_subplot(grid[place]), panel)
        figure.supylabel("documents", x=0.01, size=9)

    return Picture(draw, 0.2 + _ROW_INCHES * rows, top=0.5)


def _draw(axes: Axes, panel: Histogram) -> None:
    def placed(values: object) -> Array:
        within = np.clip(np.asarray(values, float), *panel.span)
        return np.log10(within) if panel.is_log else within

    (low, high), values = placed(panel.span), placed(panel.values)
    edges = np.linspace(low, high, _BINS + 1)
    for bound in placed(panel.bounds):
        axes.axvline(bound, color=INK, linestyle="--", linewidth=1)
        if low < bound < high:  # so that no bar straddles it
            edges[np.abs(edges[1:-1] - bound).argmin() + 1] = bound
    # Documents on a log scale, because the few near a limit are the interesting ones.
    for part, colour in ((values[~panel.is_red], GOLD), (values[panel.is_red], RED)):
        heights = np.log10(np.maximum(np.histogram(part, edges)[0], _FLOOR))
        axes.fill_between(edges, np.append(heights, 0), np.log10(_FLOOR), step="post", color=colour, linewidth=0)
    most = max(len(values), 10) * 1.3
    across = _log_ticks(*panel.span) if panel.is_log else _ticks(low, high)
    upward = _log_ticks(1, most)
    axes.set_xticks(placed(across), list(map(_short, across)))
    axes.set_yticks(np.log10(upward), list(map(_short, upward)))
    margin = (high - low) / 30
    axes.set(title=panel.title, xlim=(low - margin, high + margin), ylim=np.log10([_FLOOR, most]))


def _ticks(low: float, high: float) -> list[float]:
    return [
        tick for tick in np.round(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high), 9) if low <= tick <= high
    ]


def _log_ticks(low: float, high: float) -> list[float]:
    """
    >>> _log_ticks(1, 50_000), _log_ticks(0.4, 3)
    ([1.0, 100.0, 10000.0], [1.0, 2.0, 3.0])
    """
    powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
    if len(powers) < 2:
        return list(map(float, _ticks(low, high)))
    return [10.0**power for power in powers[:: math.ceil(len(powers) / 4)]]


def _short(value: float) -> str:
    return f"{value / 1e6:g}M" if value >= 1e6 else f"{value / 1e3:g}k" if value >= 1e3 else f"{value + 0:g}"
