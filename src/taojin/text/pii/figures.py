"""Counts, constants and results that have the eleven digits of a mobile number. A cue outweighs all of this."""

from taojin.text.pii.context import ending, pattern, precedes

_ELEVEN_DIGITS = pattern(r"1\d{10}")
_ROUND = "00000"
_MEBIBYTE = 1 << 20
_AMOUNT_BEFORE = ending(
    r"(?:(?<![预邀相可])[约約][为有]?|[共约]有|[高多长可已]达|达到|達到|超过|超過|[共总合累][计計]|总共|一共|将近|等于|多于|少于"
    r"|\b(?:approximately|roughly|nearly|more than|equals)) ?"
)
# Some of these also begin a name or another word, so they need a round number or a word of amount.
_UNIT_AFTER = pattern(
    r" ?[多余]?(?:[年天秒颗顆斤克升亩畝人名位只头条件台辆张份册棵粒块枚桶度瓦户家种字]"
    r"|公[斤顷升]|千[克瓦]|毫[升米克秒]|光年|立方|小时|分钟"
    r"|(?:years|people|stars|seconds|dollars|tons|tonnes|km|kg)\b)"
)
_CONSTANT_BEFORE = ending(
    r"(?:\b|_)(?:big|large|huge|max|min|limit|size|bytes|count|total|sum|mod|modulus|prime|offset|capacity|length)"
    r"""(?:_[a-z]+)?(?:: ?\w+)? ?(?:[=<>]=?|["']:) ?"""
)
_SUM_BEFORE = ending(r"\d\)? ?(?:[*×÷^]|<<| [+/-] ) ?\(?\d+\)? ?(?:==?|≈) ?|\d(?: [*%] | ?[×÷] ?)")
_SUM_AFTER = pattern(r"(?: [*%] | ?[×÷] ?)\d{1,10}\b")


def is_figure(text: str, start: int, end: int) -> bool:
    if not _ELEVEN_DIGITS.fullmatch(digits := text[start:end]):
        return False
    is_round, has_unit = digits.endswith(_ROUND), _UNIT_AFTER.match(text, end) is not None
    if (is_round and has_unit) or ((is_round or has_unit) and precedes(_AMOUNT_BEFORE, text, start, look=16)):
        return True
    if (int(digits) + 1) % _MEBIBYTE <= 1 or _SUM_AFTER.match(text, end):  # a size in bytes, or a bit mask
        return True
    lead = text[max(0, start - 2) : start].strip()
    return lead.endswith(tuple("=<>:≈*%×÷")) and any(
        precedes(before, text, start, look=32) for before in (_CONSTANT_BEFORE, _SUM_BEFORE)
    )
