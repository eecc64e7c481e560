"""What the ordinary `tf.*` functions do with ragged arguments."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.ops.strings.strings import unsorted_segment_join
from tf1compat.ragged import arrays, indexing, reductions
from tf1compat.ragged.elementwise import apply_elementwise, map_flat_values
from tf1compat.ragged.tensor import convert_to_tensor_or_ragged_tensor, is_ragged

type Arguments = dict[str, Any]

# Builders and op types whose first two arguments broadcast against each other.
_BINARY = """
    Add AddV2 Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex Div DivNoNan Equal FloorDiv FloorMod Greater
    GreaterEqual LeftShift Less LessEqual LogicalAnd LogicalOr Maximum Minimum Mul NotEqual Pow RealDiv RightShift
    SquaredDifference Sub TruncateDiv TruncateMod complex div div_no_nan divide floordiv logical_xor truediv
"""
# Those that map each element, or equally shaped elements, to one element.
_ELEMENTWISE = """
    Abs Acos Acosh AsString Asin Asinh Atan Atanh Ceil CheckNumerics Cos Cosh DecodeBase64 DecodeCompressed Digamma
    EncodeBase64 Erf Erfc Exp Expm1 Floor Invert IsFinite IsInf IsNan Lgamma Log Log1p LogicalNot Neg Reciprocal
    RegexFullMatch RegexReplace Rint Round Rsqrt Sign Sin Sinh Sqrt Square StaticRegexFullMatch StaticRegexReplace
    StringJoin StringLength StringLower StringStrip StringToHashBucket StringToHashBucketFast
    StringToHashBucketStrong StringToNumber StringUpper Substr Tan UnicodeScript UnicodeTranscode abs add_n angle
    cast clip_by_value conj imag log_sigmoid negative one_hot ones_like real round saturate_cast sign sqrt square
    zeros_like
"""


def _get_either(arguments: Arguments, *names: str) -> Any:
    return next((arguments[name] for name in names if arguments.get(name) is not None), None)


def _gather(arguments: Arguments) -> Any:
    params, indices, batch_dims = arguments["params"], arguments["indices"], arguments["batch_dims"]
    if batch_dims or arguments["axis"] not in (None, 0):
        raise ValueError("Gathering with ragged tensors supports only axis=0 and batch_dims=0.")
    return indexing.gather(params, indices)


def _gather_nd(arguments: Arguments) -> Any:
    if arguments["batch_dims"]:
        raise ValueError("gather_nd with ragged tensors supports only batch_dims=0.")
    return indexing.gather_nd(arguments["params"], arguments["indices"])


def _partition_dynamically(arguments: Arguments) -> list[Any]:
    count = arguments["num_partitions"]
    stacked = arrays.stack_dynamic_partitions(arguments["data"], arguments["partitions"], count)
    return [stacked[index] for index in range(count)]


def _join_strings(arguments: Arguments) -> Any:
    def join_segments(data: Any, segment_ids: Any, count: Any) -> Any:
        return unsorted_segment_join(data, segment_ids, count, arguments["separator"])

    join_dense = functools.partial(ops.reduce_join, separator=arguments["separator"])
    return _reduce(functools.partial(reductions.reduce_axes, join_dense, join_segments), arguments)


def _reduce(reduction: Callable[..., Any], arguments: Arguments) -> Any:
    axis, keepdims = (
        _get_either(arguments, "axis", "reduction_indices"),
        _get_either(arguments, "keepdims", "keep_dims"),
    )
    return reduction(_get_either(arguments, "input_tensor", "inputs"), axis, keepdims)


def _reduce_segments(name: str, arguments: Arguments) -> Any:
    return reductions.reduce_segments(
        getattr(ops, name), arguments["data"], arguments["segment_ids"], arguments["num_segments"]
    )


def _reduce_with(dense_name: str, segment_name: str) -> Callable[[Arguments], Any]:
    reduction = functools.partial(reductions.reduce_axes, getattr(ops, dense_name), getattr(ops, segment_name))
    return functools.partial(_reduce, reduction)


_OVERLOADS: dict[str, Callable[[Arguments], Any]] = {
    "batch_gather": lambda a: indexing.batch_gather(a["params"], a["indices"]),
    "concat": lambda a: arrays.concat(a["values"], a["axis"]),
    "dynamic_partition": _partition_dynamically,
    "expand_dims": lambda a: arrays.expand_dims(a["input"], _get_either(a, "axis", "dim")),
    "gather": _gather,
    "gather_nd": _gather_nd,
    "rank": lambda a: arrays.get_rank(a["input"]),
    "reduce_all": functools.partial(_reduce, functools.partial(reductions.reduce_truth, ops.reduce_prod)),
    "reduce_any": functools.partial(_reduce, functools.partial(reductions.reduce_truth, ops.reduce_sum)),
    "reduce_join": _join_strings,
    "reduce_mean": functools.partial(_reduce, reductions.reduce_mean),
    "size": lambda a: ops.size(a["input"].flat_values, out_type=a["out_type"]),
    "squeeze": lambda a: arrays.squeeze(a["input"], _get_either(a, "axis", "squeeze_dims")),
    "stack": lambda a: arrays.stack(a["values"], a["axis"]),
    "tile": lambda a: arrays.tile(a["input"], a["multiples"]),
    "where": lambda a: arrays.where(a["condition"], a["x"], a["y"]),
    **{
        f"reduce_{name}": _reduce_with(f"reduce_{name}", f"unsorted_segment_{name}")
        for name in ("sum", "prod", "min", "max")
    },
    **{
        f"unsorted_segment_{name}": functools.partial(_reduce_segments, f"unsorted_segment_{name}")
        for name in ("sum", "prod", "min", "max", "mean", "sqrt_n")
    },
}


def call_overload(builder: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Call the ragged form of `builder`, or return NotImplemented if it has none."""
    name = builder.__name__
    if name in _ELEMENTWISE.split():
        if name == "one_hot" and inspect.signature(builder).bind(*args, **kwargs).arguments.get("axis") not in (
            None,
            -1,
        ):
            raise ValueError("one_hot of a ragged tensor supports only axis=-1.")
        return map_flat_values(builder, *args, **kwargs)
    if name in _BINARY.split():
        if len(args) < 2:
            bound = inspect.signature(builder).bind(*args, **kwargs)
            args, kwargs = bound.args, bound.kwargs
        return apply_elementwise(lambda x, y: builder(x, y, *args[2:], **kwargs), args[:2])
    if name not in _OVERLOADS:
        return NotImplemented
    bound = inspect.signature(builder).bind(*args, **kwargs)
    bound.apply_defaults()
    arguments = {k: convert_to_tensor_or_ragged_tensor(v) if is_ragged(v) else v for k, v in bound.arguments.items()}
    return _OVERLOADS[name](arguments)
