"""Find which groups of words.toml occur in each of many short strings."""

import functools
import tomllib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from taojin.text.compiled import Array, inline, kernel

GROUPS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
_REACH = 1000  # characters
_LAST = 0xFFFF  # no listed word has a character from here on


class Trie(NamedTuple):
    letters: Array  # code point -> column of `steps`; 0 for a character in no word
    steps: Array  # state, column -> next state; 0 is both the start and the dead end
    whole: Array  # state -> bits of the groups that match if the word ends here
    partial: Array  # state -> bits of the groups that match whatever follows


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def place(section: str, group: str) -> int:
    return list(GROUPS[section]).index(group)


def bit(section: str, group: str) -> int:
    return 1 << place(section, group)


@functools.cache
def trie(section: str) -> Trie:
    words = [(word, bit(section, group)) for group, listed in GROUPS[section].items() for word in listed.split()]
    alphabet = sorted({character for word, _ in words for character in word})
    letters = np.zeros(_LAST + 1, np.uint16)
    for column, character in enumerate(alphabet, 1):
        letters[code_points(" -_" if character == "_" else character + character.upper())] = column
    prefixes = sorted({word[:length] for word, _ in words for length in range(len(word) + 1)})
    states = {prefix: state for state, prefix in enumerate(prefixes)}
    steps = np.zeros((len(states), len(alphabet) + 1), np.uint16)
    for prefix in prefixes[1:]:
        steps[states[prefix[:-1]], letters[ord(prefix[-1])]] = states[prefix]
    whole, partial = np.zeros((2, len(states)), np.int64)
    for word, group_bit in words:
        (partial if word.endswith("*") else whole)[states[word.removesuffix("*")]] |= group_bit
    return Trie(letters, steps, whole, partial)


@inline
def _same_word(left: int, right: int) -> bool:
    if 97 <= right <= 122:
        return 97 <= left | 32 <= 122
    return 65 <= right <= 90 and 65 <= left <= 90


@inline
def groups_between(characters: Array, start: int, end: int, words: Trie) -> int:
    """The bits of the groups that have a word in `characters[start:end]`."""
    letters, steps, whole, partial = words
    bits, before, stop = 0, 0, np.uint64(end)  # unsigned indexes need no check for sign
    for first in range(np.uint64(start), stop):
        goes_on, before = _same_word(before, characters[first]), characters[first]
        if goes_on:
            continue
        state = np.uint16(0)
        for at in range(first, stop):
            state = steps[state, letters[np.uint16(min(characters[at], _LAST))]]
            if state == 0:
                break
            bits |= partial[state]
            after = at + np.uint64(1)
            if whole[state] and (after == stop or not _same_word(characters[at], characters[after])):
                bits |= whole[state]
    return bits


@kernel
def find_groups(characters: Array, starts: Array, ends: Array, words: Trie) -> Array:
    found = np.zeros(len(starts), np.int64)
    for string in range(len(starts)):
        found[string] = groups_between(characters, starts[string], ends[string], words)
    return found


def groups_in(strings: list[str], section: str) -> Array:
    """The groups near the start of each string."""
    sizes = np.fromiter(map(len, strings), np.int64, len(strings))
    ends = sizes.cumsum()
    starts = ends - sizes
    # A writable copy, or numba would compile the kernel a second time for read-only arrays.
    return find_groups(code_points("".join(strings)).copy(), starts, np.minimum(ends, starts + _REACH), trie(section))
