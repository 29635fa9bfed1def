"""A fastText language model, ours or the user's, that answers in our codes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from taojin.errors import TaojinError
from taojin.hashing import PACKAGE
from taojin.text.language.codes import UNDETERMINED, language_code
from taojin.text.language.model_file import Classifier, load_with_library, read_classifier
from taojin.text.language.tables import SCRIPTS
from taojin.text.loading import loaded

DEFAULT_MODEL = PACKAGE / "models" / "language.ftz"


@dataclass(frozen=True, eq=False)
class Model:
    classifier: Classifier | Any
    """The library's own object, where our kernel cannot run the model."""
    labels: list[str]
    codes: dict[str, str]  # by label; GlotLID's labels for noise, and any that name no language, are left out


def load_model(path: Path | None = None) -> Model:
    path = path or DEFAULT_MODEL
    try:
        return loaded(_load, path)
    except OSError as error:
        raise TaojinError(f"Cannot read the language model {path}: {error.strerror}.") from None


def known_languages(model: Path | None = None) -> list[str]:
    """Every code that detection can answer with this model, counting those that the script decides."""
    return sorted({*load_model(model).codes.values(), *(script.language for script in SCRIPTS), UNDETERMINED})


def _load(path: Path) -> Model:
    classifier: Any = read_classifier(path) or load_with_library(path)
    labels = classifier.labels if isinstance(classifier, Classifier) else classifier.getLabels("replace")[0]
    codes = {label: code for label in labels if (code := _code_or_none(label))}
    if not codes:
        raise TaojinError(f"The labels of the fastText model {path} are not language codes.")
    return Model(classifier, labels, codes)


def _code_or_none(label: str) -> str | None:
    try:
        code = language_code(label)
    except ValueError:
        return None
    return None if code in (UNDETERMINED, "zxx") else code
