"""Train the name tagger: `python training/names.py DATA LABELS`, after `training/names/teachers.py` wrote LABELS.

It needs `pip install jieba faker` for their word lists.
"""

import argparse
import importlib
import json
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import numba
import numpy as np
import pyarrow as pa

from taojin.text.names import features, sentences, tagger
from taojin.text.names.features import FEATURES, describe, join, new_features, probe
from taojin.text.names.sentences import LONGEST, MARGIN, new_sentence, read_sentence
from taojin.text.names.tagger import BEGIN, END, INSIDE, OUTSIDE, SINGLE, TAGS
from taojin.text.utf8 import buffers

EPOCHS, RATE, SHRINK = 4, 0.1, 2e-3
SCALE = 16  # weights are stored as bytes, in sixteenths
FAVOUR = 0.7  # added to the score of each name, since a missed one costs more than a masked word
GOLD_REPEATS, CONTEXT_REPEATS = 3, 60
LOCALES = "en en_US en_GB en_IE en_IN en_NZ de_DE es_ES fr_FR it_IT nl_NL pl_PL pt_BR sv_SE fi_FI da_DK cs_CZ tr_TR"
TITLE = re.compile(
    r"(?:先生|女士|小姐|老师|警官|医生|律师|教授|师傅|同学|同志|奶奶|爷爷|叔叔|阿姨|大爷|大妈|大姐|大哥|老汉|老太|婆婆|书记|主任|经理"
    r"|院长|校长|局长|总理|主席|夫人|老板)$|(?<=..)[摄说等]$"
)
WELL_FORMED = re.compile(r"[一-龥]+(?:[·•・][一-龥]+)*|[一-龥] [一-龥]|[A-Z][a-z]+(?: [A-Z][a-z]+)+")

Example = tuple[str, list[tuple[int, int]]]


def read(path: Path) -> list[dict]:
    with pa.input_stream(path) as file:
        return [json.loads(line) for line in file.read().splitlines()]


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
    lines = (Path(__file__).with_suffix("") / "contexts.txt").read_text(encoding="utf-8").splitlines()[1:]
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


def level(share: float, *steps: float) -> int:
    return sum(share > step for step in steps)


def character_classes(chinese: list[str], foreign: list[str], corpus: Counter[str]) -> dict[str, int]:
    """Two bits each for how often a character is a surname, in a given name and in a transliteration."""
    surnames = Counter(name[0] for name in chinese)
    given, sounds = Counter("".join(name[1:] for name in chinese)), Counter("".join(foreign))
    classes = {}
    for char in sorted({*surnames, *given, *sounds}):
        uses = corpus[char] + 100
        classes[char] = (
            level(surnames[char] / uses * (surnames[char] > 3), 0.004, 0.04, 0.25)
            | level(given[char] / uses, 0.004, 0.03, 0.15) << 2
            | level(sounds[char] / uses * (sounds[char] > 2), 0.003, 0.02, 0.1) << 4
        )
    return classes


def english_classes(texts: list[str], first: list[str], last: list[str]) -> dict[str, int]:
    """One bit each for first and last names, and two for how often the word is written small."""
    small = Counter(word for text in texts for word in re.findall(r"(?<![\w/.@-])[a-z]+\b", text))
    classes = Counter({word: level(count, 1, 8, 80) << 2 for word, count in small.items()})
    classes.update(dict.fromkeys(map(str.lower, first), 1))
    classes.update(dict.fromkeys(map(str.lower, last), 2))
    return classes


def word_classes(words: dict[str, tuple[int, str]]) -> dict[str, int]:
    special = {"nr": features.PERSON, "nrfg": features.PERSON, "nrt": features.FOREIGN, "ns": features.PLACE}
    return {
        word: special.get(tag, features.FREQUENT_WORD if count >= 200 else features.WORD)
        for word, (count, tag) in words.items()
        if 2 <= len(word) <= features.LONGEST_WORD and count >= 4
    }


@numba.njit
def build_lexicon(data, offsets, values, flags, folding):
    lexicon, sentence = np.zeros(features.LEXICON_SLOTS, np.uint32), new_sentence()
    for entry in range(len(values)):
        size, _ = read_sentence(data, offsets[entry], offsets[entry + 1], flags, folding, sentence)
        key = sentence.hashes[MARGIN]
        for index in range(1, size):
            key = join(key, sentence.hashes[MARGIN + index])
        slot, check = probe(lexicon, key)
        if values[entry] > lexicon[slot] & 0xFF:
            lexicon[slot] = check << 8 | values[entry]
    return lexicon


