"""Train with fastText, and fold the result into one weight vector.

fastText averages the vectors of a text's words and applies a softmax. With two labels, the log-odds are therefore
the mean, over the words, of each vector's product with the difference of the two output rows. Our words are buckets.
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from taojin.text.compiled import Array
from taojin.text.linear.model import BUCKETS, LinearModel, features
from taojin.text.ngram.symbols import Symbols

LABELS = ("__label__no", "__label__yes")
_MIN_UPDATES = 50_000  # a small set needs more passes


def train(texts: Symbols, labels: Array, seed: int = 0, epochs: int = 5, rate: float = 0.5) -> LinearModel:
    """Both labels must occur. The same texts and seed give the same model."""
    return fold(fit(texts, labels, seed, max(epochs, min(_MIN_UPDATES // len(labels), 100)), rate))


def lines(texts: Symbols) -> list[str]:
    """Texts as fastText is given them."""
    return [" ".join(map(str, buckets.tolist())) for buckets in features(texts).split()]


def fit(texts: Symbols, labels: Array, seed: int, epochs: int, rate: float) -> Any:
    import fasttext

    examples = [f"{LABELS[int(label)]} {line}\n" for label, line in zip(labels, lines(texts), strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "examples.txt"
        with path.open("w") as file:
            file.writelines(examples[at] for at in np.random.default_rng(seed).permutation(len(examples)))
        # Only one thread is reproducible.
        return fasttext.train_supervised(str(path), dim=8, epoch=epochs, lr=rate, thread=1, seed=seed, verbose=0)


def fold(model: Any) -> LinearModel:
    """A bucket that was never seen weighs 0. The end-of-line word, one among hundreds, is left out."""
    no, yes = (model.get_output_matrix()[model.labels.index(label)] for label in LABELS)
    is_bucket = [word.isdigit() for word in model.words]
    weights = np.zeros(BUCKETS)
    weights[[int(word) for word in model.words if word.isdigit()]] = model.get_input_matrix()[is_bucket] @ (yes - no)
    return LinearModel.of(weights)


def auroc(scores: Array, labels: Array) -> float:
    """The chance that a text labelled yes outscores one labelled no. A tie counts as half.

    >>> auroc(np.array([1, 2, 2, 3]), np.array([False, False, True, True]))
    0.875
    """
    others = np.sort(scores[~labels])
    return float(np.mean([np.searchsorted(others, scores[labels], side) for side in ("left", "right")]) / len(others))
