"""The shipped lists and classifier, with the user's terms added."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from taojin.text.compiled import Array
from taojin.text.harm.classifier import load_classifier
from taojin.text.harm.lists import ALLOWED, CATEGORIES, Term, shipped_terms
from taojin.text.harm.scoring import EVEN, score
from taojin.text.harm.symbols import reading_table
from taojin.text.harm.terms import build_trie
from taojin.text.utf8 import buffers


class Findings(NamedTuple):
    scores: Array
    """From 0 to 1, per text and category."""
    places: Array
    """The character at which the window behind each score starts."""
    terms: pa.Array
    """Each text's distinct terms."""


class Detector:
    """`categories` are further ones that have no terms, and so score 0."""

    def __init__(self, terms: Sequence[Term] = (), categories: Sequence[str] = ()) -> None:
        named = (*CATEGORIES, *categories, *(term.category for term in terms if term.category != ALLOWED))
        self.categories = tuple(dict.fromkeys(named))
        overridden = {term.text.casefold() for term in terms}
        shipped = [term for term in shipped_terms() if term.text not in overridden]
        terms = [*shipped, *terms]
        # Matched apart, so that no shipped phrase hides a term of the user's. What the user allows holds for both.
        is_own = [i >= len(shipped) for i in range(len(terms))]
        is_general = [i < len(shipped) or term.category == ALLOWED for i, term in enumerate(terms)]
        self._tries = build_trie(terms, self.categories, is_general), build_trie(terms, self.categories, is_own)
        self._names = pa.array([term.text for term in terms], pa.string())

    def __call__(self, texts: pa.Array) -> Findings:
        best = np.zeros((len(texts), len(self.categories), 2))
        best[..., 0] = -np.inf
        (data, starts), (general, own) = buffers(texts), self._tries
        terms, offsets = score(data, starts, reading_table(), general, own, load_classifier(), best)
        scores = 0.5 + 0.5 * np.tanh((best[..., 0] - EVEN) / 2)
        found = pa.ListArray.from_arrays(offsets, self._names.take(terms))
        return Findings(scores.astype(np.float32), best[..., 1].astype(np.int32), found)
