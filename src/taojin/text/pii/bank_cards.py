"""Bank card numbers. One number in ten passes Luhn by chance, so a known issuer or a cue must agree."""

from collections.abc import Callable

from taojin.text.pii.context import pattern, word
from taojin.text.pii.numbers import Form, NumberFinder

_GAP = r"(?: {1,2}| ?- ?)"
_UNIONPAY = r"62\d{14,17}"
_OTHER_ISSUERS = "|".join(
    (
        r"4\d{15}",  # Visa
        r"5[1-5]\d{14}",  # Mastercard
        r"3[47]\d{13}",  # American Express
        r"35[2-8]\d{13}",  # JCB
        r"(?:6011|65\d\d)\d{12}",  # Discover
        r"(?:955[89]|4367|4563|6013|6029)\d{15}",  # Chinese debit cards older than UnionPay's range
    )
)
# ISO 7812 gives banks 3 to 6 and national schemes 9; the rest are Mastercard's and old JCB ranges.
_ANY_ISSUER = r"(?:[3-69]\d|2[1-7]|18)\d{10,17}"

# The longest comes first, or 4-4-4-4-3 could lose its tail.
_SHAPES = (
    rf"[1-69]\d{{3}}(?:{_GAP}\d{{4}}){{3}}{_GAP}\d{{1,3}}",
    rf"[1-69]\d{{3}}(?:\d{{8,15}}|(?:{_GAP}\d{{4}}){{2}}{_GAP}\d{{3,7}}|{_GAP}\d{{6}}{_GAP}\d{{4,5}}"
    rf"|\d\d{_GAP}(?:\d{{10,13}}|\d{{4,6}}{_GAP}\d{{6,7}}|\d{{4}}{_GAP}\d{{4}}{_GAP}\d{{5}}))",
)

# A cue may stand some words away ("my card, which ends ..."), but in the same sentence.
_CUE = (
    r"(?:[行用记記蓄资資]卡|卡[号號]|[账帐賬帳][号號户戶]|[汇匯转轉][至到入款]|"
    + word(r"(?:credit|debit|bank|master)?card|cc|visa|amex|maestro|unionpay")
    + r")(?:[^a-z\d<>。!][^\d<>。!]{0,30})?"
)


def passes_luhn(digits: str) -> bool:
    return sum(sum(divmod(int(digit) << place % 2, 10)) for place, digit in enumerate(reversed(digits))) % 10 == 0


def _issued_by(issuers: str) -> Callable[[str], bool]:
    matches = pattern(issuers).fullmatch
    return lambda digits: matches(digits) is not None and passes_luhn(digits)


BANK_CARDS = NumberFinder(
    _CUE,
    *(
        form
        for shape in _SHAPES
        for form in (
            Form(shape, _issued_by(_UNIONPAY), is_distinctive=True),
            Form(shape, _issued_by(_OTHER_ISSUERS)),
            Form(shape, _issued_by(_ANY_ISSUER), needs_cue=True),
        )
    ),
)
