"""Latent Dirichlet allocation by collapsed Gibbs sampling (Griffiths and Steyvers, 2004).

scikit-learn's fits each document in a Python loop, and takes several times as long on short ones.
"""

import numpy as np

from taojin.text.compiled import Array, kernel

_SWEEPS = 40
_DOCUMENT_PRIOR, _WORD_PRIOR = 0.1, 0.1


def fit(documents: Array, words: Array, count: int, seed: int) -> Array:
    """From each token's document and word, to how often each of `count` topics holds each word."""
    rng = np.random.default_rng(seed)
    topics = rng.integers(count, size=len(words))
    by_document, by_word = np.zeros((documents.max() + 1, count)), np.zeros((words.max() + 1, count))
    np.add.at(by_document, (documents, topics), 1)
    np.add.at(by_word, (words, topics), 1)
    for _ in range(_SWEEPS):
        _sweep(documents, words, topics, by_document, by_word, by_word.sum(axis=0), rng.random(len(words)))
    return by_word.T


@kernel
def _sweep(
    documents: Array, words: Array, topics: Array, by_document: Array, by_word: Array, sizes: Array, lots: Array
) -> None:
    """Draw each token's topic anew, in proportion to how much its document and its word use that topic elsewhere."""
    cumulative, all_words_prior = np.empty(len(sizes)), _WORD_PRIOR * len(by_word)
    for at in range(len(words)):
        document, word, topic = documents[at], words[at], topics[at]
        by_document[document, topic] -= 1
        by_word[word, topic] -= 1
        sizes[topic] -= 1
        total = 0.0
        for other in range(len(sizes)):
            share = (by_word[word, other] + _WORD_PRIOR) / (sizes[other] + all_words_prior)
            total += (by_document[document, other] + _DOCUMENT_PRIOR) * share
            cumulative[other] = total
        topic = 0
        for other in range(len(sizes) - 1):
            topic += cumulative[other] < lots[at] * total
        topics[at] = topic
        by_document[document, topic] += 1
        by_word[word, topic] += 1
        sizes[topic] += 1
