"""Sixteen float32 lanes as one numba value.

These are LLVM's generic vectors: one register with AVX-512, two with AVX2, four with SSE or NEON.
Every operation has a fixed order, so a kernel built on them gives the same bits on each processor.
"""

import operator
from collections.abc import Callable
from math import factorial, prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16


def padded(*shape: int) -> np.ndarray:
    """Float32 zeros whose last axis is rounded up to whole vectors, aligned to a cache line."""
    shape = (*shape[:-1], -(-shape[-1] // LANES) * LANES)
    size = prod(shape)
    raw = np.zeros(size + LANES, np.float32)
    start = -raw.ctypes.data % (4 * LANES) // 4
    return raw[start : start + size].reshape(shape)


def pad(array: np.ndarray) -> np.ndarray:
    """A `padded` copy of `array`."""
    copy = padded(*array.shape)
    copy[..., : array.shape[-1]] = array
    return copy


def vectors_of(width: int) -> tuple[int, ...]:
    """A tuple with an entry per vector. Its length is part of its type, so loops over it unroll."""
    return (0,) * -(-width // LANES)


_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


vector = VectorType()


@register_model(VectorType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _shuffle(builder: Any, left: Any, right: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.Constant(_INTS, lanes))


def _as_vector(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == vector:
        return value
    scalar = context.cast(builder, value, numba_type, types.float32)
    first = builder.insert_element(ir.Constant(_FLOATS, None), scalar, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * LANES)


def _generator(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code generation that hands `emit` vectors: a number stands for sixteen of it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

    return generate


def _unary(result: Any, emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, a: (result(a), _generator(emit)))


def _binary(result: Any, emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda _, a, b: (result(a, b), _generator(emit)))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    offset = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(array.data, [offset]), _FLOATS.as_pointer())


def _is_table(array: Any) -> bool:
    return array.dtype == types.float32 and array.layout == "C"


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """The vector at `offset` of the flattened array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return (vector(array, offset), generate) if _is_table(array) else None


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return (types.void(array, offset, vector), generate) if _is_table(array) else None


@intrinsic
def add_at(_: Any, array: Any, offset: Any, amount: Any) -> Any:
    """Add to the single number at `offset` of the flattened array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        cell = builder.bitcast(address, ir.FloatType().as_pointer())
        change = context.cast(builder, values[2], signature.args[2], types.float32)
        builder.store(builder.fadd(builder.load(cell), change), cell)

    return (types.void(array, offset, amount), generate) if _is_table(array) else None


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to bring the vector at `offset` into the cache."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, word = _address(context, builder, signature, values), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, word(0), word(3), word(1)])  # read, keep, data

    return (types.void(array, offset), generate) if _is_table(array) else None


@intrinsic
def transpose(_: Any, target: Any, at: Any, source: Any, offset: Any, stride: Any) -> Any:
    """Transpose sixteen vectors of `source`, `stride` apart, into consecutive ones of `target`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        step = context.cast(builder, values[4], signature.args[4], types.intp)
        start = _address(context, builder, signature.replace(args=signature.args[2:]), values[2:])
        cell, rows = builder.bitcast(start, ir.FloatType().as_pointer()), []
        for _ in range(LANES):
            rows.append(builder.load(builder.bitcast(cell, start.type), align=4))
            cell = builder.gep(cell, [step])
        zipped = [lane // 2 + lane % 2 * LANES for lane in range(2 * LANES)]
        for _ in range(4):  # Each perfect shuffle rotates the eight bits of an index by one.
            pairs = zip(rows[: LANES // 2], rows[LANES // 2 :], strict=True)
            rows = [
                _shuffle(builder, *pair, zipped[n : n + LANES])
                for pair in pairs
                for n in (0, LANES)
            ]
        first = _address(context, builder, signature, values)
        for n, row in enumerate(rows):
            builder.store(row, builder.gep(first, [ir.IntType(32)(n)]), align=4)

    both = _is_table(target) and _is_table(source)
    return (types.void(target, at, source, offset, stride), generate) if both else None


def _shift_up(builder: Any, value: Any, by: int = 1) -> Any:
    lanes = [LANES + lane - by for lane in range(LANES)]
    return _shuffle(builder, ir.Constant(_FLOATS, None), value, lanes)


def _running_sum(builder: Any, value: Any) -> Any:
    for by in (1, 2, 4, 8):
        value = builder.fadd(value, _shift_up(builder, value, by))
    return value


def _total(builder: Any, value: Any) -> Any:
    for by in (8, 4, 2, 1):
        partner = _shuffle(builder, value, value, [lane ^ by for lane in range(LANES)])
        value = builder.fadd(value, partner)
    return builder.extract_element(value, ir.IntType(32)(0))


def _count_at_most(builder: Any, values: Any, limit: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", values, limit), ir.IntType(LANES))
    return builder.ctpop(builder.zext(bits, ir.IntType(64)))


def _exp(builder: Any, x: Any) -> Any:
    """exp(x) for x <= 0, as 2^n times a polynomial: relative error below 1e-5, floor at e^-40."""

    def constant(value: float) -> Any:
        return ir.Constant(_FLOATS, [value] * LANES)

    x = builder.select(builder.fcmp_ordered(">", x, constant(-40)), x, constant(-40))
    n = builder.fptosi(builder.fsub(builder.fmul(x, constant(1 / np.log(2))), constant(0.5)), _INTS)
    rest = builder.fsub(x, builder.fmul(builder.sitofp(n, _FLOATS), constant(np.log(2))))

    def line(slope: Any, at: Any, offset: Any) -> Any:
        return builder.fadd(builder.fmul(slope, at), offset)

    # Estrin's order has half the latency of Horner's.
    pairs = [
        line(constant(1 / factorial(n + 1)), rest, constant(1 / factorial(n))) for n in (0, 2, 4)
    ]
    square = builder.fmul(rest, rest)
    series = line(pairs[2], builder.fmul(square, square), line(pairs[1], square, pairs[0]))
    exponent = builder.add(n, ir.Constant(_INTS, [127] * LANES))
    power = builder.bitcast(builder.shl(exponent, ir.Constant(_INTS, [23] * LANES)), _FLOATS)
    return builder.fmul(series, power)


splat = _unary(vector, lambda _, value: value)
shift_up = _unary(vector, _shift_up)
running_sum = _unary(vector, _running_sum)
last_lane = _unary(vector, lambda b, v: _shuffle(b, v, v, [LANES - 1] * LANES))
exp = _unary(vector, _exp)
total = _unary(types.float32, _total)
count_at_most = _binary(types.int64, _count_at_most)


_ARITHMETIC = {
    operator.add: "fadd",
    operator.iadd: "fadd",
    operator.sub: "fsub",
    operator.isub: "fsub",
    operator.mul: "fmul",
    operator.imul: "fmul",
    operator.truediv: "fdiv",
}


def _define(python_operator: Any, instruction: str) -> None:
    generate = _generator(lambda builder, a, b: getattr(builder, instruction)(a, b))
    for operands in ((vector, vector), (vector, types.Number), (types.Number, vector)):
        lower_builtin(python_operator, *operands)(generate)
    type_callable(python_operator)(lambda _: lambda a, b: vector if vector in (a, b) else None)


for _operator, _instruction in _ARITHMETIC.items():
    _define(_operator, _instruction)
