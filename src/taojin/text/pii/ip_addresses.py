"""Public IP addresses. Four small numbers are more often a section or a version, so those need a cue."""

import ipaddress
import re

from taojin.text.pii.context import CUE_TAIL, ending, pattern, precedes, word
from taojin.text.pii.shapes import AnyOf, ShapeFinder

_CUE = ending(
    r"(?:地址|服务器|伺服器|主机|网关|代理|"
    + word(r"ip(?:v4)?s?(?:[ _]?addr(?:ess)?(?:es)?)?|host|server|dns|ping|proxy|inet|ssh|telnet")
    + rf")(?: is)?{CUE_TAIL}|://|\w@"
)
_LABEL = ending(
    r"(?:[第图圖表版§]|版本|固件|[升更][级新][至到]|章节|条款|编号|"
    + word(r"v|ver|version|release|build|firmware|section|sec|clause|chapter|figure|table|rfc ?\d+|oid|ec")
    + rf"){CUE_TAIL}|[a-z][/-]|[=<>~]="
)
_UNIT = pattern(r" ?[节節条條款章版]|-[a-z]|\.[a-z]")
_PORT = pattern(r":\d{2,5}\b")
_SMALL = 30


def _is_public(address: str) -> bool:
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return False
    return parsed.is_global and not parsed.is_multicast


def _is_version_4(match: re.Match[str]) -> bool:
    text, (start, end) = match.string, match.span()
    parts = list(map(int, match[0].split(".")))
    if parts[3] == 0 or parts[:3] == [1, 2, 3] or not _is_public(match[0]):  # a network, or an example
        return False
    if precedes(_CUE, text, start, look=24):
        return True
    if text[start - 1 : start].isascii() and text[start - 1 : start].isalpha():
        return False
    if precedes(_LABEL, text, start, look=24) or _UNIT.match(text, end):
        return False
    if _PORT.match(text, end):
        return True
    # A table that lost its spaces reads 39.28.110.4: three figures, each with a decimal or two.
    is_set_apart = parts[0] > _SMALL or text[start - 1 : start] in " \t\"'[(="
    return (
        parts[1] > 0
        and sum(part > _SMALL for part in parts) >= 2
        and (parts[0] > 99 or (parts[3] > 9 and is_set_apart))
    )


def _is_version_6(match: re.Match[str]) -> bool:
    """With two groups it is a network, or a slice such as `years[2000::10]`."""
    return len(re.findall(r"\w+", match[0])) >= 3 and _is_public(match[0])


_FOUR_PARTS = r"\d{1,3}(?:\.\d{1,3}){3}"
_HEX_GROUPS = r"[23][\da-f]{3}(?:::?[\da-f]{1,4}){2,7}"

IP_ADDRESSES = AnyOf(
    ShapeFinder(
        rf"(?<![\d_])(?<!\d\.)(?P<value>{_FOUR_PARTS})(?!\w|\.\d)", _is_version_4, rf"(?:^|[^\d.]|\D\.){_FOUR_PARTS}"
    ),
    ShapeFinder(rf"(?<!\w)(?<![\da-f]{{4}}:)(?P<value>{_HEX_GROUPS})(?!\w|:\w)", _is_version_6, _HEX_GROUPS),
)
