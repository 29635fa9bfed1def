from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from taojin.analysis import cards, figures
from taojin.analysis.cards import Card
from taojin.analysis.examples import Example, by_value, draw, draw_groups
from taojin.analysis.figures import Picture
from taojin.analysis.html import Html
from taojin.analysis.shards import counted, sampled, verdict_columns, with_drops
from taojin.analysis.signals import sum_signals
from taojin.analysis.views.base import View
from taojin.stages.safety.harm.judging import REASON
from taojin.store.parquet import column
from taojin.store.shard import Shard, tally
from taojin.text.harm.lists import shipped_terms
from taojin.text.harm.scoring import WEAK

_SUSPECT = 0.25


class SafetyView(View):
    def masks(self) -> Picture:
        return figures.bars(+sum_signals(self.version, "masked_"), "values masked")

    def masked(self, count: int = 5) -> Html:
        return Html("cards", cards.masked(self.version, count))

    def categories(self) -> Picture:
        counts = sum((tally(_categories_in(shard)) for shard in counted(self.version)), Counter[str]())
        return figures.bars(counts, "documents dropped as harmful")

    def terms(self, count: int = 12) -> Html:
        """The terms found in most dropped documents, then those found in most kept ones."""
        dropped: Counter[str] = Counter()
        kept: Counter[str] = Counter()
        for shard in counted(self.version):
            terms = column(shard.measured("safety", "_harm_terms"), "_harm_terms")
            gone = _categories_in(shard).is_valid()
            dropped += tally(terms.filter(gone).flatten())
            kept += tally(terms.filter(pc.invert(gone)).flatten())
        # The weak terms are ordinary words by design, and would crowd out those that matter.
        weak = {term.text for term in shipped_terms() if term.weight <= WEAK}
        ranked = ([term for term, _ in counts.most_common() if term not in weak] for counts in (dropped, kept))
        shown = dict.fromkeys(term for terms in ranked for term in terms[:count])
        rows = [(term, f"{dropped[term]:,} dropped, {kept[term]:,} kept") for term in shown]
        return Html("pairs", rows, "Term", "Documents that hold it")

    def harmful(self, count: int = 2) -> Html:
        """By category, each from its worst passage on."""
        drawn = draw_groups(with_drops(self.version, count), lambda signals: by_value(_category(signals)), count)
        return Html("groups", {category: list(map(_card, drawn[category])) for category in sorted(drawn)})

    def near_misses(self, count: int = 3) -> Html:
        def is_close(signals: pa.Table) -> pa.ChunkedArray:
            return pc.and_(signals["reason"].is_null(), pc.greater(signals["harm_score"], _SUSPECT))

        return Html("cards", list(map(_card, draw(sampled(self.version), is_close, count))))


def _categories_in(shard: Shard) -> pa.Array:
    return _category(verdict_columns(shard, "safety", ["reason", "harm_category"]))


def _category(signals: pa.Table) -> pa.Array:
    """Null unless the document was dropped as harmful."""
    gone = pc.equal(column(signals, "reason"), REASON)
    return pc.if_else(gone, column(signals, "harm_category"), pa.scalar(None, pa.string()))


def _card(example: Example) -> Card:
    signals = example.signals
    # The place is in the raw text, but only the masked text may be shown.
    start = signals["_harm_place"] * len(example.after) // max(len(example.before), 1)
    if (at := example.after.find(example.before[signals["_harm_place"] :][:12], max(start - 500, 0))) >= 0:
        start = at
    note = f"{signals['harm_category']} {signals['harm_score']:.2f}"
    return Card(example.id, example.source, example.line, note, [(example.after, start)])
