"""Word lists as people save them."""

import re
from collections.abc import Iterator
from itertools import product
from math import prod
from pathlib import Path
from typing import NamedTuple

from taojin.errors import TaojinError
from taojin.text import encoding

CATEGORIES = ("pornography", "gambling", "fraud", "advertising", "violence", "abuse")
LURE, REPORTING, ALLOWED = "(lure)", "(reporting)", "(allowed)"
"""Lists that are no category: how an advertisement is answered, how a subject is discussed, and what is no hit."""

DEFAULT_WEIGHT = 2.5
_SHIPPED = Path(__file__).with_name("lists")
_MAX_SPELLINGS = 10_000
_COMMENT = re.compile(r"(?:^|\s)#.*|^\s*(?://|!|;).*")
_HEADING = re.compile(r"\[weight (\d+(?:\.\d+)?)\]")
_WEIGHT = re.compile(r"[\t,，:：=|] *(-?\d{1,3}(?:\.\d+)?)$")
_SPACED_WEIGHT = re.compile(r" (-?\d(?:\.\d+)?|10)$")
_SEPARATOR = re.compile(r"[|,，、;；\t]")
_CHOICE = re.compile(r"\{([^{}]*)\}")


class Term(NamedTuple):
    text: str
    category: str
    weight: float


def lines(path: Path) -> Iterator[str]:
    """In any encoding, without comments and blank lines."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise TaojinError(f"Cannot read the list {path}: {error.strerror}.") from None
    text = data.decode() if path.parent == _SHIPPED else encoding.decode(data)
    if "\0" in text:
        raise TaojinError(f"The list {path} is not a text file.")
    return filter(None, (_COMMENT.sub("", line).strip() for line in text.splitlines()))


def read_terms(path: Path, category: str) -> Iterator[Term]:
    usual, entries = DEFAULT_WEIGHT, list(lines(path))
    # In a list without weights, the 10 of `pk 10` is part of the term.
    spaced = 2 * sum(bool(_SPACED_WEIGHT.search(line[-8:])) for line in entries) >= max(len(entries), 3)
    for line in entries:
        if heading := _HEADING.fullmatch(line):
            usual = float(heading[1])
            continue
        weight = usual
        if category != ALLOWED and (given := _WEIGHT.search(line) or (spaced and _SPACED_WEIGHT.search(line))):
            line, weight = line[: given.start()], float(given[1])
        for entry in filter(None, map(str.strip, _SEPARATOR.split(line))):
            choices = [part.split("/") if i % 2 else [part] for i, part in enumerate(_CHOICE.split(entry))]
            if prod(map(len, choices)) > _MAX_SPELLINGS:
                raise TaojinError(f"An entry of {path} has over {_MAX_SPELLINGS:,} spellings. Split it up.")
            yield from (Term("".join(parts), category, weight) for parts in product(*choices))


def shipped_terms() -> list[Term]:
    names = (*CATEGORIES, LURE, REPORTING, ALLOWED)
    return [term for name in names for term in read_terms(_SHIPPED / f"{name.strip('()')}.txt", name)]
