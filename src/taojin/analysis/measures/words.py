"""Word-like units. Chinese has no spaces, so its words are learnt from the texts themselves."""

from collections import Counter
from collections.abc import Iterator

import regex

_RUN = regex.compile(r"<[A-Z_]+>|(\p{Han}+)|([[\p{L}\p{M}]--\p{Han}]{2,30})", regex.V1)
_PARTICLES = regex.compile("[的了是和在]")  # they border on everything, and would stick to the words beside them
_LONGEST = 4
_FEWEST = 4
_COHESION = 20
_BOUND = 0.8


def words(texts: list[str]) -> list[list[str]]:
    """Each text's words of two characters or more, in lower case. Placeholders and numbers are none."""
    runs = [_RUN.findall(_PARTICLES.sub(" ", text)) for text in texts]
    known = _learn([han for own in runs for han, _ in own if han])
    return [[word for han, other in own for word in ([other.lower()] if other else _cut(han, known))] for own in runs]


def _learn(runs: list[str]) -> set[str]:
    """A word's parts meet far more often than by chance, and no one neighbour nearly always stands beside it."""
    sizes = range(1, _LONGEST + 2)
    counts = Counter(run[at : at + size] for run in runs for size in sizes for at in range(len(run) - size + 1))
    total = sum(map(len, runs))
    common = {gram: count for gram, count in counts.items() if count >= _FEWEST and len(gram) > 1}
    bound = {part for gram, n in common.items() for part in (gram[1:], gram[:-1]) if n >= _BOUND * counts[part]}
    return {
        gram
        for gram, count in common.items()
        if gram not in bound
        and all(count * total >= _COHESION * counts[gram[:at]] * counts[gram[at:]] for at in range(1, len(gram)))
    }


def _cut(run: str, known: set[str]) -> Iterator[str]:
    """The longest known word at each place."""
    at = 0
    while at < len(run):
        word = next((run[at : at + size] for size in range(_LONGEST, 1, -1) if run[at : at + size] in known), "")
        yield from [word] if word else []
        at += len(word) or 1
