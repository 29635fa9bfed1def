"""Document lengths on a log scale. The chart is plain SVG, which spares the report the import of matplotlib."""

from typing import NamedTuple

import numpy as np

from taojin.text.compiled import Array

BINS_PER_DECADE = 8
LENGTH_EDGES = 10 ** (np.arange(9 * BINS_PER_DECADE + 1) / BINS_PER_DECADE)


class Chart(NamedTuple):
    series: dict[str, list[int]]
    """Documents per bin, the first drawn behind the second."""
    edges: list[int]
    ticks: list[tuple[float, int]]
    """A place in bins, and its length."""
    top: int


def length_counts(chars: Array) -> Array:
    return np.histogram(np.maximum(chars, 1), LENGTH_EDGES)[0]


class Lengths(NamedTuple):
    """Documents per bin."""

    before: Array
    after: Array

    def used_bins(self) -> range:
        used = np.flatnonzero(self.before + self.after)
        return range(used[0], used[-1] + 1) if len(used) else range(1)

    def chart(self) -> Chart:
        """Over the whole decades that hold any document."""
        low, high = self.used_bins()[0] // BINS_PER_DECADE, self.used_bins()[-1] // BINS_PER_DECADE + 1
        first, last = low * BINS_PER_DECADE, high * BINS_PER_DECADE
        series = {name: heights[first:last].tolist() for name, heights in self._asdict().items()}
        marks = [step * 10**power for power in range(low, high) for step in (1, 3)] + [10**high]
        ticks = [(float(np.log10(mark) - low) * BINS_PER_DECADE, mark) for mark in marks]
        edges = np.ceil(LENGTH_EDGES[first : last + 1].round(6)).astype(int).tolist()
        return Chart(series, edges, ticks, max(1, *map(max, series.values())))
