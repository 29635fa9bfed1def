"""What each model makes of a text. NaN where it has nothing to say."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.errors import TaojinError
from taojin.hashing import PACKAGE
from taojin.stages.quality.machine import MachineModel
from taojin.stages.quality.params import ClassifierParams
from taojin.text.compiled import Array
from taojin.text.language.model_file import load_with_library, probability_of
from taojin.text.linear.model import LinearModel, sigmoid
from taojin.text.loading import loaded
from taojin.text.ngram.model import NgramModel
from taojin.text.ngram.symbols import Symbols, words_and_marks

SHIPPED = {
    "classifier": PACKAGE / "models" / "quality-classifier.npz",
    "perplexity": PACKAGE / "models" / "quality-perplexity.npz",
    "machine": PACKAGE / "models" / "machine-classifier.npz",
}
FEWEST_TOKENS, MOST_TOKENS = 16, 384
_DOUBT_TOKENS = 40  # a text of this length gets half its log-odds
_FASTTEXT_CHARS = 10_000


class Sample(NamedTuple):
    """A shard's texts, tokenized once for every scorer."""

    texts: pa.Array
    symbols: Symbols
    languages: pa.Array
    scorable: Array

    @classmethod
    def of(cls, texts: pa.Array, languages: pa.Array, types: pa.Array) -> Sample:
        symbols, is_code = tokens(texts), pc.equal(types, "code").to_numpy(zero_copy_only=False)
        return cls(texts, symbols, languages, (symbols.lengths >= FEWEST_TOKENS) & ~is_code)

    def by_language(self, known: Mapping[str, float]) -> Array:
        """Each text's entry in `known`. NaN if it has none, or cannot be scored."""
        entry = pc.index_in(self.languages, pa.array(list(known), self.languages.type)).fill_null(-1).to_numpy()
        return np.where(self.scorable, np.array([*known.values(), np.nan])[entry], np.nan)


def tokens(texts: pa.Array) -> Symbols:
    return words_and_marks(texts, MOST_TOKENS)


def certainty(symbols: Symbols) -> Array:
    """A mean over few tokens strays further, so it counts for less."""
    return symbols.lengths / (symbols.lengths + _DOUBT_TOKENS)


def machine_score(path: Path, sample: Sample) -> Array:
    model = loaded(MachineModel.load, path)
    blends = np.array(list(model.blends.values())).T
    weights = [sample.by_language(dict(zip(model.blends, row, strict=True))) for row in blends]
    log_odds = (model.evidence(sample.symbols) * weights).sum(axis=0)
    return sigmoid(log_odds * certainty(sample.symbols) + sample.by_language(model.languages))


def classifier_score(path: Path, params: ClassifierParams, sample: Sample) -> Array:
    if path.suffix == ".npz":
        linear = loaded(LinearModel.load, path)
        log_odds = linear.log_odds(sample.symbols) * certainty(sample.symbols)
        return sigmoid(log_odds + sample.by_language(linear.languages))
    model = loaded(load_with_library, path)
    label, labels = params.good_label, model.getLabels("replace")[0]
    if label is None or label not in labels:
        raise TaojinError(f"Set quality.classifier.good_label to one of {', '.join(labels[:10])}.")
    scores = sample.by_language(dict.fromkeys(params.languages or sample.languages.unique().to_pylist(), 0.0))
    known = np.flatnonzero(scores == 0)
    for at, text in zip(known, pc.utf8_slice_codeunits(sample.texts, 0, _FASTTEXT_CHARS).take(known), strict=True):
        scores[at] = probability_of(label, " ".join(text.as_py().split()), model)
    return scores


def perplexities(path: Path, sample: Sample) -> dict[str, Array]:
    model = loaded(NgramModel.load, path)
    if not model.typical_bits:
        raise TaojinError(f"{path} knows no language. Name a perplexity.npz that quality.trusted made.")
    typical = sample.by_language(model.typical_bits)
    lengths = np.where(np.isnan(typical), np.nan, sample.symbols.lengths)
    bits, alone = (total / lengths for total in model.bits(sample.symbols))
    return {"perplexity": 2**bits, "relative_perplexity": 2 ** (bits - typical), "order_gain": 2 ** (alone - bits)}
