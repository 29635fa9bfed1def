"""Boosted decision trees as plain arrays."""

import functools
from typing import NamedTuple

import numpy as np

from taojin.hashing import PACKAGE
from taojin.text.compiled import Array, kernel

MODEL = PACKAGE / "models" / "webpage.npz"
_CHUNK = 256  # blocks whose features stay in the processor's cache while every tree reads them


class Forest(NamedTuple):
    """Full binary trees of one depth. The root is node 1, and node `i` has the children `2i` and `2i + 1`."""

    features: Array  # tree, node -> the row that it asks about
    thresholds: Array  # tree, node -> a greater value goes to the second child
    leaves: Array  # tree, leaf -> log-odds


@functools.cache
def load_forests() -> tuple[Forest, Forest]:
    with np.load(MODEL) as file:
        first, second = (Forest(*(file[f"{name}_{part}"] for part in Forest._fields)) for name in ("first", "second"))
    return first, second


@kernel
def predict(forest: Forest, rows: Array) -> Array:
    """The probability of each column. Blocks descend a level together, so no step waits for the one before."""
    features, thresholds, leaves = forest
    if features.max() >= len(rows):
        raise ValueError("The web page model was trained on other features.")
    scores, nodes = np.zeros(rows.shape[1]), np.empty(_CHUNK, np.uint32)
    for start in range(0, len(scores), _CHUNK):
        count, offset = np.uint64(min(_CHUNK, len(scores) - start)), np.uint64(start)
        for tree in range(np.uint64(len(leaves))):
            nodes[:] = 1
            while nodes[0] < leaves.shape[1]:
                for block in range(count):
                    node = nodes[block]
                    nodes[block] = node + node + (rows[features[tree, node], offset + block] > thresholds[tree, node])
            for block in range(count):
                scores[offset + block] += leaves[tree, nodes[block] - np.uint32(leaves.shape[1])]
    for index in range(len(scores)):
        scores[index] = 1 / (1 + np.exp(-scores[index]))
    return scores
