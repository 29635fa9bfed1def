"""Topics by latent Dirichlet allocation, and their coherence as normalised pointwise mutual information (NPMI)."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from taojin.analysis.measures.sampling import Drawn
from taojin.analysis.measures.words import words
from taojin.text.compiled import Array
from taojin.text.excerpt import excerpt

_DOCUMENTS, _CHARS = 800, 800
_FEWEST_DOCUMENTS = 20
_TOP_WORDS = 10
_FITS = 3  # each ends in another local optimum


class Topics(NamedTuple):
    coherence: float | None
    spread: float | None
    words: list[list[str]]
    """Of the best fit, the commonest topic first."""


def topics(sides: list[Drawn], count: int, seed: int) -> list[Topics]:
    """Of each side, from masked text cut into words alike, and from the same number of words."""
    masked = cache(lambda text: excerpt(text, _CHARS))  # most texts are on both sides
    texts = [[masked(text) for text in side.first(_DOCUMENTS).to_pylist()] for side in sides]
    cut = iter(words([text for own in texts for text in own]))
    documents = [[[word for word in next(cut) if word not in ENGLISH_STOP_WORDS] for _ in own] for own in texts]
    size = min(filter(None, (sum(map(len, own)) for own in documents)), default=0)
    return [_fit(_first_words(own, size), count, seed) for own in documents]


def _first_words(documents: list[list[str]], size: int) -> list[list[str]]:
    starts = np.cumsum([0, *map(len, documents)])
    return [own[: size - start] for own, start in zip(documents, starts, strict=False) if own and start < size]


def _fit(documents: list[list[str]], count: int, seed: int) -> Topics:
    if len(documents) < _FEWEST_DOCUMENTS:
        return Topics(None, None, [])
    counter = CountVectorizer(analyzer=list, min_df=3, max_df=0.3)
    try:
        counts = counter.fit_transform(documents)
    except ValueError:  # every word is too rare or too common
        return Topics(None, None, [])
    if counts.shape[1] < _TOP_WORDS:
        return Topics(None, None, [])
    fits = [_one_fit(counts, count, (seed * _FITS + fit) % 2**32) for fit in range(_FITS)]
    scores = [score for score, _ in fits]
    best = counter.get_feature_names_out()[fits[np.argmax(scores)][1]]
    return Topics(float(np.mean(scores)), max(scores) - min(scores), best.tolist())


def _one_fit(counts: Any, count: int, seed: int) -> tuple[float, Array]:
    """The topics' coherence, each weighted by its size, and the columns of their top words."""
    model = LatentDirichletAllocation(count, max_iter=10, max_doc_update_iter=25, random_state=seed).fit(counts)
    weights = model.components_[np.argsort(-model.components_.sum(axis=1))]
    tops = np.argsort(-weights, axis=1, kind="stable")[:, :_TOP_WORDS]
    return float(np.average([npmi(counts[:, top].toarray() > 0) for top in tops], weights=weights.sum(axis=1))), tops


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
