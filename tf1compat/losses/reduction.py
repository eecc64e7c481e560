"""Turning the losses of elements into one number, and collecting such numbers."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import (
    GraphKeys,
    add_to_collection,
    control_dependencies,
    executing_eagerly,
    get_collection,
    name_scope,
)
from tf1compat.graph.nodes import Tensor
from tf1compat.losses.weighting import assert_broadcastable, broadcast_weights


class Reduction:
    """What a weighted sum of losses is divided by."""

    NONE = "none"
    SUM = "weighted_sum"
    MEAN = "weighted_mean"
    SUM_OVER_BATCH_SIZE = "weighted_sum_over_batch_size"
    SUM_BY_NONZERO_WEIGHTS = SUM_OVER_NONZERO_WEIGHTS = "weighted_sum_by_nonzero_weights"

    @classmethod
    def all(cls) -> tuple[str, ...]:
        """Return every reduction."""
        return (
            cls.NONE,
            cls.SUM,
            cls.MEAN,
            cls.SUM_OVER_BATCH_SIZE,
            cls.SUM_OVER_NONZERO_WEIGHTS,
            cls.SUM_BY_NONZERO_WEIGHTS,
        )

    @classmethod
    def validate(cls, key: Any) -> None:
        """Raise ValueError unless `key` is a reduction."""
        if key not in cls.all():
            raise ValueError(f"{key!r} is not one of tf.losses.Reduction.")


def count_weighted(losses: Tensor, weights: Tensor, per_example: bool = False) -> Tensor:
    """Count the losses whose weight is not zero."""
    with name_scope("num_present") as scope:
        present = broadcast_weights(
            ops.where(ops.equal(weights, 0.0), ops.zeros_like(weights), ops.ones_like(weights)), losses
        )
        return ops.reduce_sum(present, ops.range(1, ops.rank(present)) if per_example else None, per_example, scope)


def _divisor(reduction: str, losses: Tensor, weights: Tensor) -> Tensor:
    if reduction == Reduction.MEAN:
        return ops.reduce_sum(ops.ones_like(losses) * weights)
    if reduction == Reduction.SUM_OVER_BATCH_SIZE:
        with name_scope("num_elements") as scope:
            return ops.cast(ops.size(losses, scope), losses.dtype)
    return count_weighted(losses, weights)


def compute_weighted_loss(
    losses: Any,
    weights: Any = 1.0,
    scope: str | None = None,
    loss_collection: Any = GraphKeys.LOSSES,
    reduction: str = Reduction.SUM_BY_NONZERO_WEIGHTS,
) -> Tensor:
    """Weight and reduce `losses`, and add the result to a collection."""
    Reduction.validate(reduction)
    with name_scope(scope, "weighted_loss", (losses, weights)):
        with control_dependencies([assert_broadcastable(weights, losses)]):
            given = ops.convert_to_tensor(losses)
            losses, weights = ops.cast(given, dtypes.float32), ops.cast(weights, dtypes.float32)
            loss = ops.multiply(losses, weights)
            if reduction != Reduction.NONE:
                loss = ops.reduce_sum(loss)
            if reduction not in (Reduction.NONE, Reduction.SUM):
                divisor = _divisor(reduction, losses, weights)
                loss = ops.div_no_nan(ops.reduce_sum(loss), divisor, name="value")
            loss = ops.cast(loss, given.dtype)
    add_loss(loss, loss_collection)
    return loss


def add_loss(loss: Any, loss_collection: Any = GraphKeys.LOSSES) -> None:
    """Add a loss to a collection."""
    if loss_collection and not executing_eagerly():
        add_to_collection(loss_collection, loss)


def get_losses(scope: str | None = None, loss_collection: Any = GraphKeys.LOSSES) -> list[Any]:
    """Return the collected losses."""
    return get_collection(loss_collection, scope)


def get_regularization_losses(scope: str | None = None) -> list[Any]:
    """Return the collected regularisation losses."""
    return get_collection(GraphKeys.REGULARIZATION_LOSSES, scope)


def get_regularization_loss(scope: str | None = None, name: str = "total_regularization_loss") -> Tensor:
    """Return the sum of the regularisation losses."""
    losses = get_regularization_losses(scope)
    return ops.add_n(losses, name=name) if losses else ops.constant(0.0)


def get_total_loss(
    add_regularization_losses: bool = True, name: str = "total_loss", scope: str | None = None
) -> Tensor:
    """Return the sum of the collected losses."""
    return ops.add_n(
        get_losses(scope) + (get_regularization_losses(scope) if add_regularization_losses else []), name=name
    )
