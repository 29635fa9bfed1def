"""What `tables.toml` says about scripts and languages."""

import tomllib
from pathlib import Path
from typing import NamedTuple


class Script(NamedTuple):
    code: str
    language: str
    letters: str = ""
    shared: bool = False
    spaced: bool = True


_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_PRIORS = {code: tier["weight"] for tier in _TABLES["priors"]["tiers"] for code in tier["languages"].split()}

SCRIPTS = [Script(code, **fields) for code, fields in _TABLES["scripts"].items()]
HAN, JAPANESE, KOREAN, LATIN = range(4)
CANTONESE_MARKERS: str = _TABLES["cantonese"]
CHINESE_MARKERS: str = _TABLES["chinese"]


def prior(language: str) -> float:
    """How much a language's probability is weighted."""
    return _PRIORS.get(language, _TABLES["priors"]["unlisted"])


def can_write(script: int, language: str) -> bool:
    """Whether an answer of the model is believable for letters of this script."""
    bound = _TABLES["bound"]
    if language in bound:
        return bound[language] == SCRIPTS[script].code
    return script != HAN
