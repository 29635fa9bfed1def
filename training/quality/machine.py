"""Train the model behind `machine_score`, and set its flag level."""

import dataclasses
import random
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from taojin.stages.quality.machine import FLAG, MachineModel
from taojin.stages.quality.scorers import SHIPPED, certainty
from taojin.text.compiled import Array
from taojin.text.linear import training as linear
from taojin.text.linear.model import BUCKETS, features
from training.quality.sets import (
    PASSAGE,
    Sets,
    held_out,
    passages,
    read_tokens,
    training_half,
    written,
)

SHORT_PASSAGE = {"zh": 160, "en": 600}
HUMANS_FLAGGED = 0.008  # of the held-out set that is flagged most
SET_WEIGHTS = (
    {"plain": 5, "answers": 3, "essays": 3, "zh-news": 2},  # human text that is easily mistaken counts for more,
    {"model-written": 10, "phrases": 2, "briefs": 0.3},  # and so does model text in today's styles
)
FRAGMENTS = ("answers", "briefs")  # not ordinary documents, so they do not set that level


def fit_machine(human: Sets, machine: Sets, rng: random.Random) -> MachineModel:
    """Logistic regression. A set weighs as the root of its size, and each language has as much of both labels."""
    sets = [(0, *item) for item in human.items()] + [(1, *item) for item in machine.items()]
    for line in written("assistant-phrases.txt"):
        language = "en" if line[0].isascii() else "zh"
        sets.append((1, (language, "phrases"), [" ".join(rng.sample(line.split("|"), 40)) for _ in range(40)]))
    sizes = [len(part) for _, _, part in sets]
    labels = np.repeat([label for label, _, _ in sets], sizes)
    groups = labels + 2 * np.repeat([key[0] == "zh" for _, key, _ in sets], sizes)
    weights = np.repeat([SET_WEIGHTS[label].get(key[1], 1) / len(part) ** 0.5 for label, key, part in sets], sizes)
    weights /= np.bincount(groups, weights)[groups]
    found = features(read_tokens([text for _, _, part in sets for text in part]))
    shares = np.repeat(1 / np.maximum(found.lengths, 1), found.lengths)
    means = sparse.csr_array((shares, found.values, found.offsets), (len(labels), BUCKETS))
    # A bucket may weigh more if it is telling, and less if it is so common that it would drown the others.
    rates = [means.T @ (weights * (labels == label)) + 1e-5 for label in (0, 1)]
    scale = np.abs(np.log(rates[1] / rates[0])) ** 0.5 * (rates[0] + rates[1]) ** -0.3
    scale /= np.sqrt(np.mean((means**2) @ scale**2))
    fitted = LogisticRegression(C=2000, max_iter=60).fit(means @ sparse.diags_array(scale), labels, weights)
    return MachineModel.of(fitted.coef_[0] * scale, float(fitted.intercept_[0]))


def fit_blend(model: MachineModel, language: str, human: Sets, machine: Sets, rng: random.Random) -> Array:
    """Weigh wording against the habits, on passages that `model` has not seen."""
    rows, labels, weights = [], [], []
    for label, sets in enumerate((human, machine)):
        for (own, name), documents in sets.items():
            if own == language:
                symbols = read_tokens(passages(documents[1::2], SHORT_PASSAGE[language], 500, rng))
                rows.append(model.evidence(symbols).T)
                labels += [label] * len(rows[-1])
                weights += [SET_WEIGHTS[label].get(name, 1) / len(rows[-1])] * len(rows[-1])
    balanced = np.array(weights) / np.bincount(labels, weights)[labels]
    fitted = LogisticRegression(C=1e4, fit_intercept=False).fit(np.vstack(rows), labels, balanced)
    return fitted.coef_[0]


def machine_model(good: Sets, machine: Sets, rng: random.Random, out: Path) -> None:
    # Many recent English articles and manuals were drafted by models, so they set the level but do not teach.
    human = {key: documents for key, documents in good.items() if key[1] not in ("en-articles", "manuals")}
    seen = training_half(human, SHORT_PASSAGE, 3000, rng) | {("zh", "plain"): written("plain-zh.txt")}
    model = fit_machine(seen, training_half(machine, SHORT_PASSAGE, 3000, rng), rng)
    blends = {language: fit_blend(model, language, human, machine, rng) for language in PASSAGE}

    def log_odds(sets: Sets) -> dict[tuple[str, str], Array]:
        return {key: blends[key[0]] @ model.evidence(part) * certainty(part) for key, part in held_out(sets).items()}

    odds = log_odds(good)
    for key, values in log_odds(machine).items():
        scores = np.concatenate([values, *(other for (language, _), other in odds.items() if language == key[0])])
        print("machine", *key, f"AUROC {linear.auroc(scores, np.arange(len(scores)) < len(values)):.3f}")
    # Text in today's styles is scarce, so the model that ships learns from all of it.
    newest = {key: documents for key, documents in machine.items() if key[1] == "model-written"}
    model = fit_machine(seen, training_half(machine, SHORT_PASSAGE, 3000, rng) | newest, rng)

    odds, flag, shifts = log_odds(good), np.log(FLAG / (1 - FLAG)), {}
    for language in PASSAGE:
        own = {name: values for (of, name), values in odds.items() if of == language}
        level = max(np.quantile(values, 1 - HUMANS_FLAGGED) for name, values in own.items() if name not in FRAGMENTS)
        # Stretched so that a typical human text scores about 0.1, and shifted so that the level falls on the flag.
        stretch = 2 * flag / (level - np.mean([np.median(values) for values in own.values()]))
        blends[language], shifts[language] = (stretch * blends[language]).tolist(), flag - stretch * level
        for name, values in own.items():
            print("human", language, name, f"{np.mean(values > level):.1%} flagged")
    dataclasses.replace(model, languages=shifts, blends=blends).save(out / SHIPPED["machine"].name)
