import re
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from taojin.stages.section import DECIDES, OneOrMore, Section, Share
from taojin.text.harm.lists import CATEGORIES


class UserClassifier(Section):
    path: str
    """A fastText classifier, .bin or .ftz."""
    label: str
    """The label that means harmful, with or without __label__."""
    split_chinese: bool = True
    """Put spaces between Chinese characters, for a model that was trained on single characters."""


class HarmParams(Section):
    max_harm_score: Share = 0.5
    """How surely the worst passage is spam or abuse."""
    by_category: Annotated[dict[str, Annotated[float, Field(ge=0, le=1)] | None], DECIDES] = Field(default={})
    """Limits in place of that one, such as {abuse: 0.8, violence: null}. docs/harm.md lists the categories."""
    word_lists: dict[str, OneOrMore[str]] = Field(default={})
    """Files of your own terms by category, new or shipped, such as {gambling: terms.txt}."""
    allow_lists: OneOrMore[str] = Field(default=[])
    """Files of phrases that are never evidence."""
    url_lists: dict[str, OneOrMore[str]] = Field(default={})
    """Files of blocked sites by category, matched against the url field and addresses in the text."""
    classifiers: dict[str, UserClassifier] = Field(default={})
    """Your own fastText classifiers by category, such as {spam: {path: spam.bin, label: spam}}."""

    def measuring(self) -> dict[str, Any]:
        return self.model_dump(include=set(super().measuring()))

    def categories(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*CATEGORIES, *sorted({*self.word_lists, *self.url_lists, *self.classifiers})]))

    @model_validator(mode="after")
    def _check_categories(self) -> Self:
        if odd := [name for name in self.categories() if not re.fullmatch(r"\w[\w -]*", name)]:
            raise ValueError(f"a category's name is made of letters and digits, unlike {odd[0]!r}")
        if unknown := set(self.by_category) - set(self.categories()):
            raise ValueError(f"by_category names {min(unknown)}, which is not one of {', '.join(self.categories())}")
        return self
