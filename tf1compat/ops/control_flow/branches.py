"""`tf.cond`."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import executing_eagerly, get_default_graph, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.control_flow.contexts import BranchContext, merge
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.core.routing import with_dependencies
from tf1compat.ops.raw_ops import raw


def join_branches(if_false: Tensor, if_true: Tensor, predicate: Tensor) -> Tensor:
    """Merge the two sides of a predicate. The node remembers it, for its gradient."""
    merged = merge([if_false, if_true])[0]
    merged.op.predicate = predicate
    return merged


def _build_branch(context: BranchContext, function: Callable[[], Any], label: str) -> tuple[Any, list[Tensor]]:
    with context.entered():
        result = function()
        if result is None:
            raise ValueError(f"{label} must have a return value.")
        return result, [
            with_dependencies([leaf], context.pivot)
            if isinstance(leaf, Operation)
            else context.bring(convert_to_tensor(leaf))
            for leaf in nest.flatten(result, expand_composites=True)
        ]


def _widen_indices(result: Any, *branches: list[Tensor]) -> None:
    """Replace the indices of each IndexedSlices of `result` by int64 ones if their dtype differs among `branches`."""
    start = 0
    for leaf in nest.flatten(result):
        if isinstance(leaf, IndexedSlices) and len({tensors[start + 1].dtype for tensors in branches}) > 1:
            for tensors in branches:
                with tensors[start + 1].op.context.entered():
                    tensors[start + 1] = ops.cast(tensors[start + 1], dtypes.int64)
        start += len(nest.flatten(leaf, expand_composites=True))


def _unpacked(result: Any) -> Any:
    return result[0] if isinstance(result, list | tuple) and len(result) == 1 else result


def cond(
    pred: Any,
    true_fn: Any = None,
    false_fn: Any = None,
    strict: bool = False,
    name: str | None = None,
    fn1: Any = None,
    fn2: Any = None,
) -> Any:
    """Return `true_fn()` where `pred` holds and `false_fn()` where not. Only the chosen one's nodes take effect."""
    if (fn1 and true_fn) or (fn2 and false_fn):
        raise TypeError("cond(): give true_fn and false_fn, or their old names fn1 and fn2, but not both.")
    true_fn, false_fn = (new if old is None else old for new, old in ((true_fn, fn1), (false_fn, fn2)))
    if not (callable(true_fn) and callable(false_fn)):
        raise TypeError("true_fn and false_fn must be callable.")
    if executing_eagerly():
        result = true_fn() if pred else false_fn()
        return result if strict else _unpacked(result)
    if isinstance(pred, bool):
        raise TypeError("pred must not be a Python bool")
    with name_scope(name, "cond", [pred]):
        with name_scope("Switch") as scope:
            data, pred = convert_to_tensor(pred, name="data"), convert_to_tensor(pred, name="pred")
            sides = raw.Switch(data, pred, name=scope)
        pivots = raw.Identity(sides[1], name="switch_t"), raw.Identity(sides[0], name="switch_f")
        pred = raw.Identity(pred, name="pred_id")
        graph = get_default_graph()
        true_result, true_tensors = _build_branch(BranchContext(graph, pred, pivots[0], True), true_fn, "true_fn")
        false_result, false_tensors = _build_branch(BranchContext(graph, pred, pivots[1], False), false_fn, "false_fn")
        if not strict:
            true_result, false_result = _unpacked(true_result), _unpacked(false_result)
        try:
            nest.assert_same_structure(true_result, false_result, expand_composites=True)
        except (TypeError, ValueError) as error:
            raise type(error)(f"Incompatible return values of true_fn and false_fn: {error}") from None
        if not true_tensors:
            raise ValueError("true_fn and false_fn must return at least one result.")
        _widen_indices(true_result, true_tensors, false_tensors)
        for a, b in zip(true_tensors, false_tensors):
            if a.dtype.base_dtype is not b.dtype.base_dtype:
                raise ValueError(
                    f"Outputs of true_fn and false_fn must have the same type: {a.dtype.name}, {b.dtype.name}"
                )
        merged = [join_branches(b, a, pred) for a, b in zip(true_tensors, false_tensors)]
        return nest.pack_sequence_as(true_result, merged, expand_composites=True)
