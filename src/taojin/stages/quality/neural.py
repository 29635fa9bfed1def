"""Perplexity under a Hugging Face causal model. One process holds the model, on a GPU if there is one."""

import os
import sqlite3
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taojin.errors import TaojinError
from taojin.hashing import hash_values
from taojin.paths import locate
from taojin.stages.quality.params import NeuralParams
from taojin.text.compiled import Array

LIBRARIES = ("torch", "transformers")
_CHARS_PER_TOKEN = 12  # more than any tokenizer averages, so that a huge text is not tokenized whole
_COMMIT_EVERY = 100


def model_files(params: NeuralParams) -> dict[str, Path]:
    """Those of a model in a folder. A name on Hugging Face has none."""
    if not params.model or not (folder := locate(params.model)).is_dir():
        return {}
    return {f"neural/{path.name}": path for path in sorted(folder.iterdir()) if path.is_file()}


class NeuralScorer:
    def __init__(self, params: NeuralParams, identity: object, cache: Path) -> None:
        """`identity` is whatever else the scores depend on. The model is loaded only for a text that `cache` lacks."""
        self._params, self._cache = params, cache
        self._identity = hash_values(params.measuring(), identity)

    def perplexities(self, texts: pa.Array, wanted: Array) -> Array:
        found, places = np.full(len(texts), np.nan), np.flatnonzero(wanted)
        beginnings = pc.utf8_slice_codeunits(texts, 0, _CHARS_PER_TOKEN * self._params.tokens).take(places).to_pylist()
        self._cache.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._cache, timeout=600)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS scores (key TEXT PRIMARY KEY, value REAL) WITHOUT ROWID")
            for first in range(0, len(places), _COMMIT_EVERY):
                new: dict[str, float] = {}
                for at in range(first, min(first + _COMMIT_EVERY, len(places))):
                    key = hash_values(self._identity, beginnings[at])
                    row = store.execute("SELECT value FROM scores WHERE key = ?", [key]).fetchone()
                    if row is None and key not in new:
                        new[key] = self._perplexity(beginnings[at])
                    found[places[at]] = new[key] if row is None else row[0]
                with store:
                    store.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?)", new.items())
        return found

    def _perplexity(self, text: str) -> float:
        """One text at a time: in a batch, its neighbours would change the last digits."""
        import torch

        tokenizer, model = self._loaded
        most = min(self._params.tokens, getattr(model.config, "max_position_embeddings", self._params.tokens))
        ids = tokenizer(text, truncation=True, max_length=most, return_tensors="pt").input_ids.to(model.device)
        if ids.shape[1] < 2:
            return np.nan
        with torch.inference_mode():
            logits = model(input_ids=ids, use_cache=False).logits[0, :-1].float()
            return float(torch.nn.functional.cross_entropy(logits, ids[0, 1:]).exp())

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        import torch
        import transformers

        transformers.logging.disable_progress_bar()
        name = str(self._params.model)
        name = str(locate(name)) if model_files(self._params) else name
        options: dict[str, Any] = {"revision": self._params.revision, "trust_remote_code": False}
        device, dtype = ("cuda", "auto") if torch.cuda.is_available() else ("cpu", torch.float32)
        try:
            model: Any = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=dtype, **options)
            return transformers.AutoTokenizer.from_pretrained(name, **options), model.to(device).eval()
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise TaojinError(f"Cannot load quality.neural.model {name}: {reason}") from None
