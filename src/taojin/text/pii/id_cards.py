"""Resident identity card numbers (GB 11643): six digits of place, the date of birth, a serial and a check digit."""

from taojin.text.pii.context import CUE_TAIL, word
from taojin.text.pii.numbers import Form, NumberFinder

_GAP = r"(?: {1,2}|-)?"
_PLACE = rf"(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3])(?:{_GAP}\d){{4}}"
_MONTH_AND_DAY = rf"(?:0[1-9]|1[0-2]){_GAP}(?:0[1-9]|[12]\d|3[01])"
_CUE = (
    r"(?:身份[证證]件?|身分證|身份|[证證]件|"
    + word(r"id[ _]?(?:card|number|no)|identity(?: card)?|sfz")
    + f"){CUE_TAIL}_?"
)


def has_check_digit(number: str) -> bool:
    """ISO 7064 MOD 11-2: weighted by powers of two, with X for ten, the digits sum to 1 modulo 11."""
    values = (10 if char in "xX" else int(char) for char in reversed(number))
    return sum(value << place for place, value in enumerate(values)) % 11 == 1


ID_CARDS = NumberFinder(
    _CUE,
    Form(
        rf"{_PLACE}{_GAP}(?:19|20){_GAP}\d\d{_GAP}{_MONTH_AND_DAY}(?:{_GAP}\d){{3}}{_GAP}[\dx]",
        has_check_digit,
        is_cue=True,
        is_distinctive=True,
    ),
    # Cards from before 1999 have neither century nor check digit.
    Form(rf"{_PLACE}{_GAP}\d\d{_GAP}{_MONTH_AND_DAY}{_GAP}\d{{3}}", needs_cue=True),
)
