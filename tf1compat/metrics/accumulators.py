"""The local variables in which metrics add up what they have seen."""

from collections.abc import Callable, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph.defaults import GraphKeys, add_to_collections
from tf1compat.graph.nodes import Tensor

Metric = tuple[Any, Any]  # the value so far, and the tensor that takes in a batch


def metric_variable(shape: Any, dtype: Any, validate_shape: bool = True, name: str | None = None) -> Any:
    """Return a local variable of zeros."""
    collections = [GraphKeys.LOCAL_VARIABLES, GraphKeys.METRIC_VARIABLES]
    return ops.Variable(lambda: ops.zeros(shape, dtype), False, collections, validate_shape, name=name)


def collected(value: Any, update: Any, metrics_collections: Any, updates_collections: Any) -> Metric:
    """Add a metric's two tensors to their collections, and return them."""
    add_to_collections(metrics_collections or (), value)
    add_to_collections(updates_collections or (), update)
    return value, update


def derived(
    formula: Callable[..., Tensor], parts: Sequence[Metric], metrics_collections: Any, updates_collections: Any
) -> Metric:
    """Return the metric that `formula(*values, name)` computes from others."""
    values, updates = zip(*parts)
    return collected(
        formula(*values, "value"), formula(*updates, "update_op"), metrics_collections, updates_collections
    )
