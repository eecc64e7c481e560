"""Metrics that are the mean of a score over all examples."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph.nodes import Tensor
from tf1compat.keras import losses
from tf1compat.keras.engine.variants import edited_signature, with_signature
from tf1compat.keras.metrics import functions
from tf1compat.keras.metrics.base import Mean, MeanMetricWrapper, Metric, broadcast_weights


def _define_metric(class_name: str, function: Callable[..., Any], **options: Any) -> Any:
    """Return the metric class that averages `function`, whose constructor also takes that function's options."""

    def construct(self: Any, name: str, dtype: Any, **values: Any) -> None:
        MeanMetricWrapper.__init__(self, function, name, dtype, **values)

    common = {"name": function.__name__, "dtype": None}
    parameters = options | common if "k" in options else common | options
    signature = edited_signature(construct, ["name", "dtype", "values"], **parameters)
    members = {"__init__": with_signature(signature, construct, "__init__", None), "__doc__": function.__doc__}
    return type(class_name, (MeanMetricWrapper,), members)


Accuracy = _define_metric("Accuracy", functions.accuracy)
BinaryAccuracy = _define_metric("BinaryAccuracy", functions.binary_accuracy, threshold=0.5)
CategoricalAccuracy = _define_metric("CategoricalAccuracy", functions.categorical_accuracy)
SparseCategoricalAccuracy = _define_metric("SparseCategoricalAccuracy", functions.sparse_categorical_accuracy)
TopKCategoricalAccuracy = _define_metric("TopKCategoricalAccuracy", functions.top_k_categorical_accuracy, k=5)
SparseTopKCategoricalAccuracy = _define_metric(
    "SparseTopKCategoricalAccuracy", functions.sparse_top_k_categorical_accuracy, k=5
)
BinaryCrossentropy = _define_metric(
    "BinaryCrossentropy", losses.binary_crossentropy, from_logits=False, label_smoothing=0
)
CategoricalCrossentropy = _define_metric(
    "CategoricalCrossentropy", losses.categorical_crossentropy, from_logits=False, label_smoothing=0
)
SparseCategoricalCrossentropy = _define_metric(
    "SparseCategoricalCrossentropy", losses.sparse_categorical_crossentropy, from_logits=False, axis=-1
)
CategoricalHinge = _define_metric("CategoricalHinge", losses.categorical_hinge)
CosineSimilarity = _define_metric("CosineSimilarity", losses.cosine_similarity, axis=-1)
Hinge = _define_metric("Hinge", losses.hinge)
SquaredHinge = _define_metric("SquaredHinge", losses.squared_hinge)
KLDivergence = _define_metric("KLDivergence", losses.kullback_leibler_divergence)
LogCoshError = _define_metric("LogCoshError", losses.logcosh)
MeanAbsoluteError = _define_metric("MeanAbsoluteError", losses.mean_absolute_error)
MeanAbsolutePercentageError = _define_metric("MeanAbsolutePercentageError", losses.mean_absolute_percentage_error)
MeanSquaredError = _define_metric("MeanSquaredError", losses.mean_squared_error)
MeanSquaredLogarithmicError = _define_metric("MeanSquaredLogarithmicError", losses.mean_squared_logarithmic_error)
Poisson = _define_metric("Poisson", losses.poisson)


class RootMeanSquaredError(Mean):
    """The root of the mean squared error."""

    def __init__(self, name: str = "root_mean_squared_error", dtype: Any = None) -> None:
        super().__init__(name, dtype)

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:  # type: ignore[override]
        return super().update_state(ops.squared_difference(*self._align(y_true, y_pred)), sample_weight)

    def result(self) -> Tensor:
        return ops.sqrt(super().result())


class MeanRelativeError(Mean):
    """The mean absolute error, divided by `normalizer`."""

    def __init__(self, normalizer: Any, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.normalizer = normalizer

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:  # type: ignore[override]
        y_true, y_pred = self._align(y_true, y_pred)
        errors = ops.div_no_nan(ops.abs(y_true - y_pred), ops.cast(self.normalizer, self.dtype))
        return super().update_state(errors, sample_weight)


class MeanTensor(Metric):
    """The mean of each element of a tensor, whose shape the first update fixes."""

    total: Any = None

    def __init__(self, name: str = "mean_tensor", dtype: Any = None) -> None:
        super().__init__(name, dtype)

    def update_state(self, values: Any, sample_weight: Any = None) -> Any:  # type: ignore[override]
        values = ops.cast(values, self.dtype)
        if self.total is None:
            self.total, self.count = self.add_weight("total", values.shape), self.add_weight("count", values.shape)
        if values.shape != self.total.shape:
            raise ValueError(f"MeanTensor has accumulated shape {self.total.shape}, got {values.shape}.")
        weights = broadcast_weights(values, sample_weight)
        return ops.group(self.total.assign_add(values * weights), self.count.assign_add(weights))

    def result(self) -> Tensor:
        if self.total is None:
            raise ValueError("MeanTensor has no result until update_state has been called.")
        return ops.div_no_nan(self.total, self.count)
