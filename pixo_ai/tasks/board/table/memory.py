"""Two operations on memory that numba lacks, for compiled code."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

intrinsic: Any = extending.intrinsic  # its own annotation keeps the first argument, which callers do not give
LINE = 64  # bytes in a line of the cache


@intrinsic
def copy_array(typing: Any, target: Any, source: Any) -> Any:
    """Fill a small array from the start of another, which is no shorter. A loop would move one number at a time."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        to, origin = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
        )
        cgutils.raw_memcpy(builder, to.data, origin.data, to.nitems, to.itemsize)

    is_alike = target.dtype == source.dtype and target.layout == source.layout == "C"
    return (types.void(target, source), build) if is_alike else None


@intrinsic
def prefetch(typing: Any, record: Any, first_byte: Any, end_byte: Any) -> Any:
    """Start to load a part of a record into the cache, and do not wait for it. It changes nothing, and cannot fail."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start, first, end = values
        flags = [ir.Constant(ir.IntType(32), flag) for flag in (0, 3, 1)]  # to read, to keep, as data
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *(flag.type for flag in flags)])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        end = builder.add(end, end.type(LINE - 1))  # a record may start anywhere in a line
        with cgutils.for_range_slice(builder, first, end, first.type(LINE)) as (offset, _):
            builder.call(hint, [builder.gep(builder.bitcast(start, cgutils.voidptr_t), [offset]), *flags])

    return (types.void(record, types.intp, types.intp), build) if isinstance(record, types.Record) else None
