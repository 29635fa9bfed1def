"""The table of kinds, and what they find together in a folded text."""

from typing import NamedTuple

from taojin.text.pii import clues
from taojin.text.pii.addresses_chinese import ChineseAddressFinder
from taojin.text.pii.addresses_english import ENGLISH_ADDRESSES
from taojin.text.pii.bank_cards import BANK_CARDS
from taojin.text.pii.context import Span
from taojin.text.pii.emails import EMAILS
from taojin.text.pii.handles import QQ_NUMBERS, WECHAT_IDS
from taojin.text.pii.ibans import IBANS
from taojin.text.pii.id_cards import ID_CARDS
from taojin.text.pii.ip_addresses import IP_ADDRESSES
from taojin.text.pii.papers import LICENCE_PLATES, PASSPORTS, SOCIAL_SECURITY_NUMBERS
from taojin.text.pii.phones import PHONES
from taojin.text.pii.secrets import SECRETS
from taojin.text.pii.shapes import AnyOf, Finder


class Kind(NamedTuple):
    finder: Finder
    turn: int  # the lowest claims first: an address may hold a phone number, and an ID number may pass Luhn
    clues: int  # the first pass sets one of these flags near every value


TABLE = {
    "phone": Kind(PHONES, turn=7, clues=clues.NUMBER),
    "email": Kind(EMAILS, turn=2, clues=clues.AT_SIGN),
    "id_card": Kind(ID_CARDS, turn=4, clues=clues.NUMBER),
    "bank_card": Kind(BANK_CARDS, turn=5, clues=clues.NUMBER),
    "ip": Kind(IP_ADDRESSES, turn=6, clues=clues.DOTTED),
    "passport": Kind(PASSPORTS, turn=6, clues=clues.NUMBER),
    "licence_plate": Kind(LICENCE_PLATES, turn=8, clues=clues.PLATE),
    "iban": Kind(IBANS, turn=3, clues=clues.NUMBER | clues.LONG_WORD),
    "ssn": Kind(SOCIAL_SECURITY_NUMBERS, turn=6, clues=clues.NUMBER),
    "wechat": Kind(WECHAT_IDS, turn=8, clues=clues.HANDLE),
    "qq": Kind(QQ_NUMBERS, turn=8, clues=clues.NUMBER | clues.HANDLE),
    "secret": Kind(SECRETS, turn=1, clues=clues.LONG_WORD),
    "address": Kind(AnyOf(ChineseAddressFinder(), ENGLISH_ADDRESSES), turn=9, clues=clues.HOUSE),
}
KINDS: tuple[str, ...] = tuple(TABLE)
IN_TURN = tuple(sorted(TABLE, key=lambda name: TABLE[name].turn))

# A value can hide its neighbour until it is masked itself. The cap keeps the time linear on a contrived chain.
_ROUNDS = 4


def find_values(text: str, kinds: tuple[str, ...] = IN_TURN) -> list[tuple[int, int, str]]:
    """The `(start, end, kind)` of each value, in order and without overlaps."""
    found: list[tuple[int, int, str]] = []
    for _ in range(_ROUNDS):
        known = len(found)
        for kind in kinds:
            if spans := list(TABLE[kind].finder.find(text)):
                found += [(start, end, kind) for start, end in spans]
                text = _blank(text, spans)
        if len(found) == known:
            break
    return sorted(found)


def _blank(text: str, spans: list[Span]) -> str:
    """Make the spans look to the patterns as placeholders will, but keep their length."""
    pieces, at = [], 0
    for start, end in spans:
        pieces += [text[at:start], "<" * (end - start - 1), ">"]
        at = end
    return "".join([*pieces, text[at:]])
