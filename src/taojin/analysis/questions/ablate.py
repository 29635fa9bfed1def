"""Which variant trains the better language model, by a character n-gram model that stands in for a real one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import pyarrow.compute as pc

from taojin.analysis.measures.sampling import between
from taojin.analysis.questions import evaluation
from taojin.analysis.questions.answer import Answer, Block, Table
from taojin.analysis.questions.passages import Reservoir, passages
from taojin.errors import TaojinError
from taojin.store.parquet import column
from taojin.store.run import Run
from taojin.text.ngram.symbols import characters
from taojin.text.ngram.training import train

BUDGET, SEEDS, ORDER = 2_000_000, 5, 5
_FEWEST_CHARS = 1000
_TRUSTED_CHARS = 100_000


@dataclass
class Variant:
    name: str
    removed: int = 0
    """Documents kept out of training, as evaluation text or near copies of it."""
    chars: int = 0
    """In the other documents."""
    bits: list[float] = field(default_factory=list)
    """Per character of the evaluation text, for each seed."""

    @property
    def mean(self) -> float:
        return fmean(self.bits)

    @property
    def spread(self) -> float:
        return max(self.bits) - min(self.bits)


class Ablation(Answer):
    """Each later variant is set against the first."""

    def __init__(self, runs: Mapping[str, Run], files: list[str], budget: int | None, seeds: int | None) -> None:
        budget, self.seeds = BUDGET if budget is None else budget, SEEDS if seeds is None else seeds
        if len(runs) < 2:
            raise TaojinError("Give at least two runs to train on.")
        if budget < _FEWEST_CHARS or self.seeds < 3:
            raise TaojinError(f"Give a budget of at least {_FEWEST_CHARS:,} characters, and 3 seeds or more.")
        if empty := [name for name, run in runs.items() if not run.counts.kept]:
            raise TaojinError(f"{empty[0]} kept no document, so there is nothing to train on.")
        texts = evaluation.from_files(files) if files else evaluation.held_out(list(runs.values()))
        overlap, test = evaluation.Overlap(texts), characters(texts)
        self.held_out, self.eval_chars = not files, len(test.values)
        self.variants = [Variant(name) for name in runs]
        samples = [[Reservoir(budget, seed) for seed in range(self.seeds)] for _ in runs]
        for variant, run, own in zip(self.variants, runs.values(), samples, strict=True):
            _draw(variant, run, overlap, own)
        # With all of a variant, every seed would draw the same text and the spread would be nil.
        smallest = min(self.variants, key=lambda variant: variant.chars)
        self.budget = min(budget, smallest.chars // 2)
        if self.budget < _FEWEST_CHARS:
            raise TaojinError(
                f"{smallest.name} has only {smallest.chars:,} characters to train on, "
                f"once the {smallest.removed:,} documents that overlap the evaluation text are left out."
            )
        for variant, own in zip(self.variants, samples, strict=True):
            for sample in own:
                model = train(between(characters(sample.texts()), 0, self.budget), ORDER)
                variant.bits.append(model.bits_per_symbol(test))

    def _exceeds_spread(self, variant: Variant) -> bool:
        first = self.variants[0]
        return abs(variant.mean - first.mean) > max(variant.spread, first.spread)

    def verdicts(self) -> Iterator[str]:
        first, *others = self.variants
        for other in others:
            better, worse = sorted((first, other), key=lambda variant: variant.mean)
            gap = f"{worse.mean - better.mean:.3f} bits per character"
            spread = f"the spread over seeds ({max(first.spread, other.spread):.3f})"
            if self._exceeds_spread(other):
                yield f"{better.name} is better than {worse.name} by {gap}, which exceeds {spread}."
            else:
                yield f"{first.name} and {other.name} cannot be told apart: {gap} is within {spread}."

    def to_json(self) -> dict[str, Any]:
        return {
            "runs": [variant.name for variant in self.variants],
            "bits_per_char": [round(variant.mean, 6) for variant in self.variants],
            "spread": [round(variant.spread, 6) for variant in self.variants],
            "by_seed": [[round(bits, 6) for bits in variant.bits] for variant in self.variants],
            "exceeds_spread": list(map(self._exceeds_spread, self.variants[1:])),
            "verdicts": list(self.verdicts()),
            "removed_documents": [variant.removed for variant in self.variants],
            "budget_chars": self.budget,
            "eval_chars": self.eval_chars,
            "held_out": self.held_out,
        }

    def blocks(self) -> Iterator[Block]:
        yield from self.verdicts()
        yield ""
        rows = [(v.name, f"{v.mean:.3f}", f"{v.spread:.3f}", v.removed) for v in self.variants]
        yield Table(("trained on", "bits per character", "spread", "documents left out"), rows)
        source = "that every run kept" if self.held_out else "of the evaluation text"
        yield f"Lower is better. The spread is the highest of {self.seeds} seeds less the lowest."
        yield f"Each character {ORDER}-gram model saw {self.budget:,} characters."
        yield f"It was scored on {self.eval_chars:,} characters {source}; documents that overlap those were left out."
        if self.held_out:
            yield "That favours the stricter run. Text of the kind that you want, given with --eval, is a fairer test."
        if min(self.budget, self.eval_chars) < _TRUSTED_CHARS:
            yield "WARNING: this is little text, so the result may not hold for more."


def _draw(variant: Variant, run: Run, overlap: evaluation.Overlap, samples: list[Reservoir]) -> None:
    for table in run.tables("corpus", "id", "text"):
        leaks = overlap.leaks(column(table, "text"))
        found = passages(*(column(table, name).filter(~leaks) for name in ("id", "text")))
        variant.removed += int(leaks.sum())
        variant.chars += int(pc.utf8_length(found["text"]).to_numpy().sum())
        for sample in samples:
            sample.add(found)
