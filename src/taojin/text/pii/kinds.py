"""The table of kinds, and what they find together in a folded text."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from taojin.text.pii.bank_cards import BANK_CARDS
from taojin.text.pii.context import Span
from taojin.text.pii.emails import EMAILS
from taojin.text.pii.id_cards import ID_CARDS
from taojin.text.pii.phones import PHONES


class Finder(Protocol):
    hint: str  # an RE2 pattern that matches every text in which `find` finds something

    def find(self, text: str) -> Iterator[Span]: ...


class Kind(NamedTuple):
    finder: Finder
    turn: int  # the lowest claims first: an address may hold a phone number, and an ID number may pass Luhn


TABLE = {
    "phone": Kind(PHONES, turn=4),
    "email": Kind(EMAILS, turn=1),
    "id_card": Kind(ID_CARDS, turn=2),
    "bank_card": Kind(BANK_CARDS, turn=3),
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
