"""Put each record of a JSON array, or of objects printed one after another, on a line of its own."""

from collections.abc import Iterable, Iterator

import numpy as np

from taojin.text.compiled import Array, kernel

_QUOTE, _BACKSLASH, _NEWLINE, _RETURN, _SPACE, _COMMA, _OPEN_LIST, _CLOSE_LIST, _OPEN, _CLOSE = b'"\\\n\r ,[]{}'
_STATES, _IN_ARRAY = 5, 1  # what `_relay` carries from one block to the next


def one_record_a_line(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """A streaming parser would be slower, could not share the work, and would stop at the first bad record."""
    state = np.zeros(_STATES, np.int64)
    for block in blocks:
        yield _relay(np.frombuffer(block, np.uint8), state).tobytes()
    if state[_IN_ARRAY]:
        raise EOFError("The array has no closing bracket.")


@kernel
def _relay(data: Array, state: Array) -> Array:
    """Drop the outer brackets, and put line breaks between records and nowhere else."""
    depth, in_array, in_string, escaped, begun = state[0], state[1], state[2], state[3], state[4]
    out, size = np.empty(2 * len(data), np.uint8), 0
    for byte in data:
        keep, ends = True, False
        if byte in (_NEWLINE, _RETURN):  # JSON has none inside a string, so a lost quotation mark costs one record
            byte, in_string, escaped, keep = _SPACE, 0, 0, begun != 0
        elif in_string:
            in_string, escaped = int(escaped != 0 or byte != _QUOTE), int(not escaped and byte == _BACKSLASH)
        elif byte == _QUOTE:
            in_string = 1
        elif not depth and byte == _OPEN_LIST and not in_array:
            in_array, keep = 1, False
        elif not depth and byte in (_COMMA, _CLOSE_LIST):
            in_array, keep, ends = in_array if byte == _COMMA else 0, False, begun != 0
        elif byte in (_OPEN, _OPEN_LIST):
            depth += 1
        elif byte in (_CLOSE, _CLOSE_LIST) and depth:
            depth -= 1
            ends = not depth
        if keep and (begun or byte > _SPACE):
            out[size] = byte
            size, begun = size + 1, 1
        if ends:
            out[size] = _NEWLINE
            size, begun = size + 1, 0
    state[0], state[1], state[2], state[3], state[4] = depth, in_array, in_string, escaped, begun
    return out[:size]
