from typing import Annotated

from pydantic import AfterValidator, Field

from taojin.stages.section import DECIDES, OneOrMore, Section, Share


def _code(name: str) -> str:
    from taojin.text.language.codes import language_code

    return language_code(name)


Languages = Annotated[OneOrMore[Annotated[str, AfterValidator(_code)]], Field(min_length=1)]


class LanguageParams(Section):
    keep: Annotated[Languages | None, DECIDES] = Field(default=["zh", "en"])
    """ISO 639 codes. zh is both scripts, and Cantonese is yue. null keeps all."""
    min_wanted_share: Share = 0.5
    """Share of the text that is in those languages. Code is exempt."""
    min_language_confidence: Share = None
    """Confidence in the text's main language."""
    model: str | None = None
    """A fastText model file, such as lid.176.bin. null: the one that ships."""
