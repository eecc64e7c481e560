"""Argument handling of `tf.metrics`."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.nodes import Tensor
from tf1compat.losses.weighting import aligned, aligned_weights


def _remove_squeezable_dimensions(predictions: Any, labels: Any, weights: Any) -> tuple[Any, Any, Any]:
    """Return a metric's arguments with equal ranks, as far as last axes of size 1 allow."""
    predictions = ops.convert_to_tensor(predictions)
    if labels is None:
        return predictions, None, aligned_weights(weights, predictions)
    labels, predictions, weights = aligned(labels, predictions, weights)
    return predictions, labels, weights


def _safe_scalar_div(numerator: Tensor, denominator: Tensor, name: str) -> Tensor:
    """Divide, giving 0 where `denominator` is 0."""
    return ops.div_no_nan(numerator, denominator, name=name)
