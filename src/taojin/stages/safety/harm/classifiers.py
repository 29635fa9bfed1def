"""The user's fastText classifiers, which score a text a passage at a time."""

import re
from pathlib import Path

from taojin.errors import TaojinError
from taojin.stages.safety.harm.params import UserClassifier
from taojin.text.language.model_file import load_with_library, probability_of

# The rest of a line if it is short, or else as many sentences or words as fit.
_PASSAGE = re.compile(r"\S(?:.{0,299}$|.{50,299}[。！？.!?]|.{50,299}\s|.{299})", re.MULTILINE)
_HAN = re.compile("([\u3400-\u9fff])")


class PassageClassifier:
    def __init__(self, path: Path, params: UserClassifier) -> None:
        self._model, self._split = load_with_library(path), params.split_chinese
        labels = self._model.getLabels("replace")[0]
        self._label = params.label if params.label in labels else f"__label__{params.label}"
        if self._label not in labels:
            raise TaojinError(f"{path} has no label {params.label}. It has {', '.join(labels[:8])}.")

    def worst(self, text: str) -> tuple[float, int]:
        """The highest probability of the label, and where that passage starts."""
        scored = ((self._probability(passage[0]), passage.start()) for passage in _PASSAGE.finditer(text))
        return max(scored, default=(0.0, 0))

    def _probability(self, passage: str) -> float:
        line = _HAN.sub(r" \1 ", passage) if self._split else passage
        return probability_of(self._label, line, self._model)
