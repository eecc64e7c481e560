"""Softmax, cross-entropies and other losses on logits."""

import math
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, errors
from tf1compat.graph.defaults import get_default_graph, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import compatible, is_known
from tf1compat.nn.feedforward.activations import relu
from tf1compat.nn.feedforward.arguments import either
from tf1compat.ops.raw_ops import raw

_HALVES = (dtypes.float16, dtypes.bfloat16)


def _along_axis(function: Callable[..., Tensor], logits: Any, axis: Any, name: str | None) -> Tensor:
    """Apply a function of the last axis along another, by swapping the two."""
    logits = ops.convert_to_tensor(logits)
    known_rank = logits.shape.rank
    if axis is None or (not ops.is_tensor(axis) and axis in (-1, (known_rank or 0) - 1)):
        return function(logits, name=name)
    value = ops.get_static_value(axis)
    if value is not None and known_rank is not None and not -known_rank <= value < known_rank:
        raise errors.InvalidArgumentError(
            None, None, f"The axis must be in [{-known_rank}, {known_rank}), but is {value}."
        )
    rank = ops.rank(logits)
    if ops.is_tensor(axis):
        axis = ops.where(ops.less(axis, 0), axis + rank, axis)
    elif axis < 0:
        axis = axis + rank
    rank = ops.rank(logits)
    axis = axis % (rank if known_rank is None else known_rank)

    def swapped(x: Tensor, name: str | None = None) -> Tensor:
        last = ops.subtract(rank, 1)
        order = [ops.range(axis), [last], ops.range(axis + 1, last), [axis]]
        return ops.transpose(x, ops.concat(order, 0), name=name)

    result = swapped(function(swapped(logits)), name)
    result.set_shape(logits.shape)
    return result


