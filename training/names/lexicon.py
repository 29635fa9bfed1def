"""The tagger's lexicon: a few bits for each character and word, on how it is used."""

import re
from collections import Counter

import numba
import numpy as np

from taojin.text.names import features
from taojin.text.names.features import join, probe
from taojin.text.names.sentences import MARGIN, new_sentence, read_sentence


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
