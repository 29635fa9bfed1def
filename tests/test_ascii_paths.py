"""Kernels take ASCII words a block at a time. Full-width letters go one by one, and must give the same."""

import random
import string
from itertools import pairwise

import pyarrow as pa
import pytest

from taojin.stages.normalize.characters import clean_characters
from taojin.stages.rules.signals import measure_signals
from taojin.text import tokens
from taojin.text.content.characters import character_flags, keywords
from taojin.text.content.counts import NAMES, count_features
from taojin.text.harm import symbols
from taojin.text.language.histogram import histogram
from taojin.text.ngram.symbols import words_and_marks
from taojin.text.utf8 import buffers

FULL_WIDTH = {ord(letter): ord(letter) + 0xFEE0 for letter in string.ascii_letters}
PIECES = [*"aaazAZ09@[`{.:!?#'-é金\n\t", *" " * 9, "   ", ". ", "the", "Rivers", "riverbanks", "internationalisation"]


def read(module, function, table, fields):
    def each(texts):
        (data, offsets), room = buffers(texts), module.room_for(1000)
        for start, stop in pairwise(offsets):
            count = function(data, start, stop, table(), room)
            yield [column[:count].tolist() for column in room[:fields]]

    return lambda texts: list(each(texts))


def content_counts(texts):
    chosen = [NAMES.index(name) for name in ("chars", "letters", "digits", "stops", "ended_lines", "turns")]
    return count_features(*buffers(texts), character_flags(), keywords())[:, chosen].tolist()


def rule_signals(texts):
    signals = measure_signals(texts, pa.array(["en"] * len(texts)))
    return signals.drop_columns("advert_share").to_pylist()  # it tells gaps by their bytes


KERNELS = {
    "tokens": read(tokens, tokens.tokenize, tokens.folding_table, fields=3),
    "harm": read(symbols, symbols.read, symbols.reading_table, fields=4),
    "quality": lambda texts: words_and_marks(texts, 4000).values.tolist(),
    "language": lambda texts: histogram(*buffers(texts)).amounts.tolist(),
    "normalize": lambda texts: clean_characters(texts, 2).to_pylist(),
    "content": content_counts,
    "rules": rule_signals,
}


@pytest.mark.parametrize("name", KERNELS)
def test_blocks_give_what_single_characters_do(name):
    rng = random.Random(0)
    texts = ["".join(rng.choices(PIECES, k=rng.randrange(45)))[:200] for _ in range(1000)]
    assert KERNELS[name](pa.array(texts)) == KERNELS[name](pa.array([text.translate(FULL_WIDTH) for text in texts]))