@numba.njit
def learn(data, offsets, owners, order, flags, folding, lexicon, state, transitions):
    """One pass of AdaGrad on the conditional likelihood. `owners` gives each byte the number of its name, or 0."""
    sentence, (known, rows) = new_sentence(), new_features()
    odds, forward, backward = np.ones((LONGEST, TAGS)), np.zeros((LONGEST, TAGS)), np.zeros((LONGEST, TAGS))
    for example in order:
        size, _ = read_sentence(data, offsets[example], offsets[example + 1], flags, folding, sentence)
        describe(sentence, size, lexicon, known, rows)
        for at in range(size):
            for tag in range(1, TAGS):
                score = 0.0
                for feature in range(FEATURES):
                    score += state[rows[at, feature], tag - 1]
                odds[at, tag] = np.exp(score)
        for at in range(size):
            back = size - 1 - at
            for tag in range(TAGS):
                into, onward = (0.0, 0.0) if at else (transitions[OUTSIDE, tag], transitions[tag, OUTSIDE])
                for other in range(TAGS if at else 0):
                    into += forward[at - 1, other] * transitions[other, tag]
                    onward += transitions[tag, other] * odds[back + 1, other] * backward[back + 1, other]
                forward[at, tag], backward[back, tag] = into * odds[at, tag], onward
            forward[at] /= forward[at].sum()
            backward[back] /= backward[back].sum()
        for at in range(size):
            owner = owners[sentence.starts[at + MARGIN]]
            is_first = at == 0 or owners[sentence.starts[at + MARGIN - 1]] != owner
            is_last = at == size - 1 or owners[sentence.starts[at + MARGIN + 1]] != owner
            gold = (SINGLE if is_last else BEGIN) if is_first else (END if is_last else INSIDE)
            total = 0.0
            for tag in range(TAGS):
                total += forward[at, tag] * backward[at, tag]
            for tag in range(1, TAGS):
                slope = (owner > 0 and tag == gold) - forward[at, tag] * backward[at, tag] / total
                for feature in range(FEATURES if abs(slope) > 2e-3 else 0):
                    row = rows[at, feature]
                    state[row, tag + 3] += slope * slope
                    state[row, tag - 1] += (
                        RATE * (slope - SHRINK * state[row, tag - 1]) / np.sqrt(state[row, tag + 3] + 0.1)
                    )


def encode(examples: list[Example]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    data, offsets = buffers(pa.array([text for text, _ in examples]))
    owners = np.zeros(len(data), np.uint8)
    for at, (text, spans) in zip(offsets, examples, strict=False):
        for number, (start, end) in enumerate(spans, 1):
            owners[at + len(text[:start].encode()) : at + len(text[:end].encode())] = number
    return data, offsets, owners


def train(examples: list[Example], lexicon: np.ndarray) -> tagger.Model:
    allowed = np.zeros((TAGS, TAGS))
    allowed[np.ix_([OUTSIDE, END, SINGLE], [OUTSIDE, BEGIN, SINGLE])] = 1
    allowed[np.ix_([BEGIN, INSIDE], [INSIDE, END])] = 1
    allowed[np.ix_([END, SINGLE], [BEGIN, SINGLE])] = 0.05  # names seldom touch
    state, encoded, rng = np.zeros((features.ROWS, 8), np.float32), encode(examples), np.random.default_rng(0)
    for _ in range(EPOCHS):  # each row of `state` holds four weights, then their sums of squared slopes
        learn(*encoded, rng.permutation(len(examples)), *sentences.tables(), lexicon, state, allowed)
    transitions = np.where(allowed > 0, SCALE * np.log(allowed + 1e-9), tagger.IMPOSSIBLE)
    transitions[:, [BEGIN, SINGLE]] += SCALE * FAVOUR
    return tagger.Model(np.rint(state[:, :4] * SCALE).clip(-127, 127).astype(np.int8), transitions, lexicon)


def report(title: str, examples: list[Example], model: tagger.Model) -> None:
    data, offsets = buffers(pa.array([text for text, _ in examples]))
    found = {(start, end) for start, end, _ in tagger.find_names(data, offsets, model)}
    wanted = {
        tuple(at + len(text[:place].encode()) for place in span)
        for at, (text, spans) in zip(offsets.tolist(), examples, strict=False)
        for span in spans
    }
    right = len(found & wanted)
    print(f"{title}: precision {right / len(found):.3f}, recall {right / len(wanted):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("labels", type=Path)
    arguments, rng, words = parser.parse_args(), random.Random(0), jieba_words()
    uner = read(arguments.data / "training" / "names-uner.jsonl.zst")
    is_held_out = [row["split"] == "test" or (row["lang"], row["split"]) == ("zh", "dev") for row in uner]
    gold = {
        (language, held_out): [
            marked(row)
            for row, held in zip(uner, is_held_out, strict=True)
            if (row["lang"], held) == (language, held_out)
        ]
        for language in ("zh", "en")
        for held_out in (False, True)
    }
    chinese = list(tidy(read(arguments.labels / "zh.jsonl"), words))
    english = [
        (row["text"], row["names"]) for name in ("en", "en-news") for row in read(arguments.labels / f"{name}.jsonl")
    ]

    pool = Pool(names_in(chinese + gold["zh", False]), words)
    articles = [row["text"] for row in read(arguments.data / "corpora" / "en-articles.jsonl.zst")]
    entries = {
        **word_classes(words),
        **english_classes(articles, pool.first, pool.last),
        **character_classes(pool.native, pool.transliterated, Counter("".join(text for text, _ in chinese))),
    }
    lexicon = build_lexicon(*buffers(pa.array(list(entries))), np.array(list(entries.values())), *sentences.tables())
    examples = chinese + english + (gold["zh", False] + gold["en", False]) * GOLD_REPEATS
    examples += swapped((chinese + gold["zh", False]) * 2, pool.chinese, rng)
    examples += swapped((english + gold["en", False]) * 3, pool.english, rng)
    examples += swapped(contexts(english=False) * CONTEXT_REPEATS, pool.chinese, rng)
    examples += swapped(contexts(english=True) * CONTEXT_REPEATS, pool.english, rng)
    without_people = [row for row in uner if (row["lang"], row["split"]) == ("zh", "train") and not marked(row)[1]]
    examples += [(text, []) for text, _ in swapped([marked(row, "LOC") for row in without_people] * 6, pool.place, rng)]
    model = train(examples, lexicon)
    np.savez_compressed(tagger.MODEL, **model._asdict())
    for language in ("zh", "en"):
        report(f"held-out UNER {language}", gold[language, True], model)


if __name__ == "__main__":
    main()
