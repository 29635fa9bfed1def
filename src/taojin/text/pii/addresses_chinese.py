"""Chinese addresses: find the house number, read on through flat and floor, then read back to the largest place."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from taojin.text.pii.clues import NUMERALS
from taojin.text.pii.context import Span, ending, pattern

_WORDS = {
    name: "|".join(sorted(words.split(), key=len, reverse=True))
    for name, words in tomllib.loads(Path(__file__).with_name("addresses.toml").read_text(encoding="utf-8")).items()
}

_COUNT = rf"(?:\d{{1,5}}|[{NUMERALS}]{{1,6}})"
_SECTION = rf"(?:[东西南北中東]?{_COUNT}?段|{_COUNT}区|[东西南北中東])?"
_HOUSE = rf"[甲乙丙特]? ?(?:\d{{1,5}}(?:[-、]\d{{1,4}}){{0,2}} ?[号號弄]|[{NUMERALS}]{{1,6}}[号號])"
_BLOCK = r"(?:[a-z]?\d{1,4}|[a-z]) ?(?:[栋棟幢座]|[号號][楼樓])"
_PART = rf"(?:[a-z]?{_COUNT}(?:-\d{{1,4}})?|[a-z]) ?(?:[号號][楼樓院]?|[栋棟幢座层層楼樓室房弄]|单元|單元)"
_BUILDING = r"[一-龥]{1,8}?(?:大[厦廈楼樓]|中心|广场|廣場|小区|花园|公寓|[园苑])"
_ROAD = rf"[路街道巷镇组]|胡同|[东西南北]?里|[{NUMERALS}]条|[新{NUMERALS}]?村"
_ON_ROAD = rf"(?P<road>{_ROAD}){_SECTION}(?:\d{{1,4}}巷)?{_HOUSE}"
_IN_ESTATE = (
    rf"(?:小区|社区|花园|公寓|大[厦廈]|新村|[园苑])(?:[东西南北一二三四五][区期])?{_BLOCK} ?(?:{_PART}|\d{{3,4}})"
)

_ANCHOR = pattern(f"{_ON_ROAD}|{_IN_ESTATE}")
_DETAILS = pattern(
    rf"(?:[院楼樓]|之{_COUNT}|附{_COUNT}号)?(?:(?: ?|(?!{_WORDS['leads']}){_BUILDING}){_PART}){{0,5}}"
    r"(?:(?<=[元栋幢座楼层])\d{3,4}(?![\d年月人元户])室?)?"
)
_NOT_ROAD = ending(rf"{_WORDS['not_roads']}|[这這那哪每整两几]一?[条條段个]?[大小老马山]?[路街道巷]|[此该][路街]")
# Ordinary words end in these too, so they count only below a named city or district.
_WEAK_ROAD = ending(rf"[^新{NUMERALS}]村|[^东西南北]里|[镇组条]|[^大]道|公路")
_NOT_HOUSE = pattern(_WORDS["not_houses"])
_RUN = ending(r"(?:[一-龥]|\d{1,2}(?=[组路街巷段区]))+")
_LEAD = pattern(f"(?:{_WORDS['not_leads']})|(?P<lead>{_WORDS['leads']})")
_REGION = pattern(f"(?:{_WORDS['regions']})(?![东西南北中]?(?:[路街]|大[道街]))")
_DIVISION = pattern(r"(?<=..)(?:[省市县縣镇鎮]|(?<![小社园景校])[区區]|街道)")
_ROAD_QUALIFIER = ending(r"(?:[东西南北中東大内外新环一二三四五六七八九十门]){0,3}")
_LONGEST_PLACE, _LONGEST_BARE_NAME, _LONGEST_DETAILS = 36, 6, 48


class ChineseAddressFinder:
    hint = f"{_ON_ROAD}|{_IN_ESTATE}".replace("?P<road>", "?:")

    def find(self, text: str) -> Iterator[Span]:
        floor = 0
        while anchor := _ANCHOR.search(text, floor):
            start = _start(text, floor, anchor)
            floor = anchor.end()
            if start is not None:
                details = _DETAILS.match(text, floor, floor + _LONGEST_DETAILS)
                floor = details.end() if details else floor
                yield start, floor


def _start(text: str, floor: int, anchor: re.Match[str]) -> int | None:
    at, road = anchor.start(), anchor["road"]
    run = _RUN.search(text, max(floor, at - _LONGEST_PLACE), at)
    if not run or (road and (_NOT_ROAD.search(text, max(0, at - 4), at + 1) or _NOT_HOUSE.match(text, anchor.end()))):
        return None
    leads = [lead.end() for lead in _LEAD.finditer(text, run.start(), at) if lead["lead"] and lead.end() < at]
    start = leads[-1] if leads else run.start()
    place = text[start:at]
    region, division = _REGION.search(text[start : at + 2]), _DIVISION.search(place)
    is_weak = road is not None and _WEAK_ROAD.search(text, max(0, at - 1), anchor.end("road"))
    if len(place) < 2 - (road == "街") or (is_weak and not (region or division)):
        return None
    if region and (not division or region.start() <= division.start()):
        return start + region.start()
    # With no word to mark the start, a name is taken to have two characters.
    name_end = division.start() if division else len(place)
    if name_end <= (4 if division else _LONGEST_BARE_NAME):
        return start
    qualifier = None if division else _ROAD_QUALIFIER.search(place)
    return start + (qualifier.start() if qualifier else name_end) - 2
