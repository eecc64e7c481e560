"""Replication of a model over devices, which here is one tower that takes the whole batch."""

from collections.abc import Callable, Sequence
from typing import Any

from tf1compat.estimator.extending import DelegatingOptimizer
from tf1compat.estimator.specs import EstimatorSpec, call_with_wanted
from tf1compat.graph.defaults import device
from tf1compat.train import Optimizer


class TowerOptimizer(DelegatingOptimizer):
    """Combines the gradients of the towers. With one tower it does what the given optimizer does."""

    def __init__(self, optimizer_or_optimizer_fn: Optimizer | Callable[[], Optimizer]) -> None:
        given = optimizer_or_optimizer_fn
        optimizer = given if isinstance(given, Optimizer) else given()
        super().__init__(optimizer, optimizer.get_name())


def replicate_model_fn(
    model_fn: Callable[..., EstimatorSpec],
    loss_reduction: str = "weighted_sum_by_nonzero_weights",
    devices: Sequence[str] | None = None,
) -> Callable[..., EstimatorSpec]:
    """Return `model_fn` as one tower, on the only one of `devices` or on the default device."""
    if loss_reduction == "none":
        raise ValueError("loss_reduction must reduce the losses of the towers, got Reduction.NONE.")
    if devices and len(devices) > 1:
        raise NotImplementedError(f"tf1compat's replicate_model_fn builds one tower, but got {len(devices)} devices.")

    def build_tower(features: Any, labels: Any, mode: str, params: Any = None, config: Any = None) -> EstimatorSpec:
        with device(devices[0] if devices else ""):
            return call_with_wanted(model_fn, features=features, labels=labels, mode=mode, params=params, config=config)

    return build_tower
