"""Fit the tagger's conditional random field."""

import numba
import numpy as np
import pyarrow as pa

from taojin.text.names import features, sentences, tagger
from taojin.text.names.features import FEATURES, describe, new_features
from taojin.text.names.sentences import LONGEST, MARGIN, new_sentence, read_sentence
from taojin.text.names.tagger import BEGIN, END, INSIDE, OUTSIDE, SINGLE, TAGS
from taojin.text.utf8 import buffers
from training.names.examples import Example

EPOCHS, RATE, SHRINK = 4, 0.1, 2e-3
SCALE = 16  # weights are stored as bytes, in sixteenths
FAVOUR = 0.7  # added to the score of each name, since a missed one costs more than a masked word


@numba.njit
def learn(data, offsets, owners, order, flags, folding, lexicon, state, transitions):
    """One pass of AdaGrad on the conditional likelihood. `owners` gives each byte the number of its name, or 0."""
    sentence, (known, rows) = new_sentence(), new_features()
    odds, forward, backward = np.ones((LONGEST, TAGS)), np.zeros((LONGEST, TAGS)), np.zeros((LONGEST, TAGS))
    for example in order:
        size, _ = read_sentence(data, offsets[example], offsets[example + 1], flags, folding, sentence)
        describe(sentence, size, lexicon, known, rows)
        for at in range(size):
            for tag in range(1, TAGS):
                score = 0.0
                for feature in range(FEATURES):
                    score += state[rows[at, feature], tag - 1]
                odds[at, tag] = np.exp(score)
        for at in range(size):
            back = size - 1 - at
            for tag in range(TAGS):
                into, onward = (0.0, 0.0) if at else (transitions[OUTSIDE, tag], transitions[tag, OUTSIDE])
                for other in range(TAGS if at else 0):
                    into += forward[at - 1, other] * transitions[other, tag]
                    onward += transitions[tag, other] * odds[back + 1, other] * backward[back + 1, other]
                forward[at, tag], backward[back, tag] = into * odds[at, tag], onward
            forward[at] /= forward[at].sum()
            backward[back] /= backward[back].sum()
        for at in range(size):
            owner = owners[sentence.starts[at + MARGIN]]
            is_first = at == 0 or owners[sentence.starts[at + MARGIN - 1]] != owner
            is_last = at == size - 1 or owners[sentence.starts[at + MARGIN + 1]] != owner
            gold = (SINGLE if is_last else BEGIN) if is_first else (END if is_last else INSIDE)
            total = 0.0
            for tag in range(TAGS):
                total += forward[at, tag] * backward[at, tag]
            for tag in range(1, TAGS):
                slope = (owner > 0 and tag == gold) - forward[at, tag] * backward[at, tag] / total
                for feature in range(FEATURES if abs(slope) > 2e-3 else 0):
                    row = rows[at, feature]
                    state[row, tag + 3] += slope * slope
                    state[row, tag - 1] += (
                        RATE * (slope - SHRINK * state[row, tag - 1]) / np.sqrt(state[row, tag + 3] + 0.1)
                    )


def encode(examples: list[Example]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    data, offsets = buffers(pa.array([text for text, _ in examples]))
    owners = np.zeros(len(data), np.uint8)
    for at, (text, spans) in zip(offsets, examples, strict=False):
        for number, (start, end) in enumerate(spans, 1):
            owners[at + len(text[:start].encode()) : at + len(text[:end].encode())] = number
    return data, offsets, owners


def train(examples: list[Example], lexicon: np.ndarray) -> tagger.Model:
    allowed = np.zeros((TAGS, TAGS))
    allowed[np.ix_([OUTSIDE, END, SINGLE], [OUTSIDE, BEGIN, SINGLE])] = 1
    allowed[np.ix_([BEGIN, INSIDE], [INSIDE, END])] = 1
    allowed[np.ix_([END, SINGLE], [BEGIN, SINGLE])] = 0.05  # names seldom touch
    state, encoded, rng = np.zeros((features.ROWS, 8), np.float32), encode(examples), np.random.default_rng(0)
    for _ in range(EPOCHS):  # each row of `state` holds four weights, then their sums of squared slopes
        learn(*encoded, rng.permutation(len(examples)), *sentences.tables(), lexicon, state, allowed)
    transitions = np.where(allowed > 0, SCALE * np.log(allowed + 1e-9), tagger.IMPOSSIBLE)
    transitions[:, [BEGIN, SINGLE]] += SCALE * FAVOUR
    return tagger.Model(np.rint(state[:, :4] * SCALE).clip(-127, 127).astype(np.int8), transitions, lexicon)
