"""Train the quality stage's three models: `python -m training.quality DATA`.

Every other document of each set is held out. It sets the models' levels, and gives the printed scores.
"""

import dataclasses
import random
import re
from pathlib import Path

import numpy as np

from taojin.stages.quality.scorers import SHIPPED
from taojin.stages.quality.trusted import train_ngram, typical_bits
from taojin.text.linear import training as linear
from training.arguments import argument_parser
from training.quality.machine import machine_model
from training.quality.sets import (
    PASSAGE,
    Sets,
    flat,
    good_sets,
    held_out,
    junk_sets,
    machine_sets,
    read_tokens,
    training_half,
    written,
)


def ngram_model(good: Sets, rng: random.Random, out: Path) -> None:
    model = train_ngram(read_tokens(flat(training_half(good, PASSAGE, 12_000, rng))))
    held = {key: documents[1::2][:300] for key, documents in good.items()}
    languages = np.array([key[0] for key, documents in held.items() for _ in documents])
    model = dataclasses.replace(model, typical_bits=typical_bits(model, read_tokens(flat(held)), languages))
    model.save(out / SHIPPED["perplexity"].name)
    for key, symbols in held_out(good).items():
        print("perplexity", *key, f"{2 ** model.bits_per_symbol(symbols):.0f}")


def classifier(good: Sets, junk: Sets, rng: random.Random, out: Path) -> None:
    yes, no = flat(training_half(good, PASSAGE, 2500, rng)), flat(training_half(junk, PASSAGE, 8000, rng))
    sentences = re.findall("[^。！？]+.", "".join(written("classical-zh.txt")))
    yes += ["".join(rng.sample(sentences, 6)) for _ in range(500)]
    model = linear.train(read_tokens(yes + no), np.arange(len(yes + no)) < len(yes))
    dataclasses.replace(model, languages=dict.fromkeys(PASSAGE, 0.0)).save(out / SHIPPED["classifier"].name)
    for kind, sets in (("good", good), ("junk", junk)):
        for key, symbols in held_out(sets).items():
            print("classifier", kind, *key, f"{np.mean(model.log_odds(symbols) > 0):.1%} called good")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", choices=list(SHIPPED))
    arguments = parser.parse_args()
    good = good_sets(arguments.data)
    if arguments.only in (None, "perplexity"):
        ngram_model(good, random.Random(0), arguments.out)
    if arguments.only in (None, "classifier"):
        classifier(good, junk_sets(arguments.data, good, random.Random(0)), random.Random(0), arguments.out)
    if arguments.only in (None, "machine"):
        machine_model(good, machine_sets(arguments.data), random.Random(0), arguments.out)


if __name__ == "__main__":
    main()