def softmax(logits: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """Return exp(logits) divided by its sum along `axis`."""
    return _along_axis(raw.Softmax, logits, either(axis=axis, dim=dim), name)


def log_softmax(logits: Any, axis: Any = None, name: str | None = None, dim: Any = None) -> Tensor:
    """Return the logarithm of the softmax, computed without overflow."""
    return _along_axis(raw.LogSoftmax, logits, either(axis=axis, dim=dim), name)


def _require_keywords(function: str, sentinel: Any, labels: Any, logits: Any) -> None:
    if sentinel is not None:
        raise ValueError(
            f"Call `{function}` with named arguments (labels=..., logits=...): their order changed in TF 1.0."
        )
    if labels is None or logits is None:
        raise ValueError(f"`{function}` needs both labels and logits.")


def _as_rows(x: Tensor) -> Tensor:
    rank = ops.rank(x)
    classes = ops.slice(ops.shape(x), [ops.subtract(rank, 1)], [1])
    rows = ops.reshape(x, ops.concat([[-1], classes], 0))
    if x.static_shape is not None and is_known(x.static_shape[:-1]):
        rows.set_shape([math.prod(x.shape.as_list()[:-1]), x.static_shape[-1]])
    return rows


def _moved_last(x: Tensor, axis: int, rank: Tensor) -> Tensor:
    return ops.transpose(x, ops.concat([ops.range(axis), ops.range(axis + 1, rank), [axis]], 0))


def softmax_cross_entropy_with_logits_v2(
    labels: Any, logits: Any, axis: int | None = None, name: str | None = None, dim: int | None = None
) -> Tensor:
    """Return the cross-entropy of softmax(logits) against distributions, which also get a gradient."""
    axis = either(axis=axis, dim=dim)
    axis = -1 if axis is None else axis
    with name_scope(name, "softmax_cross_entropy_with_logits", [logits, labels]) as scope:
        logits, labels = (
            ops.convert_to_tensor(logits, name="logits"),
            ops.convert_to_tensor(labels, name="labels"),
        )
        half = logits.dtype.base_dtype in _HALVES
        wide = ops.cast(logits, dtypes.float32) if half else logits
        labels = ops.cast(labels, wide.dtype)
        rank = ops.rank(wide)
        if axis != -1:
            axis = axis % len(logits.static_shape) if logits.static_shape and axis < 0 else axis
            wide, labels = _moved_last(wide, axis, rank), _moved_last(labels, axis, rank)
        shape = ops.shape(wide)
        loss = raw.SoftmaxCrossEntropyWithLogits(_as_rows(wide), _as_rows(labels), name=scope)[0]
        loss = ops.reshape(loss, ops.slice(shape, [0], [ops.subtract(rank, 1)]))
        if logits.static_shape is not None:
            sizes = list(logits.static_shape)
            del sizes[axis]
            loss.set_shape(sizes)
        return ops.cast(loss, logits.dtype) if half else loss


def softmax_cross_entropy_with_logits(
    _sentinel: Any = None,
    labels: Any = None,
    logits: Any = None,
    dim: int = -1,
    name: str | None = None,
    axis: int | None = None,
) -> Tensor:
    """Return the cross-entropy of softmax(logits) against distributions, which get no gradient."""
    axis = either(axis=axis, dim=None if dim == -1 else dim)
    _require_keywords("softmax_cross_entropy_with_logits", _sentinel, labels, logits)
    with name_scope(name, "softmax_cross_entropy_with_logits_sg", [logits, labels]) as scope:
        labels = ops.stop_gradient(labels, name="labels_stop_gradient")
    return softmax_cross_entropy_with_logits_v2(labels, logits, axis, scope)


def sparse_softmax_cross_entropy_with_logits(
    _sentinel: Any = None, labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    """Return the cross-entropy of softmax(logits) against class numbers."""
    _require_keywords("sparse_softmax_cross_entropy_with_logits", _sentinel, labels, logits)
    with name_scope(name, "SparseSoftmaxCrossEntropyWithLogits", [labels, logits]):
        labels, logits = ops.convert_to_tensor(labels), ops.convert_to_tensor(logits)
        half = logits.dtype.base_dtype is dtypes.float16
        wide = ops.cast(logits, dtypes.float32) if half else logits
        labels_shape = ops.shape(labels)
        leading = None if logits.static_shape is None else logits.static_shape[:-1]
        static = is_known(labels.static_shape) and is_known(leading)
        ranks_differ = (
            leading is not None and labels.static_shape is not None and len(leading) != len(labels.static_shape)
        )
        if logits.static_shape == () or ranks_differ or (static and leading != labels.static_shape):
            raise ValueError(
                f"The labels must have the logits' shape without its last axis, but have {labels.shape} "
                f"against {logits.shape}."
            )
        if logits.shape.rank == 2:
            loss = raw.SparseSoftmaxCrossEntropyWithLogits(wide, labels, name=name)[0]
        else:
            checks = [] if static else [ops.assert_equal(ops.shape(labels), ops.shape(logits)[:-1])]
            with get_default_graph().control_dependencies(checks):
                classes = ops.shape(logits)[ops.rank(logits) - 1]
                rows = ops.reshape(wide, [-1, classes])
                loss = raw.SparseSoftmaxCrossEntropyWithLogits(rows, ops.reshape(labels, [-1]), name=name)[0]
                loss = ops.reshape(loss, labels_shape)
                loss.set_shape(labels.shape)
        return ops.cast(loss, dtypes.float16) if half else loss


def _matched(predictions: Any, targets: Any, names: tuple[str, str]) -> tuple[Tensor, Tensor]:
    predictions, targets = (
        ops.convert_to_tensor(predictions, name=names[0]),
        ops.convert_to_tensor(targets, name=names[1]),
    )
    if not compatible(predictions.static_shape, targets.static_shape):
        raise ValueError(f"{names[0]} and {names[1]} must have the same shape ({predictions.shape} vs {targets.shape})")
    return predictions, targets


def sigmoid_cross_entropy_with_logits(
    _sentinel: Any = None, labels: Any = None, logits: Any = None, name: str | None = None
) -> Tensor:
    """Return the cross-entropy of sigmoid(logits) against probabilities, element by element."""
    _require_keywords("sigmoid_cross_entropy_with_logits", _sentinel, labels, logits)
    with name_scope(name, "logistic_loss", [logits, labels]) as scope:
        logits, labels = _matched(logits, labels, ("logits", "labels"))
        # Selections rather than max and abs, so that the slope at zero is right.
        zeros = ops.zeros_like(logits, dtype=logits.dtype)
        positive = logits >= zeros
        rectified, exponent = ops.where(positive, logits, zeros), ops.where(positive, -logits, logits)
        return ops.add(rectified - logits * labels, ops.log1p(ops.exp(exponent)), name=scope)


def weighted_cross_entropy_with_logits(
    labels: Any = None,
    logits: Any = None,
    pos_weight: Any = None,
    name: str | None = None,
    targets: Any = None,
) -> Tensor:
    """Return the sigmoid cross-entropy with the positive term multiplied by `pos_weight`."""
    labels = either(labels=labels, targets=targets)
    with name_scope(name, "logistic_loss", [logits, labels]) as scope:
        logits, labels = _matched(logits, labels, ("logits", "labels"))
        weight = 1 + (pos_weight - 1) * labels
        linear = (1 - labels) * logits
        return ops.add(linear, weight * (ops.log1p(ops.exp(-ops.abs(logits))) + relu(-logits)), name=scope)


def log_poisson_loss(targets: Any, log_input: Any, compute_full_loss: bool = False, name: str | None = None) -> Tensor:
    """Return the Poisson negative log-likelihood, in full with Stirling's estimate of log(targets!)."""
    with name_scope(name, "log_poisson_loss", [log_input, targets]):
        log_input, targets = _matched(log_input, targets, ("log_input", "targets"))
        loss = ops.exp(log_input) - log_input * targets
        if not compute_full_loss:
            return loss
        half, turn = ops.constant(0.5, targets.dtype), ops.constant(2 * math.pi, targets.dtype)
        stirling = targets * ops.log(targets) - targets + half * ops.log(turn * targets)
        zeros, ones = (
            ops.zeros_like(targets, dtype=targets.dtype),
            ops.ones_like(targets, dtype=targets.dtype),
        )
        return loss + ops.where(ops.logical_and(targets >= zeros, targets <= ones), zeros, stirling)


def l2_loss(t: Any, name: str | None = None) -> Tensor:
    """Return half the sum of the squares."""
    return raw.L2Loss(t, name=name)


def in_top_k(predictions: Any, targets: Any, k: Any, name: str | None = None) -> Tensor:
    """Tell for each row whether its target is among the `k` highest predictions, ties included."""
    with name_scope(name, "in_top_k"):
        return raw.InTopKV2(predictions, targets, k, name=name)


def compute_average_loss(per_example_loss: Any, sample_weight: Any = None, global_batch_size: Any = None) -> Tensor:
    """Return the weighted sum of the losses divided by the batch size."""
    loss = ops.convert_to_tensor(per_example_loss)
    if sample_weight is not None:
        weight = ops.cast(sample_weight, loss.dtype)
        extra = 0 if None in (weight.static_shape, loss.static_shape) else weight.shape.rank - loss.shape.rank
        if abs(extra) == 1:
            weight = (
                ops.squeeze(weight, [-1])
                if extra == 1
                else ops.expand_dims(weight, -1)
                if weight.static_shape
                else weight
            )
        loss = ops.multiply(loss, weight)
    # The factor is the number of replicas.
    count = ops.cast(ops.shape(loss)[0] * 1, loss.dtype) if global_batch_size is None else global_batch_size
    return ops.reduce_sum(loss) / count


def scale_regularization_loss(regularization_loss: Any) -> Tensor:
    """Return the sum of the losses divided by the number of replicas, which is one."""
    return ops.reduce_sum(regularization_loss) / 1
