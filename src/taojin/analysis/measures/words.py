"""Word-like units. Chinese has no spaces, so its words are learnt from the texts themselves."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path

import regex

_RUN = regex.compile(r"<[A-Z_]+>|(\p{Han}+)|([[\p{L}\p{M}]--\p{Han}]{2,30})", regex.V1)
_PARTICLES = regex.compile("[的了是和在]")  # they border on everything, and would stick to the words beside them
_FUNCTION_WORDS = frozenset(Path(__file__).with_name("function-words.txt").read_text(encoding="utf-8").split())
_LONGEST = 4
_FEWEST = 4
_COHESION = 20
_BOUND = 0.8


def _runs(text: str) -> list[tuple[str, str]]:
    """Each is Chinese characters on the left, or a word of another script on the right. Placeholders are neither."""
    return _RUN.findall(_PARTICLES.sub(" ", text))


class Vocabulary:
    """A word's parts meet far more often than by chance, and no one neighbour nearly always stands beside it."""

    def __init__(self, texts: Iterable[str]) -> None:
        chinese = " ".join(han for text in texts for han, _ in _runs(text) if han)
        counts = _common_grams(chinese)
        total = len(chinese) - chinese.count(" ")
        longer = {gram: count for gram, count in counts.items() if len(gram) > 1}
        bound = {part for gram, n in longer.items() for part in (gram[1:], gram[:-1]) if n >= _BOUND * counts[part]}
        self._known = {
            gram
            for gram, count in longer.items()
            if gram not in bound
            and all(count * total >= _COHESION * counts[gram[:at]] * counts[gram[at:]] for at in range(1, len(gram)))
        }
        self._beginnings = {word[:2] for word in self._known}

    def words(self, text: str) -> list[str]:
        """Those of two characters or more, in lower case. Placeholders, numbers and function words are none."""
        found = (word for han, other in _runs(text) for word in ([other.lower()] if other else self._cut(han)))
        return [word for word in found if word not in _FUNCTION_WORDS]

    def _cut(self, run: str) -> Iterator[str]:
        """The longest known word at each place."""
        taken = 0
        for at in range(len(run) - 1):
            if at >= taken and run[at : at + 2] in self._beginnings:
                for size in range(_LONGEST, 1, -1):
                    if (word := run[at : at + size]) in self._known:
                        yield word
                        taken = at + size
                        break


def _common_grams(text: str) -> dict[str, int]:
    """Runs with no space, up to one longer than a word. A run can be common only where its beginning is."""
    common: dict[str, int] = {}
    starts: Sequence[int] = range(len(text))
    for size in range(1, _LONGEST + 2):
        grams = [text[at : at + size] for at in starts]
        counts = Counter(grams).items()
        found = {gram: n for gram, n in counts if n >= _FEWEST and len(gram) == size and gram[-1] != " "}
        starts = list(compress(starts, map(found.__contains__, grams)))
        common |= found
    return common
