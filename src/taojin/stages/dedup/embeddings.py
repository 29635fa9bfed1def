"""Sentence embeddings, cached by content."""

import os
import sqlite3
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from taojin.errors import TaojinError
from taojin.hashing import hash_file, hash_values
from taojin.paths import locate
from taojin.stages.base import extra_version
from taojin.stages.dedup.params import SemanticParams
from taojin.text.compiled import Array


def model_files(params: SemanticParams) -> dict[str, Path]:
    """The files of a model that is given as a folder."""
    folder = locate(params.model)
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    visible = {name: path for name, path in found.items() if not any(part[0] == "." for part in name.parts)}
    return {f"model/{name.as_posix()}": path for name, path in visible.items()}


def library_versions() -> dict[str, str]:
    names = ("sentence-transformers", "faiss-cpu", "transformers", "torch")
    return {name: extra_version(name, "semantic") for name in names}


class Embedder:
    def __init__(self, params: SemanticParams, cache: Path) -> None:
        self._params, self._cache = params, cache
        cache.parent.mkdir(parents=True, exist_ok=True)
        files = {name: hash_file(path) for name, path in model_files(params).items()}
        self._identity = hash_values(files or params.model, params.revision, library_versions())

    def __call__(self, texts: list[str]) -> Array:
        """Unit vectors at half precision. The model is loaded only if a text is new."""
        keys = {text: hash_values(self._identity, text) for text in texts}
        with closing(sqlite3.connect(self._cache, timeout=600)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
            query = "SELECT vector FROM vectors WHERE key = ?"
            stored = {text: row[0] for text, key in keys.items() for row in database.execute(query, [key])}
            if new := [text for text in keys if text not in stored]:
                vectors = self._model.encode(new, normalize_embeddings=True, show_progress_bar=False)
                stored.update(zip(new, map(np.ndarray.tobytes, vectors.astype(np.float16)), strict=True))
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", [(keys[t], stored[t]) for t in new])
        return np.frombuffer(b"".join(stored[text] for text in texts), np.float16).reshape(len(texts), -1)

    @cached_property
    def _model(self) -> Any:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from sentence_transformers import SentenceTransformer  # it takes a GPU if there is one

        name, folder = self._params.model, locate(self._params.model)
        try:
            return SentenceTransformer(str(folder) if folder.is_dir() else name, revision=self._params.revision)
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise TaojinError(f"dedup.semantic.model: cannot load {name}: {reason}") from None
