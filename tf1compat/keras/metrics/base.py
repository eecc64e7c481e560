"""Metrics that accumulate over batches in variables."""

import functools
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.defaults import GraphKeys, control_dependencies, get_default_graph, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.keras import losses, metrics
from tf1compat.keras.engine import naming, state
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.losses.weighting import remove_squeezable_dimensions


def _group_assignments(update_state: Callable[..., Any]) -> Callable[..., Any]:
    """Make a subclass's `update_state` return an op for all its assignments, as TF's tracing of it does."""

    @functools.wraps(update_state)
    def update_and_group(self: Metric, *args: Any, **kwargs: Any) -> Any:
        if (graph := get_default_graph()).executes_eagerly:
            return update_state(self, *args, **kwargs)
        first_index = len(graph.get_operations())
        returned = update_state(self, *args, **kwargs)
        assignments = [op for op in graph.get_operations()[first_index:] if op.type.startswith("Assign")]
        initializers = {variable.initializer for variable in self.weights if state.is_symbolic(variable)}
        updates = [op for op in assignments if op.context is None and op not in initializers]
        return ops.group(*updates, *(item for item in nest.flatten(returned) if isinstance(item, Tensor | Operation)))

    return update_and_group


def _record_update(update_state: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(update_state)
    def update_and_record(self: Metric, *args: Any, **kwargs: Any) -> Any:
        update = update_state(self, *args, **kwargs)
        self._latest_update = None if state.is_transient() else getattr(update, "op", update)
        return update

    return update_and_record


class Metric(Layer):
    """A statistic of all the batches since the last reset. Subclasses define `update_state` and `result`."""

    stateful = built = True
    _latest_update: Operation | None = None

    def __init_subclass__(cls) -> None:
        if update_state := vars(cls).get("update_state"):
            is_builtin = cls.__module__.startswith("tf1compat.")
            cls.update_state = _record_update(update_state if is_builtin else _group_assignments(update_state))  # type: ignore[method-assign]

    def __init__(self, name: str | None = None, dtype: Any = None, **kwargs: Any) -> None:
        super().__init__(name=name, dtype=dtype or state.floatx(), **kwargs)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Accumulate a batch, and return the result that includes it."""
        with name_scope(self.name):
            update = self.update_state(*args, **kwargs)
            with control_dependencies([] if update is None else [update]):
                result = ops.identity(self.result())
        result._metric_obj = self
        return result

    def update_state(self, *args: Any, **kwargs: Any) -> Any:
        """Return an op that accumulates a batch."""
        raise NotImplementedError(f"{type(self).__name__} must define update_state.")

    def result(self) -> Any:
        """Return the statistic."""
        raise NotImplementedError(f"{type(self).__name__} must define result.")

    def reset_states(self) -> None:
        """Forget the batches so far."""
        state.batch_set_value((v, np.zeros(v.shape.as_list(), v.dtype.as_numpy_dtype)) for v in self.weights)

    @functools.cached_property
    def _resets_to_zeros(self) -> bool:
        return type(self).reset_states is Metric.reset_states

    def _get_estimator_ops(self) -> tuple[Tensor, Operation]:
        """Return the result and the update for `eval_metric_ops`, with the accumulators made local variables."""
        if self._latest_update is None:
            raise ValueError(f"Call update_state on the metric {self.name} before giving it to an Estimator.")
        for variable in self.weights:
            variable.graph.add_to_collection(GraphKeys.LOCAL_VARIABLES, variable)
        return ops.identity(self.result()), self._latest_update

    def _create_reset_op(self) -> Operation:
        return ops.group(*(v.assign(ops.zeros(v.shape, v.dtype), read_value=False) for v in self.weights))

    def add_weight(  # type: ignore[override]
        self,
        name: str,
        shape: Any = (),
        aggregation: Any = ops.VariableAggregation.SUM,
        synchronization: Any = ops.VariableSynchronization.ON_READ,
        initializer: Any = None,
        dtype: Any = None,
    ) -> Any:
        """Make an accumulator. It is in no collection, so a Saver leaves it out."""
        return super().add_weight(name, shape, dtype, initializer or "zeros", trainable=False, collections=[])

    def get_config(self) -> dict[str, Any]:
        return {key: value for key, value in super().get_config().items() if key != "trainable"}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**config)

    def _align(self, y_true: Any, y_pred: Any) -> tuple[Tensor, Tensor]:
        """Return labels and predictions in the metric's dtype, without an axis of size 1 that only one has."""
        return remove_squeezable_dimensions(ops.cast(y_true, self.dtype), ops.cast(y_pred, self.dtype))


def broadcast_weights(values: Tensor, sample_weight: Any) -> Tensor:
    """Return the weight of each element of `values`."""
    ones = ops.ones_like(values)
    return ones if sample_weight is None else losses.multiply_leading_axes(ones, sample_weight)


class Sum(Metric):
    """The weighted sum of values."""

    def __init__(self, name: str | None = "sum", dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.total = self.add_weight("total")

    def update_state(self, values: Any, sample_weight: Any = None) -> Any:  # type: ignore[override]
        values = ops.cast(values, self.dtype)
        return self.total.assign_add(ops.reduce_sum(values * broadcast_weights(values, sample_weight)))

    def result(self) -> Tensor:
        return ops.identity(self.total)


class Mean(Metric):
    """The weighted mean of values."""

    def __init__(self, name: str | None = "mean", dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.total, self.count = self.add_weight("total"), self.add_weight("count")

    def update_state(self, values: Any, sample_weight: Any = None) -> Any:  # type: ignore[override]
        values = ops.cast(values, self.dtype)
        if sample_weight is None:
            count = ops.cast(ops.size(values), self.dtype)
        else:
            weights = broadcast_weights(values, sample_weight)
            values, count = values * weights, ops.reduce_sum(weights)
        total_update = self.total.assign_add(ops.reduce_sum(values), read_value=False)
        return ops.group(total_update, self.count.assign_add(count, read_value=False))

    def result(self) -> Tensor:
        return ops.div_no_nan(self.total, self.count)


class MeanMetricWrapper(Mean):
    """The mean of a function of labels and predictions, which also receives `kwargs`."""

    _omitted_config_keys = ("fn",)

    def __init__(self, fn: Callable[..., Any], name: str | None = None, dtype: Any = None, **kwargs: Any) -> None:
        super().__init__(name, dtype)
        self._fn, self._fn_kwargs = fn, kwargs

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:  # type: ignore[override]
        y_true, y_pred = ops.cast(y_true, self.dtype), ops.cast(y_pred, self.dtype)
        if type(self) is not MeanMetricWrapper and "Sparse" not in type(self).__name__:
            y_true, y_pred = self._align(y_true, y_pred)
        return super().update_state(self._fn(y_true, y_pred, **self._fn_kwargs), sample_weight)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | self._fn_kwargs


def get(identifier: Any) -> Any:
    """Return the metric that a name or configuration stands for."""
    return naming.resolve(identifier, naming.ModuleNames(metrics), "metric function")


def serialize(metric: Any) -> Any:
    """Return the name or configuration that `get` takes."""
    return naming.serialize(metric)


def deserialize(config: Any, custom_objects: Any = None) -> Any:
    """Like `get`, looking among `custom_objects` first."""
    return naming.custom(config, custom_objects) or get(config)
