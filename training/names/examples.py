"""Labelled sentences for the name tagger, and more made from them by swapping the names."""

import importlib
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

LOCALES = "en en_US en_GB en_IE en_IN en_NZ de_DE es_ES fr_FR it_IT nl_NL pl_PL pt_BR sv_SE fi_FI da_DK cs_CZ tr_TR"
TITLE = re.compile(
    r"(?:先生|女士|小姐|老师|警官|医生|律师|教授|师傅|同学|同志|奶奶|爷爷|叔叔|阿姨|大爷|大妈|大姐|大哥|老汉|老太|婆婆|书记|主任|经理"
    r"|院长|校长|局长|总理|主席|夫人|老板)$|(?<=..)[摄说等]$"
)
WELL_FORMED = re.compile(r"[一-龥]+(?:[·•・][一-龥]+)*|[一-龥] [一-龥]|[A-Z][a-z]+(?: [A-Z][a-z]+)+")
Example = tuple[str, list[tuple[int, int]]]


def marked(row: dict, kind: str = "PER") -> Example:
    return row["text"], sorted((span["start"], span["end"]) for span in row["spans"] if span["type"] == kind)


def names_in(examples: list[Example]) -> Counter[str]:
    return Counter(text[start:end] for text, spans in examples for start, end in spans)


def jieba_words() -> dict[str, tuple[int, str]]:
    lines = Path(find_spec("jieba").origin).with_name("dict.txt").read_text(encoding="utf-8").splitlines()
    return {word: (int(count), tag) for word, count, tag in map(str.split, lines)}


def faker_names(attribute: str) -> list[str]:
    providers = (importlib.import_module(f"faker.providers.person.{locale}").Provider for locale in LOCALES.split())
    lists = (getattr(provider, attribute) for provider in providers)
    return sorted({name for names in lists if not isinstance(names, property) for name in names if name.isalpha()})


def tidy(rows: list[dict], words: dict[str, tuple[int, str]]) -> Iterator[Example]:
    """The Chinese teacher's labels without titles and known words, and without the sentences where it went wrong."""
    for row in rows:
        text, spans = row["text"], []
        for start, end in row["names"]:
            name = TITLE.sub("", text[start:end].rstrip())
            count, tag = words.get(name, (0, "nr"))
            if name and not (len(name) > 1 and count > 20 and not tag.startswith("nr") and tag != "ns"):
                spans.append((start, start + len(name)))
        if all(WELL_FORMED.fullmatch(text, *span) for span in spans):
            yield text, spans


def contexts(english: bool) -> list[Example]:
    """The sentences of contexts.txt, with stand-ins for `swapped` to replace."""
    lines = Path(__file__).with_name("contexts.txt").read_text(encoding="utf-8").splitlines()[1:]
    stand_in = "X X" if english else "某某"
    texts = [
        line.replace("{}", stand_in).replace("{1}", "X") for line in lines if line.isascii() == english or line == "{}"
    ]
    return [(text, [name.span() for name in re.finditer("X X|X|某某", text)]) for text in texts]


def swapped(
    examples: list[Example], draw: Callable[[str, random.Random], str], rng: random.Random
) -> Iterator[Example]:
    """The same sentences about other people, so that the tagger learns contexts and not the names in the news."""
    for text, spans in examples:
        new_text, new_spans, at = "", [], 0
        for start, end in spans:
            new_text += text[at:start]
            name, at = draw(text[start:end], rng), end
            new_spans.append((len(new_text), len(new_text) + len(name)))
            new_text += name
        if spans:
            yield new_text + text[at:], new_spans


class Pool:
    """Names to draw from, in place of a labelled one of the same sort."""

    def __init__(self, seen: Counter[str], words: dict[str, tuple[int, str]]) -> None:
        self._sounds = Counter("".join(word for word, (_, tag) in words.items() if tag == "nrt"))
        surnames = Counter(name[0] for name in seen if len(name) == 3)
        listed = [word for word, (_, tag) in words.items() if tag in ("nr", "nrfg") and len(word) == 3]
        every = list(dict.fromkeys([*seen, *listed]))
        self.transliterated = list(filter(self._is_foreign, every))
        self.native = [n for n in every if not self._is_foreign(n) and len(n) in (2, 3) and surnames[n[0]] > 4]
        self.first, self.last = faker_names("first_names"), faker_names("last_names")
        self._foreign = list(filter(self._is_foreign, seen))  # jieba's list has too many places among them
        self._places = [word for word, (_, tag) in words.items() if tag == "ns"]
        self._given = {size: [name[1:] for name in self.native if len(name) == size + 1] for size in (1, 2)}

    def _is_foreign(self, name: str) -> bool:
        return len(name) > 1 and all(self._sounds[char] > 8 or char == "·" for char in name)

    def chinese(self, name: str, rng: random.Random) -> str:
        if self._is_foreign(name) or len(name) > 3:
            return rng.choice(self._foreign)
        surname = rng.choice(self.native)[0]
        return surname if len(name) == 1 else surname + rng.choice(self._given[rng.choice([1, 2, 2, 2])])

    def english(self, name: str, rng: random.Random) -> str:
        if " " not in name:
            return rng.choice(rng.choice([self.first, self.last]))
        initial = f"{rng.choice(self.first)[0]}. " if rng.random() < 0.08 else ""
        return f"{rng.choice(self.first)} {initial}{rng.choice(self.last)}"

    def place(self, _: str, rng: random.Random) -> str:
        """Foreign places are spelled like foreign people, so only their contexts can tell them apart."""
        return rng.choice(rng.choice([self._places, self._foreign]))
