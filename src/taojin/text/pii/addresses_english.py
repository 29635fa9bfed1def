"""English addresses: a house number, a street's name in capitals, and any flat, town and postcode after them."""

import re

from taojin.text.pii.context import ending, precedes
from taojin.text.pii.shapes import AnyOf, ShapeFinder

_STREETS = "street|avenue|ave|boulevard|blvd|road|rd|lane|ln|parkway|pkwy|crescent"
# These also end names such as "3 Hard Drive" and "2 Supreme Court", so they need more evidence.
_MAYBE_STREETS = (
    "st|drive|dr|way|court|ct|place|pl|square|sq|terrace|highway|hwy|circle|close|plaza|trail|gardens|row|broadway|pike"
)
_NUMBER = r"\d{1,5}(?:-\d{1,4}|[a-z])?"
_WORD = r"(?-i:[A-ZÀ-Þ][A-Za-zÀ-ž'-]{1,19}|[NSEW]\.?|St\.|\d{1,3}(?:st|nd|rd|th))"
_UNIT = r"(?:(?:apt|apartment|suite|ste|unit|floor|flat|room)\.? #?|#)(?:\d{1,5}[a-z]?|[a-z]\d{0,4})\b"
_BREAK = r"(?:,? ?\n ?|, ?| )"
_POSTCODE = r"(?-i:(?:[A-Z]{2}|[A-Z][a-z]{3,12}),? \d{5}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]\d?)\b"
_TOWN = rf"(?:{_BREAK}(?:{_WORD},? ){{0,3}}{_POSTCODE})?"
_ALONE = r"(?<![\w$£€#/-])(?<!\d[.,:])"

_CUE = ending(r"\b(?:at|address(?: is)?:?|located (?:in|on)|(?:moved?|sent|mail(?:ed)?|ship(?:ped)?) to)\s{1,3}")
_YEAR = re.compile(r"(?:1[89]|20)\d\d\b")
_OTHER_NAME = re.compile(r"\b(?:Wall|Downing|Sesame|Silk|The|And|Of|On|In|To|Off|Best|Top|Supreme|District)\b", re.I)


def _is_address(match: re.Match[str]) -> bool:
    if match["rest"]:
        return True
    if _OTHER_NAME.search(match[0]):
        return False
    after = match.string[match.end() : match.end() + 3]
    if re.match(r" [A-Z][a-zA-Z]|-\w", after):  # a longer name: 3 Mountain Road Bikes
        return False
    is_plain = match["sure"] and not _YEAR.match(match[0])
    return bool(is_plain or precedes(_CUE, match.string, match.start(), look=16))


# Without capitals only the words tell a name from a phrase such as "2 way street" or "5 new road projects".
_NO_NAME = (
    "the|an?|of|on|in|to|at|by|for|from|and|or|is|was|off|per|this|that|each|every|one|two|more|other|new|major|wall"
    "|downing|sesame|silk|way|lane|miles?|km|kilomet..s?|met..s?|f..t|minutes?|hours?|years?|days?|percent|million"
    "|down|up|across|along|with|[a-z]+ed"
)
_SMALL_STREET = r"(?-i:street|avenue|boulevard|road|lane)\b"
_SMALL_NAME = rf"(?:(?!(?:{_NO_NAME}) )(?-i:[a-z]{{2,14}}) ){{1,2}}"
_PHRASE_GOES_ON = re.compile(r"-\w| (?!(?:in|on|at|is|was|and|or|for|with|since|near|to|london)\b)[a-z]")


def _is_small_address(match: re.Match[str]) -> bool:
    if match["rest"] or precedes(_CUE, match.string, match.start(), look=16):
        return bool(match["rest"]) or not match.string.startswith("-", match.end())
    is_plain = not match[0].endswith(("road", "lane")) and not _YEAR.match(match[0])
    return is_plain and not _PHRASE_GOES_ON.match(match.string, match.end())


_BOX = r"\bP\.? ?O\.? Box \d{1,6}\b"

ENGLISH_ADDRESSES = AnyOf(
    ShapeFinder(
        rf"(?=\d){_ALONE}(?P<value>{_NUMBER} (?:{_WORD} ){{1,4}}"
        rf"(?=(?-i:[A-Z]))(?:(?P<sure>{_STREETS})|{_MAYBE_STREETS})\b"
        rf"(?:\.?,? (?-i:[NS][EW])\b)?(?P<rest>(?:\.?{_BREAK}{_UNIT})?(?:\.?{_TOWN}(?<!\.))?))",
        _is_address,
        hint=rf"\d[a-z]? (?:{_WORD} ){{1,4}}(?:{_STREETS}|{_MAYBE_STREETS})\b",
    ),
    ShapeFinder(
        rf"(?=\d){_ALONE}(?P<value>{_NUMBER} {_SMALL_NAME}{_SMALL_STREET}(?P<rest>(?:{_BREAK}{_UNIT})?"
        rf"(?:,(?: [a-z]{{2,14}},?){{1,3}} (?:[a-z]{{2}} \d{{5}}|[a-z]{{1,2}}\d[a-z\d]? \d[a-z]{{2}})\b)?))",
        _is_small_address,
        hint=rf"\d[a-z]? (?:[a-z]+ ){{1,2}}{_SMALL_STREET}",
    ),
    # A flat's number vouches for a street in any language: 12 Via Roma Apt. 3, Kirchgasse 5 Suite 2.
    ShapeFinder(
        rf"(?=\d){_ALONE}(?P<value>{_NUMBER} (?:{_WORD} |d[aeiou][ls]? ){{1,4}}(?:{_NUMBER})?,?\s{{0,3}}"
        rf"(?-i:Apt\.?|Suite) \d{{1,5}}[a-z]?\b{_TOWN})",
        hint=r"(?:apt\.?|suite) \d",
    ),
    ShapeFinder(rf"(?P<value>{_BOX}{_TOWN})", hint=_BOX),
)
