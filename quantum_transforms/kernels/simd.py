"""Sixteen floats as one value in numba, so that a kernel is vectorised as written.

LLVM maps the type onto whatever the processor has. The precision is that of the array loaded from.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from quantum_transforms.arrays import Array

LANE_BITS = 4
LANES = 1 << LANE_BITS

_CACHE_LINE = 64
_INDEX = ir.IntType(32)


def aligned_zeros(size: int, dtype: Any) -> Array:
    """Starts on a cache line, so that no load straddles two."""
    itemsize = np.dtype(dtype).itemsize
    padded = np.zeros(size + _CACHE_LINE // itemsize, dtype)
    start = -padded.ctypes.data % _CACHE_LINE // itemsize
    return padded[start : start + size]


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, LANES))


def _shuffled(builder: Any, value: Any, source_of: Callable[[int], int], count: int = LANES) -> Any:
    order = ir.Constant(ir.VectorType(_INDEX, count), [source_of(lane) for lane in range(count)])
    return builder.shuffle_vector(value, value, order)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    vector = context.get_value_type(_Lanes(signature.args[0].dtype))
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def _converted(context: Any, builder: Any, value: Any, source: Any, target: Any) -> Any:
    if source == target:
        return value
    convert = builder.fpext if target == types.float64 else builder.fptrunc
    return convert(value, context.get_value_type(_Lanes(target)))


@intrinsic
def _load(_typing: Any, array: Any, start: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _Lanes(array.dtype)(array, start), build


@intrinsic
def _store(_typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = _converted(context, builder, args[2], lanes.dtype, array.dtype)
        builder.store(value, _address(context, builder, signature, args), align=4)
        return context.get_dummy_value()

    return types.none(array, start, lanes), build


@intrinsic
def _splat(_typing: Any, like: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        scalar = context.cast(builder, args[1], number, like.dtype)
        empty = ir.Constant(context.get_value_type(signature.return_type), ir.Undefined)
        return _shuffled(builder, builder.insert_element(empty, scalar, _INDEX(0)), lambda _: 0)

    return _Lanes(like.dtype)(like, number), build


@intrinsic
def _widen(_typing: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return _converted(context, builder, args[0], lanes.dtype, types.float64)

    return _Lanes(types.float64)(lanes), build


@intrinsic
def _partners(_typing: Any, real: Any, imag: Any, bit: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pair = cgutils.alloca_once(builder, context.get_value_type(signature.return_type))
        done = builder.append_basic_block()
        cases = [builder.append_basic_block() for _ in range(LANE_BITS)]
        switch = builder.switch(args[2], cases[0])
        for place, case in enumerate(cases):
            switch.add_case(args[2].type(place), case)
            builder.position_at_end(case)
            flipped = [_shuffled(builder, part, (1 << place).__xor__) for part in args[:2]]
            builder.store(context.make_tuple(builder, signature.return_type, flipped), pair)
            builder.branch(done)
        builder.position_at_end(done)
        return builder.load(pair)

    return types.UniTuple(real, 2)(real, imag, bit), build


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _sum(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=("contract",))


def _elementwise(combine: Callable[..., Any]) -> Any:
    @intrinsic
    def apply(_typing: Any, a: Any, b: Any) -> Any:
        return a(a, a), lambda _context, builder, _signature, args: combine(builder, *args)

    return apply


def _reduction(combine: Callable[..., Any]) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        value, count = args[0], LANES
        while count > 1:
            count //= 2
            halves = (_shuffled(builder, value, start.__add__, count) for start in (0, count))
            value = combine(builder, *halves)
        return builder.extract_element(value, _INDEX(0))

    @intrinsic
    def apply(_typing: Any, lanes: Any) -> Any:
        return lanes.dtype(lanes), build

    return apply


@intrinsic
def _where_above(_typing: Any, tested: Any, floor: Any, lanes: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        zero = ir.Constant(args[2].type, None)
        return builder.select(builder.fcmp_ordered(">", args[0], args[1]), args[2], zero)

    return lanes(tested, floor, lanes), build


@intrinsic
def _any_above(_typing: Any, lanes: Any, floor: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        mask = builder.bitcast(builder.fcmp_ordered(">", *args), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", mask, mask.type(0))

    return types.boolean(lanes, floor), build


@intrinsic
def _lane_reaching(_typing: Any, lanes: Any, amount: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        sums, zero = args[0], ir.Constant(args[0].type, None)
        for place in range(LANE_BITS):
            order = [lane - (1 << place) if lane >> place else LANES for lane in range(LANES)]
            earlier = builder.shuffle_vector(
                sums, zero, ir.Constant(ir.VectorType(_INDEX, LANES), order)
            )
            sums = builder.fadd(sums, earlier)
        # Rounding must not pick a lane that has no weight.
        past = builder.and_(
            builder.fcmp_ordered(">", sums, args[1]), builder.fcmp_ordered(">", args[0], zero)
        )
        mask = builder.zext(builder.bitcast(past, ir.IntType(LANES)), ir.IntType(64))
        return builder.cttz(builder.or_(mask, mask.type(1 << (LANES - 1))), cgutils.true_bit)

    return types.int64(lanes, amount), build


def _define_operator(symbol: Any, combine: Callable[..., Any]) -> None:
    apply = _elementwise(combine)

    @overload(symbol, inline="always")
    def _(a, b):  # type: ignore[no-untyped-def]  # numba wants both signatures to match
        return (lambda a, b: apply(a, b)) if isinstance(a, _Lanes) else None


_define_operator(operator.add, _sum)
_define_operator(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=("contract",)))
_define_operator(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=("contract",)))

load: Any = _load
"""`load(array, start)`"""
store: Any = _store
"""`store(array, start, lanes)`, in the array's precision."""
splat: Any = _splat
"""`splat(like, number)`: `number` in every lane, in the precision of an array or of lanes."""
widen: Any = _widen
"""`widen(lanes)`: in double precision."""
partners: Any = _partners
"""`partners(real, imag, bit)`: both, with each lane exchanged for the one that differs in `bit`."""
where_above: Any = _where_above
"""`where_above(tested, floor, lanes)`: `lanes`, and 0 where `tested` is not above `floor`."""
any_above: Any = _any_above
"""`any_above(lanes, floor)`"""
lane_reaching: Any = _lane_reaching
"""`lane_reaching(lanes, amount)`: the first lane at which the running sum is above `amount`."""
maximum: Any = _elementwise(_larger)
lane_sum: Any = _reduction(_sum)
lane_max: Any = _reduction(_larger)
