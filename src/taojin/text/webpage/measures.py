"""What can be counted in one block, without a look at its surroundings."""

import numpy as np

from taojin.text.compiled import Array, inline, kernel
from taojin.text.webpage.blocks import Blocks, is_unspaced
from taojin.text.webpage.tags import FAINT, HEADLINE, IMAGE, INPUT, LINK, STRONG, SUBHEADING, TEXT
from taojin.text.webpage.tree import Tree

# Rows of the table of measures. PROSE is the size outside links, less an allowance that a mere label uses up.
SIZE, PROSE, LINKED, STOPS, IMAGES, INPUTS, HEADING = range(7)
COMMAS, DIGITS, CAPITALS, ENDING, LINKS, STRONG_SHARE, FAINT_SHARE, NODES = range(7, 15)
IN_TITLE, OF_TITLE, IN_SUMMARY, OF_SUMMARY = range(15, 19)
MEASURES = 19
_ALLOWANCE = 30
_HAN_SIZE = 2.5  # letters that say as much as one Han character, so that one model serves both scripts
_TRIGRAM_SLOTS = 1 << 13
_COMPARED = 80  # characters

_LETTER, FULL_STOP, _COMMA, _DIGIT, _CAPITAL, _COLON, _CLOSER, _ELLIPSIS = range(8)
_CLASSES = np.zeros(0x10000, np.uint8)
for _class, _members in {
    FULL_STOP: ".!?。！？",
    _COMMA: ",;，、；",
    _DIGIT: "0123456789",
    _CAPITAL: "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    _COLON: ":：",
    _CLOSER: "\"')]”’）」』】》",
    _ELLIPSIS: "…",
}.items():
    _CLASSES[list(map(ord, _members))] = _class


@inline
def _class_of(character: int) -> int:
    return _CLASSES[np.uint16(min(character, 0xFFFF))]


@kernel
def _count_characters(blocks: Blocks, table: Array) -> Array:
    """Fill in the measures of the text alone, and return a hash of each block's text."""
    characters, offsets = blocks.characters, blocks.offsets
    hashes = np.zeros(len(offsets) - 1, np.int64)
    for block in range(len(hashes)):
        start, end = offsets[block], offsets[block + 1]
        stops = commas = digits = capitals = unspaced = digest = 0
        for at in range(np.uint64(start), np.uint64(end)):
            kind = _class_of(characters[at])
            stops, commas = stops + (kind == FULL_STOP), commas + (kind == _COMMA)
            digits, capitals = digits + (kind == _DIGIT), capitals + (kind == _CAPITAL)
            unspaced += is_unspaced(characters[at])
            digest = digest * 33 + characters[at]
        size = end - start + (_HAN_SIZE - 1) * unspaced
        hashes[block], table[SIZE, block] = digest, size
        table[STOPS, block], table[COMMAS, block] = stops, commas
        table[DIGITS, block], table[CAPITALS, block] = digits / size, capitals / size
        is_cut = end - start > 2 and characters[end - 2] == characters[end - 3] == 0x2E
        table[ENDING, block] = _ELLIPSIS if is_cut else _class_of(characters[end - 1])
    return hashes


@kernel
def _count_markup(tree: Tree, blocks: Blocks, table: Array) -> None:
    parents, tags = tree.parents, tree.tags
    _, offsets, holders, block_of, written = blocks
    around = np.zeros(len(tags), np.int64)  # bits of the tags around each node
    for node in range(1, len(tags)):
        tag, block = tags[node], min(block_of[node], len(holders) - 1)
        around[node] = around[parents[node]] | 1 << tag
        if tag == TEXT and written[node]:
            share = written[node] / (offsets[block + 1] - offsets[block])
            table[LINKED, block] += share * (around[node] >> LINK & 1) * table[SIZE, block]
            table[STRONG_SHARE, block] += share * (around[node] >> STRONG & 1)
            table[FAINT_SHARE, block] += share * (around[node] >> FAINT & 1)
        table[NODES, block] += tag != TEXT
        table[LINKS, block] += tag == LINK
        table[IMAGES, block] += tag == IMAGE
        table[INPUTS, block] += tag == INPUT
    for block in range(len(holders)):
        table[PROSE, block] = max(0.0, table[SIZE, block] - table[LINKED, block] - _ALLOWANCE)
        table[HEADING, block] = HEADLINE <= tags[holders[block]] <= SUBHEADING


@inline
def _slot(characters: Array, at: int) -> int:
    return (
        (characters[at] | 32) * 7919 + (characters[at + 1] | 32) * 251 + (characters[at + 2] | 32)
    ) & _TRIGRAM_SLOTS - 1


@kernel
def _compare(blocks: Blocks, other: Array, wanted: Array, of_block: Array, of_other: Array) -> None:
    """The character trigrams that the start of each wanted block shares with `other`, as a part of each."""
    characters, offsets = blocks.characters, blocks.offsets
    in_other = np.zeros(_TRIGRAM_SLOTS, np.bool_)
    for at in range(min(len(other), _COMPARED) - 2):
        in_other[_slot(other, at)] = True
    for block in range(len(offsets) - 1):
        start, end = offsets[block], min(offsets[block + 1], offsets[block] + _COMPARED)
        if wanted[block] and end - start > 2 and len(other):
            shared = 0
            for at in range(start, end - 2):
                shared += in_other[_slot(characters, at)]
            of_block[block], of_other[block] = shared / (end - start - 2), shared / min(len(other), _COMPARED)


def measure(tree: Tree, blocks: Blocks, title: Array, summary: Array) -> tuple[Array, Array]:
    """The table of measures, with a column per block, and a hash of each block's text."""
    table = np.zeros((MEASURES, len(blocks.holders)))
    hashes = _count_characters(blocks, table)
    if len(hashes):
        _count_markup(tree, blocks, table)
    _compare(blocks, title, table[SIZE], table[IN_TITLE], table[OF_TITLE])
    _compare(blocks, summary, table[PROSE], table[IN_SUMMARY], table[OF_SUMMARY])
    return table, hashes
