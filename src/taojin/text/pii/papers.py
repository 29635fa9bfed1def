"""Numbers from official papers: passports, licence plates and US social security numbers."""

import re

from taojin.text.pii.clues import PROVINCES
from taojin.text.pii.context import CUE_TAIL, has_other_label, is_quantity, word
from taojin.text.pii.numbers import Form, NumberFinder
from taojin.text.pii.shapes import ShapeFinder

# No passport number has a check digit in print, so each needs its cue.
PASSPORTS = ShapeFinder(
    rf"(?:[护護]照|通行[证證]|台胞[证證]|回[乡鄉][证證]|passport){CUE_TAIL}(?:is )?"
    r"(?P<value>[a-z]{1,2}\d{7,8}|\d{8,9})\b",
    lambda match: not is_quantity(match.string, match.end()),
)


_VEHICLE = re.compile("[车車牌驾駕]")


def _is_plate(match: re.Match[str]) -> bool:
    """GA 36 allows two letters in the serial. Six places mark a new-energy vehicle, with a letter at one end."""
    serial = re.sub(r"[ .•-]", "", match[0][2:])
    letters = sum(char.isascii() and char.isalpha() for char in serial)
    fits = len(serial) == 5 or not (serial[0].isdigit() and serial[-1].isdigit())
    # In small letters, 新 and 云 more often stand before a version or a product: 最新v10240.
    if match[0][1].islower() and match[0][0] in "新云雲":
        fits &= _VEHICLE.search(match.string, max(0, match.start() - 8), match.end() + 8) is not None
    return fits and letters <= 2 and not has_other_label(match.string, match.start())


_SERIAL = r"[A-HJ-NP-Z][ .•-]?[A-HJ-NP-Z\d]{4}(?:[A-HJ-NP-Z\d]{1,2}|[挂学警港澳])"
_PLATE = rf"[{PROVINCES}](?-i:{_SERIAL}|{_SERIAL.lower()})"
LICENCE_PLATES = ShapeFinder(rf"(?P<value>{_PLATE})(?!\w|[.-]\d)", _is_plate, _PLATE)


def _was_issued(digits: str) -> bool:
    return digits[:3] not in ("000", "666") and digits[0] != "9" and digits[3:5] != "00" and digits[5:] != "0000"


SOCIAL_SECURITY_NUMBERS = NumberFinder(
    r"(?:社[会會]安全|" + word("ssn|social security") + f"){CUE_TAIL}(?:is )?",
    Form(r"\d{3}-\d\d-\d{4}", _was_issued),
    Form(r"\d{3}[ -]?\d\d[ -]?\d{4}", _was_issued, needs_cue=True),
)
