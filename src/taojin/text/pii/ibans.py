"""International bank account numbers (ISO 13616): a country, its own length, and two check digits."""

from taojin.text.pii.shapes import ShapeFinder

_COUNTRIES_BY_LENGTH = {
    15: "NO",
    16: "BE",
    18: "DK FI FO GL NL",
    19: "MK SI",
    20: "AT BA EE KZ LT LU MN XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST",
    26: "IS TR",
    27: "FR GR IT MC MR SM",
    28: "AL AZ BY CY DO GT HU LB PL SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU",
    31: "MT SC",
    33: "RU",
}
_SHAPES = "|".join(
    rf"(?:{countries.replace(' ', '|')})\d\d(?:[ -]?[a-z\d]){{{length - 4}}}"
    for length, countries in _COUNTRIES_BY_LENGTH.items()
)


def has_check_digits(iban: str) -> bool:
    plain = iban.replace(" ", "").replace("-", "")
    return int("".join(str(int(char, 36)) for char in plain[4:] + plain[:4])) % 97 == 1


IBANS = ShapeFinder(
    rf"\b(?=[a-z]{{2}}\d)(?P<value>{_SHAPES})\b",
    lambda match: has_check_digits(match[0]),
    hint=r"\b[a-z]{2}\d\d(?:[ -]?[a-z\d]){11}",
)
