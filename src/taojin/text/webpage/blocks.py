"""Cut a tree into blocks: a paragraph, a list item, a table row or a piece of code each."""

import codecs
from typing import NamedTuple

import numpy as np

from taojin.text.compiled import Array, inline, kernel
from taojin.text.webpage.tags import BREAK, CELL, FIRST_BLOCK, PREFORMATTED, ROW, TABLE, TEXT
from taojin.text.webpage.tree import Tree
from taojin.text.webpage.words import bit

_UNSEEN, _UNDISPLAYED = bit("names", "unseen"), bit("names", "undisplayed")
_MAX_CELL_PIECES = 4  # a cell with more paragraphs than this lays out a page, and holds no datum
_NEWLINE, _SPACE, _BAR, _REPLACEMENT = 0x0A, 0x20, 0x7C, 0xFFFD
_END_OF_ASCII = 0x7F
_NO_GAP, _GAP, _WRAP = range(3)  # white space that waits for the next character; a wrap has a line break in it


class Blocks(NamedTuple):
    characters: Array  # block `i` is `characters[offsets[i]:offsets[i + 1]]`
    offsets: Array
    holders: Array  # per block: the nearest block-level element around it
    block_of: Array  # per node: the block that it gave text to, or else the next block
    written: Array  # per node: how many characters it gave


@inline
def _is_space(character: int) -> bool:
    return character <= _SPACE or character == 0xA0 or character == 0x3000 or 0x2000 <= character <= 0x200A


@inline
def _is_invisible(character: int) -> bool:
    return character == 0x200B or character == 0xFEFF


@inline
def is_unspaced(character: int) -> bool:
    """Han, kana and their punctuation. Korean is written with spaces."""
    return 0x2E80 <= character <= 0x9FFF or 0xFF00 <= character <= 0xFF9F or 0x20000 <= character <= 0x323AF


@inline
def _wrap_vanishes(left: int, right: int) -> bool:
    """Quotation marks, dashes and ellipses are shared with Latin text, so their neighbour decides."""
    if is_unspaced(left):
        return is_unspaced(right) or 0x2014 <= right <= 0x2026
    return is_unspaced(right) and 0x2014 <= left <= 0x2026


@kernel
def _find_shown(tree: Tree) -> Array:
    """Per node, whether it has text to show.

    Hidden blocks are left to the classifier, because tabs and folded sections are main text. A hidden scrap inside
    a line is a tooltip, a line number or noise meant to spoil copies.
    """
    parents, tags, names = tree.parents, tree.tags, tree.names
    shown, has_block = np.zeros(len(tags), np.bool_), np.zeros(len(tags), np.bool_)
    for node in range(len(tags) - 1, 0, -1):
        has_block[parents[node]] |= has_block[node] or tags[node] > BREAK
    shown[0] = True
    for node in range(1, len(tags)):
        is_scrap = tags[node] < FIRST_BLOCK and not has_block[node]
        is_hidden = is_scrap and names[node] & (_UNSEEN | _UNDISPLAYED) != 0
        shown[node] = shown[parents[node]] and not is_hidden
    return shown


@kernel
def _find_data_rows(tree: Tree) -> Array:
    """Per node, whether it is a table row with two or more filled cells, all of them simple."""
    parents, tags, _, _, characters, offsets = tree
    filled, is_layout = np.zeros(len(tags), np.bool_), np.zeros(len(tags), np.bool_)
    pieces, cells = np.zeros(len(tags), np.int32), np.zeros(len(tags), np.int32)
    if ROW not in tags:
        return filled
    for node in range(len(tags) - 1, 0, -1):
        parent, tag = parents[node], tags[node]
        for at in range(offsets[node], offsets[node + 1]):
            if not _is_space(characters[at]):
                filled[node] = True
                break
        filled[parent] |= filled[node]
        pieces[parent] += max(pieces[node], int(tag == BREAK or (tag > BREAK and filled[node])))
        cells[parent] += tag == CELL and filled[node]
        is_crowded = tag == CELL and pieces[node] > _MAX_CELL_PIECES
        is_layout[parent] |= is_layout[node] or is_crowded or tag in (TABLE, PREFORMATTED)
    for node in range(len(tags)):
        filled[node] = tags[node] == ROW and cells[node] >= 2 and not is_layout[node]
        if cells[node] == 2 and pieces[node] > _MAX_CELL_PIECES:  # a forum's author beside a post
            filled[node] = False
    return filled


