"""Lining up the shapes of labels, predictions and weights, for losses and metrics alike."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Operation, Tensor

_MISMATCH = "weights can not be broadcast to values."
# TF's check of dynamic shapes takes this many nodes and a set op, which would cut the executable.
_NODES_IN_TF_CHECK = 59


def _described(value: Any, name: str) -> tuple[Tensor, Tensor, Tensor]:
    with name_scope(name) as scope:
        tensor = ops.convert_to_tensor(value, name=scope)
        return tensor, ops.shape(tensor, name="shape"), ops.rank(tensor, name="rank")


def assert_broadcastable(weights: Any, values: Any) -> Operation:
    """Check that `weights` is a scalar, or has the rank of `values` with each size equal or 1."""
    with name_scope(None, "assert_broadcastable", (weights, values)) as scope:
        weights, weights_shape, weights_rank = _described(weights, "weights")
        values, values_shape, values_rank = _described(values, "values")
        given, full = weights.shape, values.shape
        problem = ValueError(f"{_MISMATCH} The weights have shape {given} and the values {full}.")
        if given.ndims is not None and full.ndims is not None:
            if given.ndims == 0:
                return ops.no_op("static_scalar_check_success")
            if given.ndims != full.ndims:
                raise problem
            if given.is_fully_defined() and full.is_fully_defined():
                if any(size not in (1, whole) for size, whole in zip(given.as_list(), full.as_list())):
                    raise problem
                return ops.no_op("static_dims_check_success")
        graph = values.graph
        last_id = graph.version + _NODES_IN_TF_CHECK
        # Each shape is followed by the other, so that the lengths agree whatever the ranks.
        left, right = ops.concat([weights_shape, values_shape], 0), ops.concat([values_shape, weights_shape], 0)
        fits = ops.reduce_all((ops.equal(left, right) | ops.equal(left, 1))[:weights_rank])
        valid = ops.equal(weights_rank, 0) | (ops.equal(weights_rank, values_rank) & fits)
        check = ops.Assert(valid, [_MISMATCH, "Their shapes are", weights_shape, values_shape], name=scope)
        graph._last_id = max(graph.version, last_id)  # Later nodes get the seeds that they get in TF.
        return check


def broadcast_weights(weights: Any, values: Any) -> Tensor:
    """Return a weight for each element of `values`."""
    with name_scope(None, "broadcast_weights", (weights, values)) as scope:
        values = ops.convert_to_tensor(values, name="values")
        weights = ops.convert_to_tensor(weights, values.dtype.base_dtype, name="weights")
        if weights.shape.is_fully_defined() and weights.shape == values.shape:
            return weights
        with control_dependencies([assert_broadcastable(weights, values)]):
            return ops.multiply(weights, ops.ones_like(values), name=scope)


def rank_excess(x: Tensor, y: Tensor) -> Any:
    """Return how many more axes `x` has than `y`: an integer if that is known, else a tensor."""
    if x.shape.ndims is None or y.shape.ndims is None:
        return ops.rank(x) - ops.rank(y)
    return x.shape.ndims - y.shape.ndims


def squeezed_if(x: Tensor, excess: Any, wanted: int) -> Tensor:
    """Drop the last axis of `x` if `excess` equals `wanted`."""
    if isinstance(excess, int):
        return ops.squeeze(x, [-1]) if excess == wanted else x
    if x.shape.ndims is not None and (x.shape.ndims == 0 or not x.shape[-1].is_compatible_with(1)):
        return x
    return ops.cond(ops.equal(wanted, excess), lambda: ops.squeeze(x, [-1]), lambda: x)


def remove_squeezable_dimensions(
    labels: Any, predictions: Any, expected_rank_diff: int = 0, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Drop the last axis of whichever of the two has one axis too many."""
    with name_scope(name, "remove_squeezable_dimensions", [labels, predictions]):
        predictions, labels = ops.convert_to_tensor(predictions), ops.convert_to_tensor(labels)
        excess = rank_excess(predictions, labels)
        predictions = squeezed_if(predictions, excess, expected_rank_diff + 1)
        return squeezed_if(labels, excess, expected_rank_diff - 1), predictions


def aligned_weights(weights: Any, values: Tensor) -> Any:
    """Add or drop a last axis of size 1, where that gives `weights` the rank of `values`."""
    if weights is None:
        return None
    weights = ops.convert_to_tensor(weights)
    if weights.shape.ndims == 0:
        return weights
    excess = rank_excess(weights, values)
    fitted = squeezed_if(weights, excess, 1)
    if isinstance(excess, int):
        return ops.expand_dims(weights, [-1]) if excess == -1 else fitted
    short = ops.equal(excess, -1) & (ops.rank(weights) > 0)
    return ops.cond(short, lambda: ops.expand_dims(weights, [-1]), lambda: fitted)


def aligned(labels: Any, predictions: Any, weights: Any) -> tuple[Tensor, Tensor, Any]:
    """Return the three with equal ranks, as far as last axes of size 1 allow."""
    labels, predictions = remove_squeezable_dimensions(labels, ops.convert_to_tensor(predictions))
    predictions.shape.assert_is_compatible_with(labels.shape)
    return labels, predictions, aligned_weights(weights, predictions)
