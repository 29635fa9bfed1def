"""Cut a stream of UTF-8 between records, without parsing them. For a large file, this is the serial part."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

type Cutter = Callable[[bytes], int]
"""Gives the position after the last whole record of bytes that start with one, or 0."""


def after_last_line(data: bytes) -> int:
    return data.rfind(b"\n") + 1


def cut(blocks: Iterable[bytes], size: int, cutter: Cutter, line: int = 1) -> Iterator[tuple[int, bytes]]:
    """Runs of whole records of about `size` bytes, each with its first line's number.

    If reading fails, the whole records before the failure still come out.
    """
    parts, held, wanted = list[bytes](), 0, size
    try:
        for part in (block[start : start + size] for block in blocks for start in range(0, len(block), size)):
            parts.append(part)
            held += len(part)
            if held >= wanted:
                if end := cutter(data := b"".join(parts)):
                    yield line, data[:end]
                    line += int(np.count_nonzero(np.frombuffer(data, np.uint8, end) == ord("\n")))  # beats bytes.count
                parts, held = [data[end:]], held - end
                wanted = max(size, 2 * held)  # so that a long record is not searched again for every block
    except Exception:
        if end := cutter(data := b"".join(parts)):
            yield line, data[:end]
        raise
    if held:
        yield line, b"".join(parts)


def with_line_feeds(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Every line ends in a line feed, where it ended in a carriage return or in both."""
    after_return = False
    for block in filter(None, blocks):
        rest, after_return = block.removeprefix(b"\n") if after_return else block, block.endswith(b"\r")
        yield b"\n".join(rest.split(b"\r\n")).replace(b"\r", b"\n") if b"\r" in rest else rest


def shortened(blocks: Iterable[bytes], longest: int) -> Iterator[bytes]:
    """Leave out the middle of a line that is far too long, to bound memory. It stays longer than `longest`."""
    length = 0  # of the line that is not finished yet
    for block in blocks:
        if end := after_last_line(block):
            length = len(block) - end
        elif length > longest:
            continue
        else:
            length += len(block)
        yield block
