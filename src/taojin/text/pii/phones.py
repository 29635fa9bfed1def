"""Phone numbers: mainland China's in every form, and others by their country code, their shape or a cue."""

import re
from collections.abc import Callable

from taojin.text.pii.context import CUE_TAIL, word
from taojin.text.pii.numbers import Form, NumberFinder

_DASH = r" ?(?:-{1,2}|一) ?"
_GAP = rf"(?:{_DASH}| {{1,2}})"
_COUNTRY = rf"(?:\( ?(?:\+|00)?86 ?\)|\+ ?86|00 ?86|86)(?:{_GAP}|\.)?"

_MOBILE = (
    rf"1[3-9]\d(?:{_GAP}?\d{{4}}{_GAP}?\d{{4}}|\.\d{{4}}\.\d{{4}}"
    rf"|\d{_GAP}\d{{4}}{_GAP}\d{{3}}|\d{_GAP}\d{{3}}{_GAP}\d{{4}}|{_GAP}\d{{3}}{_GAP}\d{{5}})"
)
_MOBILE_ANY_SPACING = rf"(?:1[3-9](?:(?:{_GAP}|\.)?\d){{9}}|1{_GAP}[3-9](?:{_GAP}\d){{9}})"

# Without the leading zero. The codes of two digits have local numbers of eight; the others, of seven or eight.
_BIG_CITY = r"10|2[0-57-9]"
_OTHER_CITY = (
    r"3(?:[157]\d|35|49|9[1-68])"
    r"|4(?:[17]\d|2[179]|3[1-9]|40|5[1-9]|6[47-9]|8[23])"
    r"|5(?:[1357]\d|2[37]|4[36]|6[1-6]|80|9[1-9])"
    r"|6(?:3[1-5]|6[0238]|9[12])"
    r"|7(?:01|[1579]\d|2[248]|3\d|4[3-6]|6[023689])"
    r"|8(?:1[236-8]|2[5-7]|[37]\d|5[14-9]|8[3678]|9[1-8])"
    r"|9(?:0[1-3689]|1[1-79]|[379]\d|4[13]|5[1-5])"
)
_AREA = rf"(?:{_BIG_CITY}|{_OTHER_CITY})"
_ANY_AREA = rf"(?:{_BIG_CITY}|[3-9]\d\d)"  # retired codes too, where the punctuation is evidence enough
_LOCAL = rf"[1-9]\d{{2,3}}{_GAP}?\d{{4}}"
_LANDLINE_UNSEPARATED = rf"0(?:(?:{_BIG_CITY})[2-8]\d{{7}}|(?:{_OTHER_CITY})[2-8]\d{{6,7}})"

# Not local numbers, even after a cue: a service hotline, a date, a range of years.
_NOT_LOCAL = re.compile(r"[48]00|1|20[0-3]\d(?:0[1-9]|1[0-2])[0-3]\d|20[0-3]\d20[0-3]\d")

# The country codes of ITU-T E.164 but China's. Those of three digits are given by their ranges.
_FOREIGN = (
    r"(?:[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[124]|9[0-58]"
    r"|2[1-69]\d|3[578]\d|42[013]|5[09]\d|6[7-9]\d|85[02356]|88[06]|9[679]\d)"
)
_INTERNATIONAL = (
    rf"(?:\+{_FOREIGN}|\+ {_FOREIGN}[ -]|\(\+{_FOREIGN}\))[ -]?(?:\(\d{{1,4}}\) ?)?\d(?:[ -]?\d){{5,11}}"
    rf"|\+{_FOREIGN}[ .]\d{{1,3}}(?:\.\d{{2,4}}){{2,4}}"
)
_NORTH_AMERICAN = (
    r"(?:1[ -]?)?\([2-9]\d\d\) ?[2-9]\d\d[ .-]\d{4}"
    r"|(?:1-|001-)?[2-9]\d\d-[2-9]\d\d-\d{4}|(?:1\.)?[2-9]\d\d\.[2-9]\d\d\.\d{4}"
)
_ANY_GROUPS = r"(?:\(\d{2,5}\) ?\d{2,8}|\d{2,5}[ .-]\d{2,8})(?:[ .-]\d{2,6}){0,3}|0\d{8,10}|[2-9]\d{9}"
# Free service numbers belong to no person, and nor does a date.
_NOT_PERSONAL = re.compile(r"1?(?:400|8(?:00|33|44|55|66|77|88))\d{7}$|0?800|(?:19|20)\d\d(?:[01]\d[0-3]\d|19|20)")


