import json
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from taojin.analysis import cards, figures
from taojin.analysis.examples import Grouping, by_value, draw_groups
from taojin.analysis.figures import GOLD, INK, RED, Picture
from taojin.analysis.histograms import Histogram, histograms
from taojin.analysis.html import Html
from taojin.analysis.shards import sampled
from taojin.analysis.signals import tally_verdicts
from taojin.analysis.views.base import View
from taojin.stages.base import SCORES
from taojin.stages.quality.machine import FLAG
from taojin.stages.section import flatten
from taojin.store.parquet import column
from taojin.store.shard import kept
from taojin.text.compiled import Array

_FAR = 3.5  # the z-score beyond which Iglewicz and Hoaglin call a value an outlier
_OPINIONS = ("classifier_score", "relative_perplexity", "order_gain")
_SIGNALS = (
    "quality_score",
    *_OPINIONS,
    "stranded_share",
    "neural_perplexity",
    "machine_score",
    "length_z",
    "diversity_z",
)
_RATIOS = ("relative_perplexity", "order_gain", "neural_perplexity")
_POINTS = 5000


class QualityView(View):
    def models(self) -> Html:
        """The held-out scores of the models that were trained on trusted text, or else the names of those in use."""
        path, made = self.version.folder.stage(self.version.stage) / SCORES, self.version.steps[-1].fingerprint
        if path.exists():
            scores = [(name, round(value, 3)) for name, value in flatten(json.loads(path.read_bytes()))]
            return Html("pairs", scores, "Trained on trusted text", "Held-out score")
        return Html("pairs", [(name, sha[:12]) for name, sha in (made.models | made.files).items()], "Model", "SHA-256")

    def limits(self) -> Picture:
        """Every signal that some document has. Red is what the vote dropped, which is less than lies beyond a limit."""
        names = [name for name in _SIGNALS if self._signals[name].null_count < len(self._signals)]
        gone = ~kept(self._signals)
        return histograms([self._histogram(name, gone) for name in names], columns=4)

    def _histogram(self, name: str, gone: Array) -> Histogram:
        values, bounds = self._signals[name].to_numpy(), self._bounds(name)
        known = ~np.isnan(values)
        low, high = min([values[known].min(), *bounds]), max([values[known].max(), *bounds])
        span = (low / 1.1, high * 1.1) if name in _RATIOS else (low, high + 0.01)
        return Histogram(f"{name}\n{known.sum():,} scored", values[known], gone[known], bounds, span, name in _RATIOS)

    def agreement(self) -> Picture:
        """Each scorer against each other one."""
        shown = self._signals.take(np.random.default_rng(0).permutation(len(self._signals))[:_POINTS])
        shown, pairs = shown.filter(shown["order_gain"].is_valid()), [(1, 0), (2, 0), (1, 2)]
        stays = kept(shown)

        def paint(figure: Figure) -> None:
            figure.subplots_adjust(wspace=0.3)
            for place, pair in enumerate(pairs, 1):
                axes, names = figure.add_subplot(1, 3, place), [_OPINIONS[at] for at in pair]
                x, y = (shown[name].to_numpy() for name in names)
                for part, colour in ((stays, GOLD), (~stays, RED)):
                    axes.scatter(x[part], y[part], 8, colour, alpha=0.5, linewidths=0, rasterized=True)
                for name, line, scale in zip(names, (axes.axvline, axes.axhline), ("xscale", "yscale"), strict=True):
                    for bound in self._bounds(name):
                        line(bound, color=INK, linestyle="--", linewidth=1)
                    axes.set(**{scale: "log" if name in _RATIOS and len(shown) else "linear"})
                axes.set(xlabel=names[0], ylabel=names[1])
                _plain_ticks(axes)

        return Picture(paint, 3)

    def objectors(self) -> Picture:
        tally = tally_verdicts(self.version, "quality_objectors")
        counts = Counter({" + ".join(names.split()): count for names, count in tally.items() if names})
        return figures.bars(counts, "documents, by the scorers that object to them")

    def disagreements(self, count: int = 3) -> Html:
        """Documents that stayed although a scorer objected."""

        def outvoted(signals: pa.Table) -> dict[str, pa.Array]:
            objectors = column(signals, "quality_objectors")
            return by_value(pc.if_else(pc.and_(pc.not_equal(objectors, ""), kept(signals)), objectors, None))

        return Html("groups", self._cards(outvoted, count, *_OPINIONS))

    def outliers(self, count: int = 2) -> Html:
        sides = ("greater", _FAR), ("less", -_FAR)
        return self._beyond(count, *((name, *side) for name in ("length_z", "diversity_z") for side in sides))

    def machine(self, count: int = 3) -> Html:
        return self._beyond(count, ("machine_score", "greater", FLAG))

    def _beyond(self, count: int, *tests: tuple[str, str, float]) -> Html:
        """A group for each signal, side and level."""

        def masks(signals: pa.Table) -> list[pa.ChunkedArray]:
            return [getattr(pc, side)(signals[name], level) for name, side, level in tests]

        titles = [
            f"{name} {side} than {level:g}: {pc.mean(mask).as_py() or 0:.1%} of those scored"
            for (name, side, level), mask in zip(tests, masks(self._signals), strict=True)
        ]
        names = dict.fromkeys(name for name, *_ in tests)
        return Html(
            "groups", self._cards(lambda signals: dict(zip(titles, masks(signals), strict=True)), count, *names)
        )

    def _cards(self, grouping: Grouping, count: int, *signals: str) -> dict[str, list[cards.Card]]:
        def note(values: dict[str, float | None]) -> str:
            return ", ".join(f"{name} {values[name]:.3g}" for name in signals if values[name] is not None)

        return {
            group: [cards.Card(one.id, one.source, one.line, note(one.signals), [(one.after, 0)]) for one in examples]
            for group, examples in sorted(draw_groups(sampled(self.version), grouping, count).items())
        }

    def _bounds(self, signal: str) -> list[float]:
        limits = self._stage.limits()
        return [limit.bound for limit in limits if limit.signal == signal and (limit.bound or signal not in _RATIOS)]


def _plain_ticks(axes: Axes) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:,g}")
        axis.set_minor_locator(NullLocator())
