"""Distribution strategies with one replica, whose per-replica values are plain tensors."""

import contextlib
import contextvars
import dataclasses
import enum
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.defaults import device as device_scope
from tf1compat.graph.nodes import Operation, Tensor


class ReduceOp(enum.Enum):
    """How the values of the replicas are combined."""

    SUM = "SUM"
    MEAN = "MEAN"


@dataclasses.dataclass(frozen=True)
class InputContext:
    """Tells an input function which share of the data to produce."""

    num_input_pipelines: int = 1
    input_pipeline_id: int = 0
    num_replicas_in_sync: int = 1

    def get_per_replica_batch_size(self, global_batch_size: int) -> int:
        """Divide `global_batch_size` among the replicas."""
        if global_batch_size % self.num_replicas_in_sync:
            raise ValueError(f"global_batch_size {global_batch_size} is not divisible by {self.num_replicas_in_sync}.")
        return global_batch_size // self.num_replicas_in_sync


class Strategy:
    """Runs one replica, on the default device."""

    num_replicas_in_sync = 1
    _device: str | None = None

    def __init__(self, extended: object) -> None:
        if extended is not None:
            raise NotImplementedError("tf1compat has no StrategyExtended: extended must be None.")

    @contextlib.contextmanager
    def _enter_mode(self, is_cross_replica: bool) -> Iterator[Strategy]:
        token = _mode.set((self, is_cross_replica))
        try:
            with device_scope(self._device) if self._device else contextlib.nullcontext():
                yield self
        finally:
            _mode.reset(token)

    def scope(self) -> contextlib.AbstractContextManager[Strategy]:
        """Make this the current strategy for a block."""
        return self._enter_mode(self is not _DEFAULT_STRATEGY)

    def experimental_run_v2[T](
        self, fn: Callable[..., T], args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> T:
        """Call `fn` in the replica's context."""
        with self._enter_mode(False):
            return fn(*args, **kwargs or {})

    def experimental_distribute_dataset[T](self, dataset: T) -> T:
        """Return `dataset`, whose batches all go to the one replica."""
        return dataset

    def experimental_distribute_datasets_from_function[T](self, dataset_fn: Callable[[InputContext], T]) -> T:
        """Return the replica's dataset."""
        return dataset_fn(InputContext())

    def experimental_local_results[T](self, value: T) -> tuple[T]:
        """Return the replica's value in a tuple."""
        return (value,)

    unwrap = experimental_local_results

    def reduce(self, reduce_op: ReduceOp | str, value: Tensor, axis: int | None = None) -> Tensor:
        """Reduce `value` along `axis`, or return it if `axis` is None."""
        is_sum = ReduceOp(reduce_op.upper() if isinstance(reduce_op, str) else reduce_op) is ReduceOp.SUM
        return value if axis is None else (ops.reduce_sum if is_sum else ops.reduce_mean)(value, axis)

    def group(self, value: object, name: str | None = None) -> Operation:
        """Return an op that runs every element of `value`."""
        return ops.group(nest.flatten(value), name=name)


class OneDeviceStrategy(Strategy):
    """Runs one replica on `device`."""

    def __init__(self, device: str) -> None:
        self._device = device


class MirroredStrategy(Strategy):
    """Runs one replica, on the only one of `devices` or on the default device."""

    def __init__(
        self,
        devices: Sequence[str] | None = None,
        cross_device_ops: object = None,
        *,
        num_gpus: int | None = None,
        num_gpus_per_worker: int | None = None,
        cross_tower_ops: object = None,
    ) -> None:
        if (count := max(len(devices or ()), num_gpus or 0, num_gpus_per_worker or 0)) > 1:
            raise NotImplementedError(f"tf1compat's MirroredStrategy runs one replica, but got {count} devices.")
        self._device = devices[0] if devices else None


@dataclasses.dataclass(frozen=True)
class ReplicaContext:
    """What a replica's function can ask of its strategy."""

    strategy: Strategy
    replica_id_in_sync_group: int = 0
    num_replicas_in_sync = 1

    def merge_call[T](
        self, merge_fn: Callable[..., T], args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> T:
        """Call `merge_fn(strategy, *args, **kwargs)` in the cross-replica context."""
        with self.strategy._enter_mode(True):
            return merge_fn(self.strategy, *args, **kwargs or {})

    def all_reduce[T](self, reduce_op: ReduceOp | str, value: T) -> T:
        """Return `value`, which is its own sum and mean."""
        return value


_DEFAULT_STRATEGY = Strategy(None)
_mode = contextvars.ContextVar("strategy_mode", default=(_DEFAULT_STRATEGY, False))


def get_strategy() -> Strategy:
    """Return the current strategy."""
    return _mode.get()[0]


def has_strategy() -> bool:
    """Return whether a strategy other than the default one is current."""
    return get_strategy() is not _DEFAULT_STRATEGY


def in_cross_replica_context() -> bool:
    """Return whether the code runs in a strategy's scope, and outside the replica's function."""
    return _mode.get()[1]


def get_replica_context() -> ReplicaContext | None:
    """Return the replica's context, or None in a cross-replica context."""
    return None if in_cross_replica_context() else ReplicaContext(get_strategy())
