"""Assertions on ranks, shapes and types. What the graph already shows is checked while building."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.composites import Composite
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.math.value_checks import after


def _assert_ranks(x: Tensor, ranks: list[Tensor], at_least: bool, data: Any, summarize: Any, message: Any) -> Operation:
    wanted = "rank at least" if at_least else "rank" if len(ranks) == 1 else "a rank among"
    complaint = f"Tensor {x.name} must have {wanted}"
    if data is None:
        data = [message or "", complaint, *ranks, "Its shape is", ops.shape(x)]
    for rank in ranks:
        assert_type(rank, dtypes.int32)
    known = [constant_value(rank) for rank in ranks]
    if any(np.ndim(rank) for rank in known):
        raise ValueError("A rank must be a scalar.")
    if x.static_shape is not None and all(rank is not None for rank in known):
        if not any(len(x.static_shape) >= rank if at_least else len(x.static_shape) == rank for rank in known):
            listed = ", ".join(map(str, known))
            raise ValueError(f"{message or ''} {complaint} {listed}, but has shape {x.shape}".lstrip())
        return ops.no_op("static_checks_determined_all_ok")
    actual, compare = ops.rank(x), ops.greater_equal if at_least else ops.equal
    holds = functools.reduce(ops.logical_or, (compare(actual, rank) for rank in ranks))
    for rank, value in zip(ranks, known):
        if value is None:
            holds = after([assert_rank(rank, 0, ["A rank must be a scalar, not", rank])], holds)
    return ops.Assert(holds, data, summarize=summarize)


def _converted(x: Any, ranks: Iterable[Any]) -> tuple[Tensor, list[Tensor]]:
    return convert_to_tensor(x, name="x"), [convert_to_tensor(rank, name="rank") for rank in ranks]


def assert_rank(
    x: Any,
    rank: Any,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Operation:
    """Return an op that fails unless `x` has this rank."""
    with name_scope(name, "assert_rank", [x]):
        return _assert_ranks(*_converted(x, [rank]), False, data, summarize, message)


def assert_rank_at_least(
    x: Any,
    rank: Any,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Operation:
    """Return an op that fails unless `x` has this rank or more."""
    with name_scope(name, "assert_rank_at_least", [x]):
        return _assert_ranks(*_converted(x, [rank]), True, data, summarize, message)


def assert_rank_in(
    x: Any,
    ranks: Any,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Operation:
    """Return an op that fails unless `x` has one of these ranks."""
    with name_scope(name, "assert_rank_in", [x]):
        return _assert_ranks(*_converted(x, ranks), False, data, summarize, message)


def _sizes_to_check(x: Tensor, labels: Any, checks: list[Operation], message: Any) -> list[tuple[Any, Any]]:
    """Pair each label with the size that it stands for, adding a check of the rank to `checks`."""
    if not isinstance(labels, Iterable):
        raise ValueError(f"The shape given for {x.name} must be an iterable of labels, not {labels!r}.")
    labels = list(labels)
    open_ended = bool(labels) and labels[0] in (..., "*")
    labels = labels[open_ended:]
    if any(label in (..., "*") for label in labels):
        raise ValueError("`...` or '*' may only come first in a shape.")
    if len(labels) <= 1 and not open_ended:
        # A scalar passes for a vector of one element, and the other way round.
        checks.append(assert_rank_in(x, [0, 1], message=message))
        x, labels = ops.reshape(x, [-1]), labels or [1]
    else:
        checks.append((assert_rank_at_least if open_ended else assert_rank)(x, len(labels), message=message))
    with control_dependencies(checks):
        sizes = [(x.static_shape or [None] * len(labels))[i] for i in range(-len(labels), 0)]
        sizes = [ops.shape(x)[i - len(labels)] if size is None else size for i, size in enumerate(sizes)]
    return [(label, size) for label, size in zip(labels, sizes) if label not in (None, ".")]


def assert_shapes(
    shapes: Any, data: Any = None, summarize: int | None = None, message: Any = None, name: str | None = None
) -> Operation:
    """Return an op that fails unless each tensor has its shape, in which equal labels mean equal sizes."""
    checks: list[Operation] = []
    seen: dict[Any, Any] = {}
    with name_scope(name, "assert_shapes"):
        for x, labels in shapes.items() if isinstance(shapes, dict) else shapes:
            x = convert_to_tensor(x)
            for label, size in [] if labels is None else _sizes_to_check(x, labels, checks, message):
                wanted = int(label) if str(label).isdigit() else seen.setdefault(label, size)
                complaint = f"{message or ''} Dimension {label!r} of {x.name} must have size".lstrip()
                if isinstance(wanted, int) and isinstance(size, int):
                    if wanted != size:
                        raise ValueError(f"{complaint} {wanted}, but has size {size}")
                elif wanted is not size:
                    details = data or [complaint, wanted, "but has size", size]
                    checks.append(ops.Assert(ops.equal(wanted, size), details, summarize=summarize))
        return ops.group(*checks)


def assert_scalar(tensor: Any, name: str | None = None, message: Any = None) -> Tensor:
    """Return `tensor`, which must be known to be a scalar."""
    with name_scope(name, "assert_scalar", [tensor]) as scope:
        tensor = convert_to_tensor(tensor, name=scope)
    if tensor.static_shape != ():
        raise ValueError(f"{message or ''} {tensor.name} must be a scalar, not of shape {tensor.shape}".lstrip())
    return tensor


def assert_type(tensor: Any, tf_type: Any, message: Any = None, name: str | None = None) -> Operation:
    """Raise TypeError unless `tensor` has this type."""
    with name_scope(name, "assert_type", [tensor]):
        tensor = convert_to_tensor(tensor, name="tensor")
        if tensor.dtype != tf_type:
            raise TypeError(f"{message or ''} {tensor.name} must be of type {tf_type!r}".lstrip())
        return ops.no_op("statically_determined_correct_type")


def assert_integer(x: Any, message: Any = None, name: str | None = None) -> Operation:
    """Raise TypeError unless `x` has an integer type."""
    with name_scope(name, "assert_integer", [x]):
        x = convert_to_tensor(x, name="x")
        if not x.dtype.is_integer:
            raise TypeError(f"{message or ''} {x.name} must hold integers, not {x.dtype.name}".lstrip())
        return ops.no_op("statically_determined_was_integer")


def assert_same_float_dtype(tensors: Any = None, dtype: Any = None) -> dtypes.DType:
    """Return the one floating-point type of `tensors` and `dtype`, or float32 if none is given."""
    found = {x.dtype.base_dtype for x in tensors or () if x is not None}
    found |= set() if dtype is None else {dtypes.as_dtype(dtype).base_dtype}
    if len(found) > 1 or not all(each.is_floating for each in found):
        raise ValueError(f"Expected one floating-point type, but got {sorted(each.name for each in found)}.")
    return found.pop() if found else dtypes.float32


def assert_proper_iterable(values: Any) -> None:
    """Raise TypeError unless `values` is a collection, rather than one tensor, array or string."""
    if isinstance(values, Tensor | Composite | np.ndarray | str | bytes) or not hasattr(values, "__iter__"):
        raise TypeError(f"Expected a collection such as a list, but got {type(values).__name__}.")


def is_numeric_tensor(tensor: Any) -> bool:
    """Tell whether `tensor` is a Tensor of numbers."""
    dtype = tensor.dtype if isinstance(tensor, Tensor) else dtypes.string
    return dtype.is_floating or dtype.is_integer or dtype.is_quantized or dtype.is_complex
