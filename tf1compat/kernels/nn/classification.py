"""Softmax, its cross-entropies and top-k accuracy."""

from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_sizes
from tf1compat.kernels.backend import Array, Namespace, check_condition, lax
from tf1compat.kernels.shape_rules import broadcast_shape, with_rank, with_rank_at_least

_LEAST_STORED = 4096  # elements


def _exponentials(xp: Namespace, logits: Array, reused: bool = False) -> tuple[Array, Array, Array]:
    """Return each row's largest logit, the exponentials of the logits less that, and the rows' sums of those."""
    if logits.dtype.itemsize < 4:
        logits = logits.astype(np.float32)
    largest = xp.max(logits, axis=-1, keepdims=True, initial=-np.inf)
    exponentials = xp.exp(logits - largest)
    if reused and xp is not np and logits.size >= _LEAST_STORED:
        # Otherwise XLA computes them again for each use.
        exponentials = lax.optimization_barrier(exponentials)
    return largest, exponentials, exponentials.sum(-1, keepdims=True)


def _logits_shape(node: Node) -> Shape:
    return with_rank_at_least(node.shapes[0], 1)


def _softmax_pullback(xp: Namespace, g: Array, *_: Array, y: Array) -> Array:
    return (g - (g * y).sum(-1, keepdims=True)) * y


@kernel("Softmax", infer_shape=_logits_shape, pullback=(_softmax_pullback,))
def softmax(xp: Namespace, logits: Array) -> Array:
    _, exponentials, total = _exponentials(xp, logits)
    return exponentials * (1 / total)


@kernel(
    "LogSoftmax",
    infer_shape=_logits_shape,
    pullback=(lambda xp, g, _x, *, y: g - g.sum(-1, keepdims=True) * xp.exp(y),),
)
def log_softmax(xp: Namespace, logits: Array) -> Array:
    largest, _, total = _exponentials(xp, logits)
    return logits - largest - xp.log(total)


def _to_logits(xp: Namespace, g: list[Any], logits: Array, _labels: Array, *, y: list[Array]) -> Array:
    """The second output is the loss's gradient, so its own cotangent comes with second derivatives."""
    slope = xp.zeros_like(y[1]) if g[0] is None else g[0][:, None] * y[1]
    return slope if g[1] is None else slope + _softmax_pullback(xp, g[1], y=softmax(xp, logits))


def _to_labels(xp: Namespace, g: list[Any], logits: Array, labels: Array) -> Array:
    if g[0] is None:
        return xp.zeros_like(labels)
    return -g[0][:, None] * log_softmax(xp, xp.broadcast_to(logits, np.broadcast_shapes(logits.shape, labels.shape)))


def _dense_shapes(node: Node) -> list[Shape]:
    shape = with_rank(broadcast_shape(node), 2)
    return [shape[:1], shape]


@kernel(
    "SoftmaxCrossEntropyWithLogits",
    infer_shape=_dense_shapes,
    pullback=(_to_logits, _to_labels),
    accepts_missing_gradients=True,
)
def cross_entropy(xp: Namespace, logits: Array, labels: Array) -> tuple[Array, Array]:
    if logits.shape != labels.shape:
        logits, labels = xp.broadcast_arrays(logits, labels)
    largest, exponentials, total = _exponentials(xp, logits, reused=True)
    return (labels * (xp.log(total) - (logits - largest))).sum(-1), exponentials * (1 / total) - labels


def _sparse_shapes(node: Node) -> list[Shape]:
    (rows, classes), (labels,) = with_rank(node.shapes[0], 2), with_rank(node.shapes[1], 1)
    rows = merge_sizes(rows, labels)
    return [(rows,), (rows, classes)]


def _pick(xp: Namespace, rows: Array, columns: Array) -> Array:
    """Return one entry of each row, or any of its entries where the column is out of range."""
    if xp is np:
        return rows[np.arange(len(rows)), columns.clip(0, rows.shape[1] - 1)]
    return xp.take_along_axis(rows, columns[:, None], 1, mode="clip")[:, 0]


@kernel(
    "SparseSoftmaxCrossEntropyWithLogits",
    infer_shape=_sparse_shapes,
    pullback=(_to_logits, None),
    accepts_missing_gradients=True,
)
def sparse_cross_entropy(xp: Namespace, logits: Array, labels: Array) -> tuple[Array, Array]:
    classes = logits.shape[1]
    if not classes:
        raise ValueError(f"The logits need at least one class, but have shape {logits.shape}")

    def complaint(given: Array) -> str:
        wrong = given[(given < 0) | (given >= classes)][0]
        return f"A label is {wrong}, but the logits have {classes} classes, so labels lie in [0, {classes})."

    check_condition((labels >= 0) & (labels < classes), complaint, labels)
    largest, exponentials, total = _exponentials(xp, logits, reused=True)
    chosen = labels[:, None] == xp.arange(classes, dtype=labels.dtype)
    return xp.log(total[:, 0]) - (_pick(xp, logits, labels) - largest[:, 0]), exponentials * (1 / total) - chosen


@kernel("InTopK InTopKV2", infer_shape=lambda node: _sparse_shapes(node)[0], pullback=NO_GRADIENT)
def in_top_k(xp: Namespace, predictions: Array, targets: Array, given_k: Array = None, *, k: int = 0) -> Array:
    if not predictions.size:
        return np.zeros(targets.shape, bool)
    ahead = (predictions > _pick(xp, predictions, targets)[:, None]).sum(-1)
    # TF answers False for a target out of range, and for a row with any value that is not finite.
    answerable = (targets >= 0) & (targets < predictions.shape[1]) & xp.isfinite(predictions).all(-1)
    return answerable & (ahead < (k if given_k is None else given_k))