def _has_digits(fewest: int, most: int) -> Callable[[str], bool]:
    return lambda digits: fewest <= len(digits) <= most and not _NOT_PERSONAL.match(digits)


def _is_dialable(digits: str) -> bool:
    """Without a cue, North American numbers must have their exact form, since so many signed figures start with 1."""
    return _has_digits(10, 15)(digits) and (digits[0] != "1" or (len(digits) == 11 and digits[1] > "1"))


_CUE = (
    r"(?:[电電] {0,4}[话話]|[手座] {0,4}[机機]|[传傳] {0,4}真|固话|热线|熱線"
    r"|专线|总机|致电|致電|来电|拨打|撥打|请拨|联系方式|聯繫方式|微信|"
    + word(r"(?:tele|cell|mobile)?phone|tel|fax|mobile|mob|cell|call|wechat|weixin|whatsapp|vx|wx")
    + "|"
    + word(r"(?:call|reach|text|ring|contact|phone)(?: me| us| him| her)? (?:at|on)|(?:phone|mobile) number is")
    + rf"){CUE_TAIL}(?:1\.)?"
    # Not after every cue: call_1234567890 is an identifier.
    r"|(?:[电電][话話]|手[机機]|联系方式|微信|phone|mobile|\btel)(?:[号號][码碼]?)?_"
)

PHONES = NumberFinder(
    _CUE,
    Form(rf"(?:{_COUNTRY})?{_MOBILE}", is_unmistakable=True),
    Form(rf"(?:\+|00)86{_GAP}?{_MOBILE_ANY_SPACING}", is_distinctive=True),
    Form(rf"{_COUNTRY}(?:\(0?{_AREA}\)|(?:\(0\) ?|0)?{_AREA}){_GAP}?{_LOCAL}", is_cue=True),
    Form(rf"(?:\( ?0{_ANY_AREA} ?\){_GAP}?|0{_ANY_AREA}{_DASH}){_LOCAL}", is_cue=True, is_distinctive=True),
    Form(rf"0{_AREA}(?: {{1,2}}{_LOCAL}|\.[2-8]\d{{2,3}}\.?\d{{4}})|{_LANDLINE_UNSEPARATED}", is_cue=True),
    Form(rf"(?:{_COUNTRY})?(?:0|0{_AREA}{_DASH})?{_MOBILE_ANY_SPACING}", needs_cue=True),
    Form(rf"\(?0\d{{2,3}}[)/]?(?:(?:{_GAP}|\.)?\d){{7,8}}", needs_cue=True),
    # Where line breaks were lost, the next item's number sticks to the end: 电话：1380000000002房山区
    Form(rf"1[3-9]\d{{10,11}}|0{_AREA}-\d{{9,10}}", needs_cue=True),
    Form(r"1[3-9]\d{9}", sequel=r"[1-9][.、)] ?[一-龥]"),
    Form(_INTERNATIONAL, _is_dialable),
    Form(_NORTH_AMERICAN, _has_digits(10, 13), sequel=r"[^\d-]|-\D|$"),
    Form(_INTERNATIONAL, _has_digits(8, 15), needs_cue=True),
    Form(rf"(?:00{_FOREIGN}[ -]?|{_FOREIGN}-)\d(?:-?\d){{6,11}}", _has_digits(10, 17), needs_cue=True),
    Form(_ANY_GROUPS, _has_digits(9, 12), needs_cue=True),
    Form(_LOCAL, lambda digits: not _NOT_LOCAL.match(digits), needs_cue=True),
)
