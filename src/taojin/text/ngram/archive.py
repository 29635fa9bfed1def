"""A model on disk: one array and a few facts as JSON, in an .npz file that holds no pickle."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from taojin.errors import TaojinError
from taojin.paths import replacing
from taojin.text.compiled import Array


def write(path: Path, kind: str, array: Array, facts: dict[str, Any]) -> None:
    """The same model gives the same bytes."""
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, array=array, facts=np.array(json.dumps({"kind": kind, **facts}, sort_keys=True)))


def read(path: Path, kind: str, dtype: type) -> tuple[Array, dict[str, Any]]:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            array, facts = stored["array"], json.loads(stored["facts"].item())
        if facts.pop("kind") == kind and array.dtype == dtype and array.ndim == 1 and len(array):
            return array, facts
    except OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error:
        pass
    raise TaojinError(f"{path} is not a whole {kind} that taojin saved.")
