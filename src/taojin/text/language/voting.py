"""Divide a part, which is what one text has in one script, among languages by the votes of its windows."""

import functools
from typing import NamedTuple

import numpy as np

from taojin.text.compiled import Array
from taojin.text.language.model import Model
from taojin.text.language.prediction import predictor
from taojin.text.language.tables import SCRIPTS, can_write, prior
from taojin.text.language.windows import Windows, cut_windows

CANDIDATES = 5
MIN_PROBABILITY = 0.0005
SURE = 0.9  # the support for one language that spares a close look


class Sampling(NamedTuple):
    """The letters in a window, and how the number of windows grows with the size of a text."""

    letters: int
    bytes_for_first: int
    bytes_for_next: int
    max_windows: int


GLANCE = Sampling(letters=40, bytes_for_first=600, bytes_for_next=3000, max_windows=8)
CLOSE_LOOK = Sampling(letters=160, bytes_for_first=160, bytes_for_next=160, max_windows=12)


class Votes(NamedTuple):
    """Columns with a row per window. The shares of a part sum to 1; a part may have no row."""

    parts: Array
    languages: Array
    shares: Array
    probabilities: Array


class Voter:
    """A model, with its labels and the scripts' own languages numbered by their place in `languages`."""

    def __init__(self, model: Model) -> None:
        self.languages = sorted({*model.codes.values(), *(script.language for script in SCRIPTS)})
        self._numbers = np.array(
            [self.languages.index(model.codes[each]) if each in model.codes else -1 for each in model.labels]
        )
        self._predict = predictor(model)
        priors = [[prior(code) * can_write(script, code) for code in self.languages] for script in range(len(SCRIPTS))]
        self._priors = np.pad(priors, ((0, 0), (0, 1)))  # the last column is for labels that name no language

    def vote(self, data: Array, starts: Array, ends: Array, scripts: Array) -> Votes:
        """Glance at each part, and look closely only if it is short, or its windows doubt or disagree."""
        sample = functools.partial(self._sample, data, starts, ends, scripts)
        glance = sample(np.flatnonzero(ends - starts > CLOSE_LOOK.letters), GLANCE)
        support = np.zeros(len(starts))
        _, group = np.unique(glance.parts * len(self.languages) + glance.languages, return_inverse=True)
        np.maximum.at(support, glance.parts, np.bincount(group, glance.shares * glance.probabilities)[group])
        close = sample(np.flatnonzero(support < SURE), CLOSE_LOOK)
        settled = support[glance.parts] >= SURE
        return Votes(*(np.concatenate([first[settled], second]) for first, second in zip(glance, close, strict=True)))

    def _sample(self, data: Array, starts: Array, ends: Array, scripts: Array, parts: Array, how: Sampling) -> Votes:
        starts, ends, scripts = starts[parts], ends[parts], scripts[parts]
        counts = np.clip((ends - starts - how.bytes_for_first) // how.bytes_for_next + 2, 1, how.max_windows)
        windows = cut_windows(data, starts, ends, scripts, counts, how.letters)
        votes = self._elect(windows, *self._candidates(windows, scripts))
        return votes._replace(parts=parts[votes.parts])

    def _candidates(self, windows: Windows, scripts: Array) -> tuple[Array, Array, Array]:
        """Rows of window, language and probability, the model's probabilities being shared out again by prior."""
        window, label, probability = self._predict(windows.lines, CANDIDATES, MIN_PROBABILITY)
        language = self._numbers[label]
        weighted = probability * self._priors[scripts[windows.parts[window]], language]
        window, language, probability, weighted = (a[weighted > 0] for a in (window, language, probability, weighted))
        return window, language, _fractions(weighted, window) * np.bincount(window, probability)[window]

    def _elect(self, windows: Windows, window: Array, language: Array, probability: Array) -> Votes:
        """Each window picks a language, leaning to those that the rest of its part supports."""
        part, weight = windows.parts[window], windows.weights[window]
        _, group = np.unique(part * len(self.languages) + language, return_inverse=True)
        support = np.bincount(group, weight * probability)[group]
        order = np.lexsort((-probability * support**2, window))
        best = order[np.unique(window[order], return_index=True)[1]]
        shares = _fractions(weight[best] * probability[best], part[best])
        return Votes(part[best], language[best], shares, np.minimum(probability[best], 1))


def _fractions(values: Array, groups: Array) -> Array:
    return values / np.bincount(groups, values)[groups]
