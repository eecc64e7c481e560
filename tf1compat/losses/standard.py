"""The losses of `tf.losses`."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, control_dependencies, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.losses.reduction import Reduction, add_loss, compute_weighted_loss, count_weighted
from tf1compat.losses.weighting import assert_broadcastable, rank_excess, remove_squeezable_dimensions, squeezed_if


def _paired(labels: Any, predictions: Any, dtype: Any = dtypes.float32) -> tuple[Tensor, Tensor]:
    """Return both in one dtype (None: that of the predictions), having checked their shapes."""
    if labels is None or predictions is None:
        raise ValueError("A loss needs both labels and predictions, but one of them is None.")
    predictions = ops.cast(predictions, dtype) if dtype else ops.convert_to_tensor(predictions)
    labels = ops.cast(labels, predictions.dtype.base_dtype)
    predictions.shape.assert_is_compatible_with(labels.shape)
    return labels, predictions


def absolute_difference(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: Any = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Return the weighted loss `abs(predictions - labels)`."""
    with name_scope(scope, "absolute_difference", (predictions, labels, weights)) as scope:
        labels, predictions = _paired(labels, predictions)
        losses = ops.abs(ops.subtract(predictions, labels))
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def mean_squared_error(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: Any = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Return the weighted loss `(predictions - labels) ** 2`."""
    with name_scope(scope, "mean_squared_error", (predictions, labels, weights)) as scope:
        labels, predictions = _paired(labels, predictions)
        losses = ops.squared_difference(predictions, labels)
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def cosine_distance(
    labels: Any,
    predictions: Any,
    axis: Any = None,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: Any = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
    dim: Any = None,
) -> Tensor:
    """Return the weighted loss of one minus the dot product of unit vectors along `axis`."""
    if (axis is None) == (dim is None):
        raise ValueError("cosine_distance needs exactly one of `axis` and its old name `dim`.")
    with name_scope(scope, "cosine_distance_loss", (predictions, labels, weights)) as scope:
        labels, predictions = _paired(labels, predictions)
        losses = 1 - ops.reduce_sum(ops.multiply(predictions, labels), (dim if axis is None else axis,), True)
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def hinge_loss(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: Any = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Return the weighted hinge loss, for labels of 0 and 1."""
    with name_scope(scope, "hinge_loss", (logits, labels, weights)) as scope:
        labels, logits = _paired(labels, logits)
        ones = ops.ones_like(labels)
        losses = nn.relu(ops.subtract(ones, ops.multiply(ops.subtract(2 * labels, ones), logits)))
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def huber_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    delta: Any = 1.0,
    scope: str | None = None,
    loss_collection: Any = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Return a weighted loss that is quadratic in errors up to `delta`, and linear beyond."""
    with name_scope(scope, "huber_loss", (predictions, labels, weights)) as scope:
        labels, predictions = _paired(labels, predictions)
        error = ops.abs(ops.subtract(predictions, labels))
        near = ops.minimum(error, delta)
        far = ops.subtract(error, near)
        losses = ops.add(ops.multiply(ops.constant(0.5), ops.multiply(near, near)), ops.multiply(delta, far))
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def log_loss(
    labels: Any,
    predictions: Any,
    weights: Any = 1.0,
    epsilon: float = 1e-07,
    scope: str | None = None,
    loss_collection: Any = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Return the weighted cross-entropy of probabilities."""
    with name_scope(scope, "log_loss", (predictions, labels, weights)) as scope:
        y, p = _paired(labels, predictions)
        losses = -ops.multiply(y, ops.log(p + epsilon)) - ops.multiply(1 - y, ops.log(1 - p + epsilon))
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def sigmoid_cross_entropy(
    multi_class_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: Any = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Return the weighted cross-entropy of independent binary labels."""
    with name_scope(scope, "sigmoid_cross_entropy_loss", (logits, multi_class_labels, weights)) as scope:
        labels, logits = _paired(multi_class_labels, logits, None)
        if label_smoothing > 0:
            labels = labels * (1 - label_smoothing) + 0.5 * label_smoothing
        losses = nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits, name="xentropy")
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def softmax_cross_entropy(
    onehot_labels: Any,
    logits: Any,
    weights: Any = 1.0,
    label_smoothing: float = 0,
    scope: str | None = None,
    loss_collection: Any = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Return the weighted cross-entropy of one-hot labels."""
    with name_scope(scope, "softmax_cross_entropy_loss", (logits, onehot_labels, weights)) as scope:
        labels, logits = _paired(onehot_labels, logits, None)
        if label_smoothing > 0:
            share = label_smoothing / ops.cast(ops.shape(labels)[-1], logits.dtype)
            labels = labels * (1.0 - label_smoothing) + share
        labels = ops.stop_gradient(labels, name="labels_stop_gradient")
        losses = nn.softmax_cross_entropy_with_logits_v2(labels=labels, logits=logits, name="xentropy")
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def sparse_softmax_cross_entropy(
    labels: Any,
    logits: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: Any = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Return the weighted cross-entropy of class numbers."""
    with name_scope(scope, "sparse_softmax_cross_entropy_loss", (logits, labels, weights)) as scope:
        labels, logits = remove_squeezable_dimensions(labels, logits, expected_rank_diff=1)
        weights = ops.convert_to_tensor(weights)
        weights = squeezed_if(weights, rank_excess(weights, labels), 1)
        losses = nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits, name="xentropy")
        return compute_weighted_loss(losses, weights, scope, loss_collection, reduction)


def mean_pairwise_squared_error(
    labels: Any, predictions: Any, weights: Any = 1.0, scope: str | None = None, loss_collection: Any = GraphKeys.LOSSES
) -> Tensor:
    """Return the squared error of the differences between pairs of elements, summed over examples."""
    with name_scope(scope, "mean_pairwise_squared_error", (predictions, labels, weights)):
        weights = ops.cast(weights, dtypes.float32)
        labels, predictions = _paired(labels, predictions)
        with control_dependencies([assert_broadcastable(weights, labels)]):
            errors = ops.subtract(predictions, labels)
            axes = ops.range(1, ops.rank(errors))
            squares = ops.reduce_sum(ops.square(errors), axes, keepdims=True)
            count = count_weighted(errors, weights, per_example=True)
            spread = 2.0 * ops.div_no_nan(squares, ops.maximum(count - 1, 0), name="value")
            sums = ops.reduce_sum(errors, axes, keepdims=True)
            drift = 2.0 * ops.div_no_nan(ops.square(sums), ops.maximum(count * (count - 1), 0), name="value")
            total = ops.reduce_sum(ops.multiply(spread - drift, weights))
            loss = ops.where(ops.reduce_sum(count) > 0, total, ops.zeros_like(total), name="value")
    add_loss(loss, loss_collection)
    return loss
