"""Ask a model about many lines: through our kernel if it can run that model, or else through the library."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from taojin.text.compiled import Array
from taojin.text.language.model import Model
from taojin.text.language.model_file import Classifier
from taojin.text.language.softmax import Softmax

type Predictor = Callable[[pa.Array, int, float], tuple[Array, Array, Array]]
"""Takes and gives what `Softmax` does. A label is its place among the model's labels."""


def predictor(model: Model) -> Predictor:
    is_ours = isinstance(model.classifier, Classifier)
    return Softmax(model.classifier) if is_ours else partial(ask_library, model.classifier)


def ask_library(fasttext: Any, lines: pa.Array, most: int, least: float) -> tuple[Array, Array, Array]:
    places = {label: place for place, label in enumerate(fasttext.getLabels("replace")[0])}
    # Flat lists of numbers: keeping the model's tuples would set the garbage collector off again and again.
    rows, labels, probabilities = [], [], []
    for row, line in enumerate(lines.to_pylist()):
        for probability, label in fasttext.predict(line + "\n", most, least, "replace") if line else ():
            rows.append(row)
            labels.append(places[label])
            probabilities.append(probability)
    return np.array(rows, np.int64), np.array(labels, np.int64), np.array(probabilities)
