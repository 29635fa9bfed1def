"""Train the name tagger: `python -m training.names DATA LABELS`, after `training.names.teachers` wrote LABELS.

It needs the extra `training`, for the word lists of jieba and Faker.
"""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
from corpora import read

from taojin.text.names import sentences, tagger
from taojin.text.utf8 import buffers
from training.arguments import argument_parser
from training.names.examples import Example, Pool, contexts, jieba_words, marked, names_in, swapped, tidy
from training.names.fitting import train
from training.names.lexicon import build_lexicon, character_classes, english_classes, word_classes

GOLD_REPEATS, CONTEXT_REPEATS = 3, 60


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
    parser = argument_parser(__doc__)
    parser.add_argument("labels", type=Path)
    arguments, rng, words = parser.parse_args(), random.Random(0), jieba_words()
    uner = read(arguments.data / "training" / "names-uner")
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
    chinese = list(tidy(read(arguments.labels / "zh"), words))
    english = [(row["text"], row["names"]) for name in ("en", "en-news") for row in read(arguments.labels / name)]

    pool = Pool(names_in(chinese + gold["zh", False]), words)
    articles = [row["text"] for row in read(arguments.data / "corpora" / "en-articles")]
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
    np.savez_compressed(arguments.out / tagger.MODEL.name, **model._asdict())
    for language in ("zh", "en"):
        report(f"held-out UNER {language}", gold[language, True], model)


if __name__ == "__main__":
    main()
