"""The cross-entropy of a batch of sequences."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor


def sequence_loss(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    sum_over_timesteps: bool = False,
    sum_over_batch: bool = False,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> Tensor:
    """Return the weighted cross-entropy. An average divides by the weights, and a sum by how many are not zero."""
    if [len(x.shape) for x in (logits, targets, weights)] != [3, 2, 2]:
        raise ValueError("logits must have the shape [batch, steps, classes], and targets and weights [batch, steps].")
    averaged, summed = (average_across_batch, average_across_timesteps), (sum_over_batch, sum_over_timesteps)
    if any(averaged) and any(summed):
        raise ValueError("The average_across options cannot be combined with the sum_over ones: set them to False.")
    loss = softmax_loss_function or nn.sparse_softmax_cross_entropy_with_logits
    axes: Any = [axis for axis in (0, 1) if averaged[axis] or summed[axis]]
    with name_scope(name, "sequence_loss", [logits, targets, weights]):
        flat = ops.reshape(logits, [-1, ops.shape(logits)[2]])
        losses = loss(labels=ops.reshape(targets, [-1]), logits=flat) * ops.reshape(weights, [-1])
        if len(axes) == 2:
            axes = None
        else:
            losses = ops.reshape(losses, ops.shape(logits)[:2])
        if axes == []:
            return losses
        total = ops.reduce_sum(losses, axes)
        if any(averaged):
            return ops.div_no_nan(total, ops.reduce_sum(weights, axes))
        return ops.div_no_nan(total, ops.cast(ops.count_nonzero(weights, axes), total.dtype))
