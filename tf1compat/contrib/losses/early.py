"""The older forms of `tf.losses`: predictions come first, and weights line up with the leading axes."""

from typing import Any

from tf1compat import losses as current
from tf1compat import nn, ops
from tf1compat.contrib.framework.argument_scopes import add_arg_scope
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, name_scope
from tf1compat.graph.nodes import Tensor

_UNREDUCED: dict[str, Any] = {"loss_collection": None, "reduction": current.Reduction.NONE}


@add_arg_scope
def add_loss(loss: Any, loss_collection: Any = GraphKeys.LOSSES) -> None:
    """Add a loss to a collection."""
    current.add_loss(loss, loss_collection)


def get_total_loss(add_regularization_losses: bool = True, name: str = "total_loss") -> Tensor:
    """Return the sum of the collected losses."""
    return current.get_total_loss(add_regularization_losses, name)


def _leading(weights: Any, values: Tensor) -> Tensor:
    """Return `weights` with trailing axes added up to the rank of `values`."""
    weights = ops.cast(weights, dtypes.float32)
    if values.shape.ndims is None or weights.shape.ndims is None:
        raise ValueError("The ranks of the losses and of the weights must be known.")
    if weights.shape.ndims > max(values.shape.ndims, 1) and weights.shape[-1].is_compatible_with(1):
        weights = ops.squeeze(weights, [-1])
    for _ in range(values.shape.ndims - weights.shape.ndims if weights.shape.ndims else 0):
        weights = ops.expand_dims(weights, -1)
    return weights


def compute_weighted_loss(losses: Any, weights: Any = 1.0, scope: str | None = None) -> Tensor:
    """Return the mean of the weighted losses whose weight is not zero, and collect it."""
    with name_scope(scope, "weighted_loss", [losses, weights]) as scope:
        losses = ops.convert_to_tensor(losses)
        loss = current.compute_weighted_loss(losses, _leading(weights, losses), scope, None)
    add_loss(loss)
    return loss


def absolute_difference(predictions: Any, labels: Any = None, weights: Any = 1.0, scope: str | None = None) -> Tensor:
    """Return the weighted loss `abs(predictions - labels)`."""
    with name_scope(scope, "absolute_difference") as scope:
        losses = current.absolute_difference(labels, predictions, **_UNREDUCED)
        return compute_weighted_loss(losses, weights, scope)


def mean_squared_error(predictions: Any, labels: Any = None, weights: Any = 1.0, scope: str | None = None) -> Tensor:
    """Return the weighted loss `(predictions - labels) ** 2`."""
    with name_scope(scope, "mean_squared_error") as scope:
        losses = current.mean_squared_error(labels, predictions, **_UNREDUCED)
        return compute_weighted_loss(losses, weights, scope)


def log_loss(
    predictions: Any, labels: Any = None, weights: Any = 1.0, epsilon: float = 1e-07, scope: str | None = None
) -> Tensor:
    """Return the weighted cross-entropy of probabilities."""
    with name_scope(scope, "log_loss") as scope:
        losses = current.log_loss(labels, predictions, epsilon=epsilon, **_UNREDUCED)
        return compute_weighted_loss(losses, weights, scope)


def cosine_distance(
    predictions: Any,
    labels: Any = None,
    axis: Any = None,
    weights: Any = 1.0,
    scope: str | None = None,
    dim: Any = None,
) -> Tensor:
    """Return the weighted loss of one minus the dot product of unit vectors along `axis`."""
    with name_scope(scope, "cosine_distance_loss") as scope:
        losses = current.cosine_distance(labels, predictions, axis, dim=dim, **_UNREDUCED)
        return compute_weighted_loss(ops.squeeze(losses, dim if axis is None else axis), weights, scope)


def hinge_loss(logits: Any, labels: Any = None, scope: str | None = None) -> Tensor:
    """Return each element's hinge loss, for labels of 0 and 1."""
    return current.hinge_loss(labels, logits, scope=scope, **_UNREDUCED)


def sigmoid_cross_entropy(
    logits: Any, multi_class_labels: Any, weights: Any = 1.0, label_smoothing: float = 0, scope: str | None = None
) -> Tensor:
    """Return the weighted cross-entropy of independent binary labels."""
    with name_scope(scope, "sigmoid_cross_entropy_loss") as scope:
        losses = current.sigmoid_cross_entropy(multi_class_labels, logits, 1.0, label_smoothing, **_UNREDUCED)
        return compute_weighted_loss(losses, weights, scope)


def softmax_cross_entropy(
    logits: Any, onehot_labels: Any, weights: Any = 1.0, label_smoothing: float = 0, scope: str | None = None
) -> Tensor:
    """Return the weighted cross-entropy of one-hot labels."""
    with name_scope(scope, "softmax_cross_entropy_loss") as scope:
        losses = current.softmax_cross_entropy(onehot_labels, logits, 1.0, label_smoothing, **_UNREDUCED)
        return compute_weighted_loss(losses, weights, scope)


def sparse_softmax_cross_entropy(logits: Any, labels: Any, weights: Any = 1.0, scope: str | None = None) -> Tensor:
    """Return the weighted cross-entropy of class numbers."""
    with name_scope(scope, "sparse_softmax_cross_entropy_loss") as scope:
        labels = ops.reshape(labels, [ops.shape(labels)[0]])
        losses = nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits, name="xentropy")
        return compute_weighted_loss(losses, weights, scope)


def mean_pairwise_squared_error(
    predictions: Any, labels: Any = None, weights: Any = 1.0, scope: str | None = None
) -> Tensor:
    """Return the squared error of the differences between pairs of elements, each paired with itself too."""
    with name_scope(scope, "mean_pairwise_squared_error", [predictions, labels, weights]):
        errors = ops.cast(predictions, dtypes.float32) - ops.cast(labels, dtypes.float32)
        axes, weights = list(range(1, errors.shape.ndims)), ops.cast(weights, dtypes.float32)
        count = ops.reduce_sum(ops.ones_like(errors) * ops.abs(ops.sign(_leading(weights, errors))), axes)
        square, mean = (ops.div_no_nan(ops.reduce_sum(x, axes), count) for x in (ops.square(errors), errors))
        losses = 2.0 * (square - ops.square(mean))
        loss = ops.reduce_sum(losses * ops.reduce_sum(weights, list(range(1, weights.shape.ndims))), name="value")
    add_loss(loss)
    return loss
