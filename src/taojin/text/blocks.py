"""Look at 64 bytes at once. A test of a block gives a mask: an integer whose bit `i` answers for byte `i`.

Byte by byte, the processor guesses wrong at the end of nearly every word, and that costs more than the work does.
numba has no vector types, so these few operations are written in LLVM's, which compile for any processor.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from taojin.text.compiled import Array, inline

BLOCK = 64
Block = Any
Mask = int

_BYTE, _INTEGER = ir.IntType(8), ir.IntType(64)
_BYTES = ir.VectorType(_BYTE, BLOCK)


class _BlockType(types.Type):  # type: ignore[misc]
    pass


_BLOCK_TYPE = _BlockType("block")
register_model(_BlockType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _BYTES))


def _in_llvm(build: Callable[..., Any], result: Any, *parameters: Any) -> Any:
    """What `intrinsic` wants of an operation: its signature, and a function that builds it from LLVM values."""
    return result(*parameters), lambda _context, builder, _signature, values: build(builder, *values)


def _operation(define: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(define))


def _spread(builder: Any, value: Any) -> Any:
    """A block of 64 times the same byte."""
    first = builder.insert_element(_BYTES(None), builder.trunc(value, _BYTE), _INTEGER(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), BLOCK)(None))


@_operation
def _load(_typing: Any, _address: Any, _readable: Any, _wanted: Any) -> Any:
    def build(builder: Any, address: Any, readable: Any, wanted: Any) -> Any:
        source, spare = builder.inttoptr(address, _BYTES.as_pointer()), cgutils.alloca_once(builder, _BYTES)
        is_short = builder.icmp_signed("<", readable, _INTEGER(BLOCK))
        with builder.if_then(is_short, likely=False):
            cgutils.raw_memcpy(builder, spare, source, wanted, 1)
        block = builder.load(builder.select(is_short, spare, source), align=1)
        is_wanted = builder.icmp_unsigned("<", _BYTES(list(range(BLOCK))), _spread(builder, wanted))
        return builder.select(is_wanted, block, _BYTES(None))

    return _in_llvm(build, _BLOCK_TYPE, types.uint64, types.int64, types.int64)


@inline
def block_at(data: Array, at: int, stop: int) -> Block:
    """The 64 bytes from `at` on, which is not negative. Those from `stop` on, or beyond `data`, read as 0."""
    return _load(data.ctypes.data + at, len(data) - at, max(min(min(stop, len(data)) - at, BLOCK), 0))


@_operation
def between(_typing: Any, _block: Any, _low: Any, _high: Any) -> Any:
    """The mask of the bytes from `low` to `high`, both included."""

    def build(builder: Any, block: Any, low: Any, high: Any) -> Any:
        above_low = builder.sub(block, _spread(builder, low))
        is_inside = builder.icmp_unsigned("<=", above_low, _spread(builder, builder.sub(high, low)))
        return builder.bitcast(is_inside, _INTEGER)

    return _in_llvm(build, types.int64, _BLOCK_TYPE, types.int64, types.int64)


@_operation
def same(_typing: Any, _block: Any, _other: Any) -> Any:
    """The mask of the places at which two blocks agree."""

    def build(builder: Any, block: Any, other: Any) -> Any:
        return builder.bitcast(builder.icmp_unsigned("==", block, other), _INTEGER)

    return _in_llvm(build, types.int64, _BLOCK_TYPE, _BLOCK_TYPE)


@_operation
def count(_typing: Any, _mask: Any) -> Any:
    """How many bytes the mask has."""
    return _in_llvm(lambda builder, mask: builder.ctpop(mask), types.int64, types.int64)


@_operation
def first(_typing: Any, _mask: Any) -> Any:
    """The place of the mask's first byte, or 64."""
    return _in_llvm(lambda builder, mask: builder.cttz(mask, cgutils.false_bit), types.int64, types.int64)


@_operation
def past_last(_typing: Any, _mask: Any) -> Any:
    """The place after the mask's last byte, or 0."""

    def build(builder: Any, mask: Any) -> Any:
        return builder.sub(_INTEGER(BLOCK), builder.ctlz(mask, cgutils.false_bit))

    return _in_llvm(build, types.int64, types.int64)


@_operation
def _add(_typing: Any, _left: Any, _right: Any) -> Any:
    """numba's own sum is undefined where it overflows."""
    return _in_llvm(lambda builder, left, right: builder.add(left, right), types.int64, types.int64, types.int64)


@_operation
def choose(_typing: Any, _condition: Any, chosen: Any, _otherwise: Any) -> Any:
    """`chosen if condition else otherwise`, which the compiler may not turn into a branch."""

    def build(builder: Any, *values: Any) -> Any:
        choice = builder.select(*values)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return _in_llvm(build, chosen, types.boolean, chosen, chosen)


@inline
def equal(block: Block, byte: int) -> Mask:
    return between(block, byte, byte)


@inline
def letters(block: Block) -> Mask:
    return between(block, ord("a"), ord("z")) | between(block, ord("A"), ord("Z"))


@inline
def digits(block: Block) -> Mask:
    return between(block, ord("0"), ord("9"))


@inline
def beyond_ascii(block: Block) -> Mask:
    return between(block, 0x80, 0xFF)


@inline
def before(place: int) -> Mask:
    """The mask of the first `place` bytes, from 0 to 64."""
    return ~(-1 << (place & BLOCK - 1)) | -(place >> 6)


@inline
def without_first(mask: Mask) -> Mask:
    return mask & _add(mask, -1)


@inline
def next_after(mask: Mask, skipped: Mask) -> Mask:
    """For each byte of `mask`, the next one that is not `skipped`: a sum's carry runs through those."""
    return _add(skipped, mask << 1) & ~skipped


@inline
def find(data: Array, at: int, stop: int, byte: int) -> int:
    """The first place from `at` on that holds `byte`, which is not 0, or else `stop`."""
    while at < stop:
        found = equal(block_at(data, at, stop), byte)
        if found:
            return at + first(found)
        at += BLOCK
    return stop
