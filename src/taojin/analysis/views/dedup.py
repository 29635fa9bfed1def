from collections import Counter

import numpy as np
from matplotlib.figure import Figure

from taojin.analysis import duplicates, figures
from taojin.analysis.figures import Picture
from taojin.analysis.html import Html
from taojin.analysis.signals import tally_verdicts
from taojin.analysis.views.base import View
from taojin.stages.dedup.bands import Banding


class DedupView(View):
    def clusters(self) -> Picture:
        groups: Counter[str] = Counter()
        for size, count in sorted(tally_verdicts(self.version, "cluster_size").items()):
            groups[f"{size} copies" if size < 10 else "10 or more"] += count if size > 1 else 0
        return figures.bars(+groups, "documents that stayed, by the size of their cluster")

    def candidates(self) -> Picture:
        """The chance that a pair is compared at all, by its similarity."""
        near = self._stage.params.near
        banding, bits, similarities = Banding.of(near), near.max_hamming_bits, np.linspace(0, 1, 201)
        title = f"{banding.bands} bands of {banding.rows}" if near.method == "minhash" else f"within {bits} bits"

        def draw(figure: Figure) -> None:
            axes, found = figure.add_subplot(), ""
            axes.plot(similarities, [banding.chance(value, bits) for value in similarities], color=figures.GOLD)
            if near.threshold is not None:
                axes.axvline(near.threshold, color=figures.INK, linestyle="--", linewidth=1)
                found = f": {banding.chance(near.threshold, bits):.1%} of the pairs at {near.threshold:g}"
            axes.set(title=f"{near.method}, {title}{found}", xlabel="Jaccard index", ylabel="chance", xlim=(0, 1))

        return Picture(draw, 2.6)

    def narrowly_dropped(self, count: int = 3) -> Html:
        return Html("marked_pairs", duplicates.narrowly_dropped(self.version, count), template="duplicates.html")

    def near_misses(self, count: int = 3) -> Html:
        return Html("marked_pairs", duplicates.near_misses(self.version, count), template="duplicates.html")

    def cuts(self, count: int = 3) -> Html:
        return Html("marked_cuts", duplicates.cuts(self.version, count), template="duplicates.html")
