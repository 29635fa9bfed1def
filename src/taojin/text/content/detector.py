"""A text's content type, from the text alone.

Every type but prose is spared some rule, so each has to show evidence that junk lacks. The rest is prose.
"""

import numpy as np
import pyarrow as pa

from taojin.text.compiled import Array
from taojin.text.content.characters import character_flags, keywords
from taojin.text.content.counts import NAMES, count_features
from taojin.text.content.types import CONTENT_TYPES
from taojin.text.utf8 import buffers

type Counts = dict[str, Array]

LONGEST_POST = 280  # a CJK character counts twice, as on Twitter


def detect_content_types(texts: pa.Array) -> pa.Array:
    """
    >>> detect_content_types(pa.array(["import os\\nprint(os.name)", "送货很快，下次还来。"])).to_pylist()
    ['code', 'post']
    """
    data, offsets = buffers(texts)
    n = dict(zip(NAMES, count_features(data, offsets, character_flags(), keywords()).T, strict=True))
    tests = {
        "prose": n["garbage"] > 0.05 * n["chars"],  # mojibake is full of backticks and brackets
        "code": _is_code(n),
        "technical": _is_technical(n),
        "conversation": _is_conversation(n),
        "verse": _is_chinese_verse(n) | _is_classical(n) | _is_free_verse(n),
        "post": _is_post(n) & (np.diff(offsets) <= 3 * LONGEST_POST),
    }
    chosen = np.select(list(tests.values()), [CONTENT_TYPES.index(name) for name in tests])
    return pa.array(CONTENT_TYPES).take(chosen)


def _is_code(n: Counts) -> Array:
    mostly_code = n["code_chars"] >= 0.6 * (n["chars"] - n["comment_chars"])
    return (n["statements"] >= 2) & mostly_code & (n["fences"] == 0)


def _is_technical(n: Counts) -> Array:
    has_code = (n["fences"] >= 2) | ((n["backticks"] >= np.maximum(6, n["chars"] / 200)) & (n["lines"] >= 3))
    has_formulas = (n["dollars"] >= 2) & (n["backslashes"] >= 2)
    return has_code | has_formulas | ((n["statements"] >= 4) & (n["code_chars"] >= 0.25 * n["chars"]))


def _is_conversation(n: Counts) -> Array:
    """A few speakers take turns, and say sentences. The keys of a table recur too, but its values are no speech."""
    take_turns = (n["turns"] >= np.maximum(4, 0.4 * n["lines"])) & (n["speaker_changes"] >= 0.5 * n["turns"])
    recur = (n["speakers"] >= 2) & (n["speakers"] <= 0.6 * n["turns"])
    speak = np.maximum(n["ended_lines"], n["modern_lines"]) >= 0.4 * n["turns"]
    return take_turns & recur & speak & (n["turn_chars"] >= 0.8 * n["chars"]) & (n["letters"] >= 0.3 * n["chars"])


def _is_old_chinese(n: Counts) -> Array:
    """Nearly all Han, with few of the modern language's commonest words."""
    only_han = (n["cjk"] >= 0.6 * n["chars"]) & (n["letters"] - n["cjk"] + n["digits"] <= 0.02 * n["chars"])
    return only_han & (n["modern"] <= (0.04 + 0.06 * (n["lines"] >= 4)) * n["cjk"] + 1) & (n["cjk"] >= 12)


def _is_chinese_verse(n: Counts) -> Array:
    """Short clauses that make sentences, in lines or in metre. Keywords and menus end no sentences."""
    clauses, metrical = n["clauses"], n["metrical_clauses"]
    in_sentences = (n["stops"] >= np.maximum(2, clauses / 5)) & (n["cjk"] >= 3.2 * clauses) & (n["cjk"] <= 8 * clauses)
    in_lines = (n["lines"] >= 3) & (n["ended_lines"] + n["paused_lines"] >= np.maximum(2, 0.8 * (n["lines"] - 2)))
    heading = np.clip(n["lines"] - 4, 0, 2)  # a title and an author
    in_metre = (metrical >= 4) & (metrical >= clauses - heading)
    return _is_old_chinese(n) & ((in_sentences & in_lines) | (in_metre & (n["stops"] + n["lines"] >= clauses / 2)))


def _is_classical(n: Counts) -> Array:
    in_sentences = (n["stops"] >= n["clauses"] / 8) & (n["cjk"] <= 8 * n["clauses"])
    has_particles = n["classical"] >= np.maximum(0.06 * n["cjk"], 2 * n["modern"] + 3)
    return _is_old_chinese(n) & has_particles & in_sentences


def _is_free_verse(n: Counts) -> Array:
    """Short lines that run on. They have grammar, which the items of a menu lack."""
    lines = n["lines"]
    in_lines = (lines >= 4) & (n["short_lines"] >= 0.95 * lines) & (n["digits"] <= 0.02 * n["chars"])
    chinese = (n["cjk"] >= 6 * lines) & (n["modern_lines"] >= 0.6 * lines) & (n["ended_lines"] <= 0.5 * lines)
    western = (n["letters"] >= 15 * lines) & (n["capital_lines"] >= 0.8 * lines) & (n["paused_lines"] >= 0.25 * lines)
    return in_lines & (n["letters"] >= 0.8 * n["chars"]) & (chinese | western)


def _is_post(n: Counts) -> Array:
    is_short = (n["chars"] + n["cjk"] <= LONGEST_POST) & (n["lines"] <= np.maximum(3, n["stops"] + n["modern_lines"]))
    return is_short & (n["letters"] > np.maximum(n["digits"], 0.2 * n["chars"]))
