"""The user's fastText classifiers, which score a text a passage at a time."""

import re
from pathlib import Path

from taojin.errors import TaojinError
from taojin.stages.safety.harm.params import UserClassifier
from taojin.text.language.model_file import is_classifier

# The rest of a line if it is short, or else as many sentences or words as fit.
_PASSAGE = re.compile(r"\S(?:.{0,299}$|.{50,299}[。！？.!?]|.{50,299}\s|.{299})", re.MULTILINE)
_HAN = re.compile("([\u3400-\u9fff])")


class PassageClassifier:
    def __init__(self, path: Path, params: UserClassifier) -> None:
        import fasttext_pybind  # the `fasttext` wrapper's `predict` fails under numpy 2

        self._model, self._split = fasttext_pybind.fasttext(), params.split_chinese
        try:
            if not is_classifier(path):
                raise ValueError
            self._model.loadModel(str(path))
        except (ValueError, RuntimeError, MemoryError):
            raise TaojinError(f"{path} is not a complete fastText classifier (.bin or .ftz).") from None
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
        answers = self._model.predict(line + "\n", -1, 0.0, "replace")
        return min(next((chance for chance, label in answers if label == self._label), 0.0), 1.0)
