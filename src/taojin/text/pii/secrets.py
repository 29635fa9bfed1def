"""API keys, tokens and private keys. What a manual shows in their place stays."""

import re
from itertools import pairwise

from taojin.text.pii.context import pattern
from taojin.text.pii.shapes import AnyOf, ShapeFinder

_ISSUED = "|".join(
    (
        r"(?:AKIA|ASIA)[A-Z\d]{16}",  # Amazon
        r"LTAI[A-Za-z\d]{12,24}",  # Alibaba Cloud
        r"AKID[A-Za-z\d]{32}",  # Tencent Cloud
        r"AIza[\w-]{35}",  # Google
        r"(?:gh[pousr]|github_pat|hf|npm|gsk|[sr]k_live|[sr]k_test|whsec)_\w{20,}",
        r"(?:sk|glpat|pypi|xox[abeprs])-[\w-]{20,}",
        r"SG\.[\w-]{22}\.[\w-]{43}",  # SendGrid
        r"eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}",  # JSON Web Token
    )
)
_NAME = (
    r"(?:(?:api|app|access|secret|private|auth|account)[ _-]?key(?:[ _-]?id)?"
    r"|secret|token|passw(?:or)?d|密[钥码鑰碼]|秘钥|令牌)"
)
_IS = r"""["'\]]{0,2} {0,4}(?::=|=>|[:=是为]|is) {0,4}(?:b?["'`])?"""
_ASSIGNED = rf"(?:{_NAME}{_IS}|bearer )(?P<value>[\w+/][\w+/.-]{{14,}}[\w+/]={{0,2}})"

_BEGIN = r"-----BEGIN [a-z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Up to the closing line, or, in a text that was cut off, for as long as the lines are Base64.
_PRIVATE_KEY = (
    rf"(?P<value>{_BEGIN}(?:(?:[\s!-,.-;=?-~]|-(?!----))*+-----END [a-z\d ]{{0,40}}-----"
    r"|(?:(?:\s|\\[rn]){1,16}[a-z\d+/=]{16,}+)++))"
)
_BASE64_LINE = pattern(r"[a-z\d+/]{40}")
_STAND_IN = pattern(r"example|sample|your|dummy|placeholder|changeme|xxxx|00000|12345|abcdef")
_WORD = re.compile(r"[A-Z][a-z]{4,}|(?<![^_./-])[a-z]{4,}(?![a-z\d])")  # in camelCase, snake_case or a path
_FEWEST_CHARACTERS = 9
_LONGEST_MEAN_RUN = 5


def looks_random(value: str) -> bool:
    """A key switches between digits, capitals and small letters all the time, and a name seldom."""
    classes = [char.isdigit() + 2 * char.isupper() for char in value if char.isalnum()]
    switches = sum(one != other for one, other in pairwise(classes))
    is_worded = 2 * sum(map(len, _WORD.findall(value))) > len(value)
    is_varied = len(set(value)) >= _FEWEST_CHARACTERS and switches * _LONGEST_MEAN_RUN >= len(classes)
    return any(map(str.isdigit, value)) and is_varied and not is_worded and not _STAND_IN.search(value)


def _is_issued(match: re.Match[str]) -> bool:
    """Amazon's ids have no small letters and few digits, so their prefix must do."""
    value = match["value"]
    return looks_random(value) or (value.startswith("AKIA") and not value.isalpha() and not _STAND_IN.search(value))


SECRETS = AnyOf(
    ShapeFinder(_PRIVATE_KEY, lambda match: _BASE64_LINE.search(match[0]), hint=_BEGIN),
    ShapeFinder(rf"(?:^|[^\w-])(?P<value>(?-i:{_ISSUED}))", _is_issued),
    ShapeFinder(_ASSIGNED, lambda match: looks_random(match["value"])),
)