@inline
def _sound(character: int) -> int:
    return _REPLACEMENT if 0xD800 <= character <= 0xDFFF else character


@inline
def _write_flowing(source: Array, first: int, last: int, out: Array, start: int, end: int, gap: int) -> tuple[int, int]:
    """Add text to the block `out[start:end]`, with white space collapsed. Return the new end and the open gap."""
    for at in range(np.uint64(first), np.uint64(last)):
        character, after = source[at], source[at + np.uint64(1)]
        # Words with single spaces pass one test, whose outcome the processor can foresee.
        is_plain = (character > _SPACE) | ((character == _SPACE) & (after > _SPACE) & (after < _END_OF_ASCII))
        if is_plain & (character < _END_OF_ASCII) & (gap == _NO_GAP) & (end > start):
            out[np.uint64(end)] = character
            end += 1
        elif _is_space(character):
            gap = max(gap, _WRAP if character == _NEWLINE else _GAP)
        elif not _is_invisible(character):
            if gap != _NO_GAP and end > start and not (gap == _WRAP and _wrap_vanishes(out[end - 1], character)):
                out[np.uint64(end)] = _SPACE
                end += 1
            out[np.uint64(end)] = _sound(character)
            end, gap = end + 1, _NO_GAP
    return end, gap


@kernel
def _write_blocks(tree: Tree, shown: Array, is_data_row: Array) -> Blocks:
    parents, tags, _, _, characters, offsets = tree
    nodes = len(tags)
    out = np.empty(len(characters) + 3 * nodes, np.int32)
    starts, holders = np.zeros(nodes + 1, np.int64), np.zeros(nodes, np.int64)
    holder_of, block_of, written = np.zeros(nodes, np.int32), np.zeros(nodes, np.int32), np.zeros(nodes, np.int32)
    line_of = np.zeros(nodes, np.int32)  # some highlighters wrap each line of code in an element
    block = end = gap = cells = line = 0
    for node in range(1, nodes):
        tag, holder = tags[node], holder_of[parents[node]]
        in_code, in_row = tags[holder] == PREFORMATTED, is_data_row[holder]
        opens = tag >= FIRST_BLOCK and not in_code and not in_row
        holder_of[node] = holder = node if opens else holder
        if opens or (tag == TEXT and holder != holders[block]):
            if end > starts[block]:
                block += 1
                starts[block] = end
            holders[block], cells = holder, 0
        block_of[node], before = block, end
        if not shown[node]:
            continue
        if in_code:
            line_of[node] = node if tag > BREAK else line_of[parents[node]]
            starts_line = tag == TEXT and line_of[node] != line and characters[offsets[node]] != _NEWLINE
            line = line_of[node] if tag == TEXT else line
            if tag == BREAK or (starts_line and end > starts[block] and out[end - 1] != _NEWLINE):
                out[end] = _NEWLINE
                end += 1
            for at in range(offsets[node], offsets[node + 1] - 1):
                out[end] = _sound(characters[at])
                end += 1
        elif tag == TEXT:
            end, gap = _write_flowing(characters, offsets[node], offsets[node + 1] - 1, out, starts[block], end, gap)
        elif in_row and tag >= FIRST_BLOCK:
            if tag == CELL and cells > 0:
                if end > starts[block]:
                    out[end] = _SPACE
                    end += 1
                out[end] = _BAR
                end += 1
            cells, gap = cells + (tag == CELL), _GAP
        written[node] = end - before
    block += end > starts[block]
    starts[block] = end
    return Blocks(out[:end], starts[: block + 1], holders[:block], block_of, written)


def cut_blocks(tree: Tree) -> Blocks:
    return _write_blocks(tree, _find_shown(tree), _find_data_rows(tree))


def block_texts(blocks: Blocks, chosen: Array | slice = slice(None)) -> list[str]:
    characters, starts, ends = blocks.characters.data, blocks.offsets[:-1][chosen], blocks.offsets[1:][chosen]
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    return [codecs.utf_32_le_decode(characters[start:end])[0] for start, end in spans]
