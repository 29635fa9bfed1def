"""The report's words in English or Chinese. English is the source, and templates/zh.toml translates it."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = {"en": "English", "zh": "中文"}
_language = ContextVar("language", default="en")


@cache
def chinese() -> dict[str, str]:
    return tomllib.loads((Path(__file__).with_name("templates") / "zh.toml").read_text(encoding="utf-8"))


@contextmanager
def written_in(language: str) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def say(english: str, **values: object) -> str:
    """Words that have no translation, such as the description of a user's own rule, stay as they are.

    >>> with written_in("zh"):
    ...     say("And {count:,} more.", count=1200)
    '另有 1,200 项。'
    """
    words = chinese().get(english, english) if _language.get() == "zh" else english
    return words.format(**values) if values else words


class Phrase:
    """Words that are said only when they are shown, in the language of that moment."""

    def __init__(self, english: str, **values: object) -> None:
        self._english, self._values = english, values

    def __str__(self) -> str:
        return say(self._english, **self._values)
