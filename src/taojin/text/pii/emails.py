"""E-mail addresses. Code is full of `a@b.c`, so the top-level domain must be one that people use."""

from collections.abc import Iterator

from taojin.text.pii.context import CUE_TAIL, Span, ending, pattern, precedes, word

_COMMON = "com|cn|net|org|edu|gov"
_GENERIC = (
    "info|biz|mil|int|name|pro|mobi|asia|xyz|top|vip|club|site|online|tech|dev|app|cloud|email|shop|store|wang|ltd"
    "|live|work|link|blog|news|team|space|studio|design|agency|media|digital|group|global|museum|coop|aero|example"
)
# Two letters of one case, so that "a@b.com.It is" keeps its next word; but not the usual file endings.
_COUNTRY = r"(?!py|js|ts|md|gz|so)(?-i:[a-z]{2}|[A-Z]{2})"
_PROVIDER = r"(?:qq|163|126|139|sina|sohu|foxmail|aliyun|gmail|hotmail|outlook|yahoo|icloud)"

# With what follows them, the longest name and domain stay within the first pass's REACH.
_NAME = ending(r"\w(?:[\w%+-]|[.'](?![.']))*")
_LONGEST_NAME, _LONGEST_DOMAIN = 64, 80
_LABEL = r"[a-z\d][\w-]*"
_SPACED_DOT = rf" ?\. ?(?=(?-i:{_COMMON}|ac)\b|\w+\. ?(?-i:edu|ac)\. ?cn)"  # as typeset in journals
_DOMAIN = pattern(
    rf" ?(?:{_LABEL}(?:\.|{_SPACED_DOT}))+"
    rf"(?:(?:{_COMMON})(?-i:(?![a-z])(?:(?<=[a-z])|(?![A-Z])))|(?:{_GENERIC}|{_COUNTRY})(?![\w\[]|\.(?-i:[a-z])|\([\w)'\"]))"
    rf"| ?{_PROVIDER} ?[。,] ?com(?![a-z])"
)
_AT_PROVIDER = pattern(rf" ?{_PROVIDER}\b")
_CUE = ending(r"(?:邮箱|郵箱|邮件|郵件|信箱|电邮|電郵|" + word("e-?mail") + f")(?:地址)?{CUE_TAIL}")

_LOGIN_BEFORE = ending(r"://(?:[\w.%-]*:)?|\b(?:ssh|scp|sftp|rsync|ssh-copy-id)(?: -\w+(?: [\w./~]+)?)* ")
_LOGIN_AFTER = pattern(r":[~/]| ~|:[\w-]+/")
# Other fields are not normalised, so the at sign may still be escaped there.
_AT_SIGNS = r"@|&#64;|&#x40;|%40|\\u0040|\[at\]|\(at\)"
_AT_SIGN = pattern(_AT_SIGNS)
_IMAGE_SCALE = pattern(r"\dx\.")


class EmailFinder:
    """Reads outward from each at sign, which keeps the time linear on a long word."""

    hint = rf"\w ?(?:{_AT_SIGNS}) ?[a-z\d][\w-]* ?[.。,]"

    def find(self, text: str) -> Iterator[Span]:
        floor = 0
        for sign in _AT_SIGN.finditer(text):
            if span := _address(text, *sign.span(), floor):
                yield span
                floor = span[1]


def _address(text: str, at: int, after: int, floor: int) -> Span | None:
    domain = _DOMAIN.match(text, after, after + _LONGEST_DOMAIN)
    name_end = at - text.endswith(" ", 0, at)
    name = domain and _NAME.search(text, max(floor, name_end - _LONGEST_NAME), name_end)
    if not domain or not name or (not name[0][-1].isalnum() and name[0][-1] != "_"):
        return None
    start, end = name.start(), domain.end()
    if precedes(_CUE, text, start, look=24):
        return start, end
    spaced = name_end < at or domain[0].startswith(" ")
    if spaced and text[at] == "@" and not _AT_PROVIDER.match(domain[0]):  # "find us @ example.com"
        return None
    is_login = (
        name[0] == "git" or precedes(_LOGIN_BEFORE, text, start, look=30) or _LOGIN_AFTER.match(text, end, end + 14)
    )
    return None if is_login or _IMAGE_SCALE.match(domain[0]) else (start, end)


EMAILS = EmailFinder()
