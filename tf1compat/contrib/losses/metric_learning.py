"""Losses that pull the embeddings of one class together, and push the others away."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor


def pairwise_distance(feature: Any, squared: bool = False) -> Tensor:
    """Return the distance between each two rows."""
    norms = ops.reduce_sum(ops.square(feature), [1], keepdims=True)
    squares = ops.maximum(norms + ops.transpose(norms) - 2.0 * ops.matmul(feature, feature, transpose_b=True), 0.0)
    apart = ops.cast(squares > 0, dtypes.float32)
    # The root has no slope at zero, so it is taken of a tiny number there and then masked.
    distances = squares if squared else ops.sqrt(squares + (1 - apart) * 1e-16)
    return distances * apart * (1 - ops.eye(ops.shape(feature)[0]))


def _same_class(labels: Any) -> Tensor:
    return ops.equal(ops.reshape(labels, [-1, 1]), ops.reshape(labels, [1, -1]))


def contrastive_loss(labels: Any, embeddings_anchor: Any, embeddings_positive: Any, margin: float = 1.0) -> Tensor:
    """Return the loss of Hadsell et al. (2006), for pairs labelled 1 if they match and 0 if not."""
    distances = ops.sqrt(ops.reduce_sum(ops.squared_difference(embeddings_anchor, embeddings_positive), 1))
    match = ops.cast(labels, dtypes.float32)
    return ops.reduce_mean(
        match * ops.square(distances) + (1.0 - match) * ops.square(ops.maximum(margin - distances, 0.0)),
        name="contrastive_loss",
    )


def triplet_semihard_loss(labels: Any, embeddings: Any, margin: float = 1.0) -> Tensor:
    """Return FaceNet's loss: each positive pair meets the nearest negative that lies beyond it."""
    distances, same = pairwise_distance(embeddings, squared=True), _same_class(labels)
    # Axes: anchor, positive, negative.
    beyond = ~same[:, None, :] & (distances[:, None, :] > distances[:, :, None])
    top, bottom = (reduce(distances, 1, keepdims=True) for reduce in (ops.reduce_max, ops.reduce_min))
    nearest = ops.reduce_min((distances - top)[:, None, :] * ops.cast(beyond, dtypes.float32), 2) + top
    farthest = ops.reduce_max((distances - bottom) * ops.cast(~same, dtypes.float32), 1, keepdims=True) + bottom
    negatives = ops.where_v2(ops.reduce_any(beyond, 2), nearest, farthest)
    positives = ops.cast(same, dtypes.float32) - ops.eye(ops.shape(same)[0])
    losses = ops.maximum((margin + distances - negatives) * positives, 0.0)
    return ops.truediv(ops.reduce_sum(losses), ops.reduce_sum(positives), name="triplet_semihard_loss")


def npairs_loss(
    labels: Any, embeddings_anchor: Any, embeddings_positive: Any, reg_lambda: float = 0.002, print_losses: bool = False
) -> Tensor:
    """Return Sohn's (2016) loss: a softmax over each anchor's similarity to all the positives."""
    lengths = sum(ops.reduce_mean(ops.reduce_sum(ops.square(e), 1)) for e in (embeddings_anchor, embeddings_positive))
    targets = ops.cast(_same_class(labels), dtypes.float32)
    logits = ops.matmul(embeddings_anchor, embeddings_positive, transpose_b=True)
    entropy = ops.reduce_mean(
        nn.softmax_cross_entropy_with_logits(logits=logits, labels=targets / ops.reduce_sum(targets, 1, keepdims=True))
    )
    penalty = 0.25 * reg_lambda * lengths
    return penalty + (ops.Print(entropy, ["cross entropy:", entropy, "l2loss:", penalty]) if print_losses else entropy)
