"""Topics by latent Dirichlet allocation, and their coherence as normalised pointwise mutual information (NPMI)."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from taojin.analysis.measures import lda
from taojin.analysis.measures.sampling import Drawn
from taojin.analysis.measures.words import Vocabulary
from taojin.text.compiled import Array
from taojin.text.excerpt import excerpt

_DOCUMENTS, _CHARS = 800, 500
_FEWEST_HOLDERS, _MOST_HOLDERS_SHARE = 3, 0.3  # a rarer or commoner word tells nothing of topics
_FEWEST_DOCUMENTS = 20
_TOP_WORDS = 10
_FITS = 3  # each ends in another local optimum


class Topics(NamedTuple):
    coherence: float | None
    spread: float | None
    words: list[list[str]]
    """Of the best fit, the commonest topic first."""


def topics(before: Drawn, after: Drawn, count: int, seed: int) -> tuple[Topics, Topics]:
    """From masked text. The input alone sets the vocabulary and the most words, so all its variants agree on it."""
    masked = cache(lambda text: excerpt(text, _CHARS))  # most texts are on both sides
    old, new = ([masked(text) for text in side.first(_DOCUMENTS).to_pylist()] for side in (before, after))
    words = cache(Vocabulary(old).words)
    size = sum(len(words(text)) for text in old)
    first, second = (_first_words(list(map(words, texts)), size) for texts in (old, new))
    return _fit(first, count, seed), _fit(second, count, seed)


def _first_words(documents: list[list[str]], size: int) -> list[list[str]]:
    starts = np.cumsum([0, *map(len, documents)])
    return [own[: size - start] for own, start in zip(documents, starts, strict=False) if own and start < size]


def _fit(documents: list[list[str]], count: int, seed: int) -> Topics:
    holders = Counter(word for own in documents for word in set(own))
    telling = sorted(
        word for word, n in holders.items() if _FEWEST_HOLDERS <= n <= _MOST_HOLDERS_SHARE * len(documents)
    )
    if len(documents) < _FEWEST_DOCUMENTS or len(telling) < _TOP_WORDS:
        return Topics(None, None, [])
    numbers = {word: number for number, word in enumerate(telling)}
    tokens = [(row, numbers[word]) for row, own in enumerate(documents) for word in own if word in numbers]
    rows, columns = np.array(tokens).T.copy()
    holds = np.zeros((len(documents), len(telling)), bool)
    holds[rows, columns] = True
    fits = [_scored(lda.fit(rows, columns, count, seed * _FITS + fit), holds) for fit in range(_FITS)]
    scores = [score for score, _ in fits]
    best = np.array(telling)[fits[np.argmax(scores)][1]]
    return Topics(float(np.mean(scores)), max(scores) - min(scores), best.tolist())


def _scored(weights: Array, holds: Array) -> tuple[float, Array]:
    """The topics' coherence, each weighted by its size, and the columns of their top words."""
    weights = weights[np.argsort(-weights.sum(axis=1), kind="stable")]
    tops = np.argsort(-weights[weights.any(axis=1)], axis=1, kind="stable")[:, :_TOP_WORDS]
    return float(np.average([npmi(holds[:, top]) for top in tops], weights=weights.sum(axis=1)[: len(tops)])), tops


def npmi(holds: Array) -> float:
    """The mean over pairs of columns: -1 if no row holds both, 0 if they are independent, 1 if they always meet.

    >>> npmi(np.array([[1, 1], [0, 0]])), npmi(np.array([[1, 0], [0, 1]]))
    (1.0, -1.0)
    """
    together = holds.T.astype(float) @ holds / len(holds)
    first, second = np.triu_indices(len(together), 1)
    both, chance = together[first, second], together[first, first] * together[second, second]
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.where(both > 0, np.log(both / chance) / -np.log(both), -1).mean())
