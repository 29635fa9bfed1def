"""A fastText language model, ours or the user's, that answers in our codes."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from taojin.errors import TaojinError
from taojin.hashing import PACKAGE
from taojin.text.language.codes import UNDETERMINED, language_code
from taojin.text.language.model_file import Weights, is_classifier, read_weights
from taojin.text.language.tables import SCRIPTS

DEFAULT_MODEL = PACKAGE / "models" / "language.ftz"


@dataclass(frozen=True, eq=False)
class Model:
    fasttext: Any
    weights: Weights | None
    codes: dict[str, str]  # by label; GlotLID's labels for noise, and any that name no language, are left out


def load_model(path: Path | None = None) -> Model:
    """Load a model once per process, and again if the file changes."""
    path = path or DEFAULT_MODEL
    try:
        status = path.stat()
        return _load(path.resolve(), status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise TaojinError(f"Cannot read the language model {path}: {error.strerror}.") from None


def known_languages(model: Path | None = None) -> list[str]:
    """Every code that detection can answer with this model, counting those that the script decides."""
    return sorted({*load_model(model).codes.values(), *(script.language for script in SCRIPTS), UNDETERMINED})


@functools.lru_cache(maxsize=2)
def _load(path: Path, *_version: int) -> Model:
    import fasttext_pybind  # the `fasttext` wrapper prints a warning, and its `predict` fails under numpy 2

    fasttext = fasttext_pybind.fasttext()
    try:
        if not is_classifier(path):
            raise ValueError
        fasttext.loadModel(str(path))
    except (ValueError, RuntimeError, MemoryError):
        raise TaojinError(f"{path} is not a complete fastText classifier (.bin or .ftz).") from None
    codes = {label: code for label in fasttext.getLabels("replace")[0] if (code := _code_or_none(label))}
    if not codes:
        raise TaojinError(f"The labels of the fastText model {path} are not language codes.")
    return Model(fasttext, read_weights(path), codes)


def _code_or_none(label: str) -> str | None:
    try:
        code = language_code(label)
    except ValueError:
        return None
    return None if code in (UNDETERMINED, "zxx") else code
