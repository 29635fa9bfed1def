"""One code per language, however a model or a user spells it."""

import functools

import langcodes

UNDETERMINED = "und"

# Where CLDR, which langcodes follows, parts from ISO 639-1 or from what models call the language.
_PREFERRED = {"fil": "tl", "nb": "no"}
# lid.176 names languages after their Wikipedia, and ISO gives this code to Tosk Albanian.
_WIKIPEDIA_LABELS = {"__label__als": "gsw"}


@functools.cache
def language_code(label: str) -> str:
    """The ISO 639-1 code where there is one, else the 639-3 code. Raises ValueError for what is no language.

    >>> [language_code(label) for label in ("__label__cmn_Hani", "zh-TW", "yue_Hant", "ENG", "nob")]
    ['zh', 'zh', 'yue', 'en', 'no']
    """
    if label in _WIKIPEDIA_LABELS:
        return _WIKIPEDIA_LABELS[label]
    try:
        tag = langcodes.Language.get(label.strip().removeprefix("__label__")).prefer_macrolanguage()
        code = tag.language or UNDETERMINED
        # langcodes also takes "root" and private tags, which name no language.
        if len(code) <= 3 and (tag.language or UNDETERMINED in label.lower()) and langcodes.tag_is_valid(code):
            return _PREFERRED.get(code, code)
    except ValueError:
        pass
    raise ValueError(f"{label!r} is not a language code; use ISO 639 codes such as zh, en, ja or yue")
