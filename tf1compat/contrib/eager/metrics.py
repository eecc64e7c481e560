"""`tfe.metrics`: objects that accumulate a statistic over calls."""

import re
from typing import Any

from tf1compat import ops
from tf1compat.contrib import summary
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, executing_eagerly, init_scope, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.train.saving.object_graph import Trackable


class Metric(Trackable):
    """The base class. Subclasses define `build`, `call` and `result`."""

    def __init__(self, name: str | None = None, use_global_variables: bool = False) -> None:
        self._built, self._use_global_variables = False, use_global_variables
        self._initial_values: dict[Any, Any] = {}
        self._name = name or type(self).__name__
        with ops.variable_scope(None, re.sub(r"[^A-Za-z0-9.]", "_", self._name)) as self._scope:
            pass

    @property
    def name(self) -> str:
        return self._name

    @property
    def variables(self) -> list[Any]:
        return list(self._initial_values)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Accumulate one batch."""
        if not self._built:
            with ops.variable_scope(self._scope), init_scope():
                self.build(*args, **kwargs)
            self._built = True
        return (self.call if executing_eagerly() else ops.function(self.call, autograph=False))(*args, **kwargs)

    def add_variable(self, name: str, shape: Any = None, dtype: Any = None, initializer: Any = None) -> Any:
        """Create an accumulator. Only `build` may call this."""
        if self._built:
            raise RuntimeError("add_variable can only be called from build().")
        key = GraphKeys.GLOBAL_VARIABLES if self._use_global_variables else GraphKeys.LOCAL_VARIABLES
        collections = [key, GraphKeys.METRIC_VARIABLES]
        variable = ops.get_variable(
            name, shape, dtype, initializer, trainable=False, collections=collections, use_resource=True
        )
        self._initial_values[variable] = variable.value() if executing_eagerly() else None
        return variable

    def init_variables(self) -> Any:
        """Reset the accumulators; in a graph, return the op that does."""
        if not executing_eagerly():
            return ops.variables_initializer(self.variables)
        for variable, value in self._initial_values.items():
            variable.assign(value)
        return None

    def build(self, *args: Any, **kwargs: Any) -> None:
        """Create the accumulators with `add_variable`."""
        raise NotImplementedError(f"{type(self).__name__} must define build().")

    def call(self, *args: Any, **kwargs: Any) -> Any:
        """Update the accumulators, and return the arguments."""
        raise NotImplementedError(f"{type(self).__name__} must define call().")

    def result(self) -> Any:
        """Return the statistic."""
        raise NotImplementedError(f"{type(self).__name__} must define result().")

    def value(self) -> Any:
        """Return the statistic: an array in eager mode, and a tensor in a graph."""
        return self.result().numpy() if executing_eagerly() else self.result()

    def aggregate(self, metrics: list[Metric]) -> None:
        """Add the accumulators of other metrics of the same type and name to this one's."""
        for other in metrics:
            if type(other) is not type(self):
                raise TypeError(f"Cannot aggregate a {type(other).__name__} into a {type(self).__name__}.")
        for variable, *others in zip(self.variables, *(other.variables for other in metrics), strict=True):
            variable.assign_add(ops.add_n(others))


class Mean(Metric):
    """The weighted mean of all values."""

    def __init__(
        self, name: str | None = None, dtype: Any = dtypes.float64, use_global_variables: bool = False
    ) -> None:
        super().__init__(name, use_global_variables)
        self.dtype = dtype

    def build(self, *args: Any, **kwargs: Any) -> None:
        self.numer = self.add_variable("numer", (), self.dtype, ops.zeros_initializer)
        self.denom = self.add_variable("denom", (), self.dtype, ops.zeros_initializer)

    def call(self, values: Any, weights: Any = None) -> Any:  # type: ignore[override]
        terms = ops.cast(values, self.dtype)
        counts = ops.ones_like(terms) if weights is None else ops.cast(weights, self.dtype)
        self.denom.assign_add(ops.reduce_sum(counts))
        self.numer.assign_add(ops.reduce_sum(terms * counts))
        return values if weights is None else (values, weights)

    def result(self, write_summary: bool = True) -> Tensor:
        """Return the mean, which is also written to the default summary writer if `write_summary`."""
        mean = self.numer / self.denom
        if write_summary:
            summary.scalar(self.name, mean)
        return mean


class Accuracy(Mean):
    """How often predictions equal labels."""

    def __init__(self, name: str | None = None, dtype: Any = dtypes.float64) -> None:
        super().__init__(name, dtype)

    def _to_classes(self, labels: Any, predictions: Any) -> tuple[Any, Any]:
        return labels, predictions

    def call(self, labels: Any, predictions: Any, weights: Any = None) -> Any:  # type: ignore[override]
        with name_scope("accuracy"):
            expected, actual = self._to_classes(labels, predictions)
            ops.assert_equal(ops.shape(expected), ops.shape(actual), message="labels and predictions differ in shape")
            super().call(ops.equal(expected, actual), weights)
        return (labels, predictions) if weights is None else (labels, predictions, weights)


class CategoricalAccuracy(Accuracy):
    """How often the largest prediction is at the index of the one-hot label."""

    def _to_classes(self, labels: Any, predictions: Any) -> tuple[Any, Any]:
        return ops.argmax(labels, -1), ops.argmax(predictions, -1)


class SparseAccuracy(Accuracy):
    """How often the largest prediction is at the index that the label gives."""

    def _to_classes(self, labels: Any, predictions: Any) -> tuple[Any, Any]:
        return ops.cast(labels, dtypes.int64), ops.argmax(predictions, -1)


class BinaryAccuracy(Accuracy):
    """How often a prediction exceeds `threshold` exactly when its label is true."""

    def __init__(self, threshold: float, name: str | None = None, dtype: Any = dtypes.float64) -> None:
        super().__init__(name, dtype)
        self.threshold = threshold

    def _to_classes(self, labels: Any, predictions: Any) -> tuple[Any, Any]:
        return ops.cast(labels, dtypes.bool), ops.greater(predictions, self.threshold)
