"""The language, script and language shares of each text in a batch."""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from taojin.text.compiled import Array
from taojin.text.language.codes import UNDETERMINED
from taojin.text.language.histogram import Histogram, histogram
from taojin.text.language.model import Model, load_model
from taojin.text.language.tables import HAN, SCRIPTS
from taojin.text.language.voting import Voter
from taojin.text.utf8 import buffers

# Less of a script than this is terms and names. They go to its commonest language, and the model is spared.
MIN_SHARE_TO_ASK = 0.1
# Written Cantonese has several times this share of its own characters.
MIN_CANTONESE_SHARE = 0.015

_SHARED = np.array([script.shared for script in SCRIPTS])
_SCRIPT_NAMES = ["Hans", *(script.code for script in SCRIPTS[1:]), "Hant"]


class Shares(NamedTuple):
    """Columns: a share of a text is in a language and a script, with some probability."""

    rows: Array
    languages: Array
    scripts: Array
    shares: Array
    probabilities: Array


def detect_languages(texts: pa.Array, model: Path | None = None) -> pa.Table:
    """One row per text: `language`, `language_confidence`, `script` and `language_shares`, largest first.

    The confidence is the language's share times the model's probability, which is 1 where the script decides.

    >>> detect_languages(pa.array(["湖邊的老樹", "42"])).select(["language", "script"]).to_pylist()
    [{'language': 'zh', 'script': 'Hant'}, {'language': 'und', 'script': None}]
    """
    voter = _voter(load_model(model))
    data, offsets = buffers(texts)
    counts = histogram(data, offsets)
    shares = _merge(_divide(data, offsets, counts, voter), len(voter.languages))
    return _tabulate(shares, counts.traditional, voter.languages)


@functools.lru_cache(maxsize=2)
def _voter(model: Model) -> Voter:
    return Voter(model)


def _divide(data: Array, offsets: Array, counts: Histogram, voter: Voter) -> Shares:
    """Give each script's share of each text to the script's own language, or to those that the model finds."""
    rows, scripts = np.nonzero(counts.amounts)
    amounts = counts.amounts[rows, scripts]
    shares = amounts / np.bincount(rows, amounts)[rows]
    maybe_cantonese = (scripts == HAN) & (counts.cantonese[rows] >= MIN_CANTONESE_SHARE * amounts)
    asked = np.flatnonzero((_SHARED[scripts] | maybe_cantonese) & (shares >= MIN_SHARE_TO_ASK))
    votes = voter.vote(data, offsets[rows[asked]], offsets[rows[asked] + 1], scripts[asked])

    voted = asked[votes.parts]
    assumed = np.delete(np.arange(len(rows)), voted)
    usual = np.array([voter.languages.index(script.language) for script in SCRIPTS])
    certainty = np.ones(len(rows))
    certainty[asked[scripts[asked] != HAN]] = 0  # stays only where the model had no believable answer
    parts = np.concatenate([assumed, voted])
    return Shares(
        rows[parts],
        np.concatenate([usual[scripts[assumed]], votes.languages]),
        scripts[parts],
        np.concatenate([shares[assumed], shares[voted] * votes.shares]),
        np.concatenate([certainty[assumed], votes.probabilities]),
    )


def _merge(pieces: Shares, languages: int) -> Shares:
    """One row per text and language, by text and then largest first, with the script of its largest piece."""
    order = np.argsort(-pieces.shares, kind="stable")
    rows, language, scripts, shares, probabilities = (column[order] for column in pieces)
    _, first, group = np.unique(rows * languages + language, return_index=True, return_inverse=True)
    total = np.bincount(group, shares)
    merged = (rows[first], language[first], scripts[first], total, np.bincount(group, shares * probabilities) / total)
    order = np.lexsort((-total, rows[first]))
    return Shares(*(column[order] for column in merged))


def _tabulate(found: Shares, traditional: Array, languages: list[str]) -> pa.Table:
    offsets = np.searchsorted(found.rows, np.arange(len(traditional) + 1))
    has_letters = np.diff(offsets) > 0
    # Texts with no letters read one more row, added at the end.
    top = np.where(has_letters, offsets[:-1], len(found.rows))
    language = np.append(found.languages, len(languages))[top]
    confidence = np.append(found.shares * found.probabilities, 0)[top]
    script = np.append(found.scripts, HAN)[top]
    script[(script == HAN) & traditional] = len(SCRIPTS)

    codes = pa.array([*languages, UNDETERMINED])
    shares = pa.StructArray.from_arrays(
        [codes.take(found.languages), found.shares.astype(np.float32)], ["language", "share"]
    )
    columns = {
        "language": codes.take(language),
        "language_confidence": confidence.astype(np.float32),
        "script": pa.array(_SCRIPT_NAMES).take(pa.array(script, mask=~has_letters)),
        "language_shares": pa.ListArray.from_arrays(offsets.astype(np.int32), shares),
    }
    return pa.table(columns)
