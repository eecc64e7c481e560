"""`tf.keras.losses`: functions that give each example's loss, and classes that weight and reduce it."""

import functools
import math
from collections.abc import Callable
from typing import Any, Self

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.keras.backend import entropies
from tf1compat.keras.engine import naming
from tf1compat.keras.engine.calls import is_convertible_object
from tf1compat.keras.engine.state import epsilon
from tf1compat.keras.engine.variants import edited_signature, with_signature
from tf1compat.losses.weighting import remove_squeezable_dimensions


def _paired(loss: Callable[..., Any]) -> Callable[..., Any]:
    """Hand `loss` two tensors of the predictions' dtype."""

    @functools.wraps(loss)
    def converting(y_true: Any, y_pred: Any, *args: Any, **kwargs: Any) -> Any:
        y_pred = ops.convert_to_tensor(y_pred)
        return loss(ops.cast(y_true, y_pred.dtype), y_pred, *args, **kwargs)

    return converting


def _margins(y_true: Any, y_pred: Any) -> Any:
    binary = ops.reduce_all(ops.equal(y_true, 0) | ops.equal(y_true, 1))
    return ops.maximum(1.0 - ops.where(binary, 2.0 * y_true - 1.0, y_true) * y_pred, 0.0)


@_paired
def mean_squared_error(y_true: Any, y_pred: Any) -> Any:
    """Return the mean squared error."""
    return ops.reduce_mean(ops.squared_difference(y_pred, y_true), -1)


@_paired
def mean_absolute_error(y_true: Any, y_pred: Any) -> Any:
    """Return the mean absolute error."""
    return ops.reduce_mean(ops.abs(y_pred - y_true), -1)


@_paired
def mean_absolute_percentage_error(y_true: Any, y_pred: Any) -> Any:
    """Return the mean error as a percentage of the truth."""
    return 100.0 * ops.reduce_mean(ops.abs(y_true - y_pred) / ops.maximum(ops.abs(y_true), epsilon()), -1)


@_paired
def mean_squared_logarithmic_error(y_true: Any, y_pred: Any) -> Any:
    """Return the mean squared error of `log(1 + y)`."""
    return mean_squared_error(*(ops.log(ops.maximum(y, epsilon()) + 1.0) for y in (y_true, y_pred)))


@_paired
def hinge(y_true: Any, y_pred: Any) -> Any:
    """Return the mean hinge loss, for labels of -1 or 0, and 1."""
    return ops.reduce_mean(_margins(y_true, y_pred), -1)


@_paired
def squared_hinge(y_true: Any, y_pred: Any) -> Any:
    """Return the mean squared hinge loss."""
    return ops.reduce_mean(ops.square(_margins(y_true, y_pred)), -1)


@_paired
def categorical_hinge(y_true: Any, y_pred: Any) -> Any:
    """Return the hinge loss of the right class against the best wrong one."""
    return ops.maximum(0.0, ops.reduce_max((1.0 - y_true) * y_pred, -1) - ops.reduce_sum(y_true * y_pred, -1) + 1.0)


@_paired
def logcosh(y_true: Any, y_pred: Any) -> Any:
    """Return the mean of `log(cosh(error))`."""
    return ops.reduce_mean(y_pred - y_true + nn.softplus(2.0 * (y_true - y_pred)) - math.log(2), -1)


@_paired
def poisson(y_true: Any, y_pred: Any) -> Any:
    """Return the mean Poisson loss."""
    return ops.reduce_mean(y_pred - y_true * ops.log(y_pred + epsilon()), -1)


@_paired
def cosine_similarity(y_true: Any, y_pred: Any, axis: int = -1) -> Any:
    """Return the cosine of the angle between the two."""
    return ops.reduce_sum(nn.l2_normalize(y_true, axis) * nn.l2_normalize(y_pred, axis), axis)


@_paired
def kullback_leibler_divergence(y_true: Any, y_pred: Any) -> Any:
    """Return the Kullback-Leibler divergence."""
    p, q = (ops.clip_by_value(y, epsilon(), 1) for y in (y_true, y_pred))
    return ops.reduce_sum(p * ops.log(p / q), -1)


@_paired
def binary_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: float = 0) -> Any:
    """Return the mean cross-entropy of binary labels."""
    smoothed = y_true * (1.0 - label_smoothing) + 0.5 * label_smoothing
    return ops.reduce_mean(entropies.binary_crossentropy(smoothed, y_pred, from_logits), -1)


@_paired
def categorical_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False, label_smoothing: float = 0) -> Any:
    """Return the cross-entropy of one-hot labels."""
    smoothed = y_true * (1.0 - label_smoothing) + label_smoothing / ops.cast(ops.shape(y_true)[1], y_true.dtype)
    return entropies.categorical_crossentropy(smoothed, y_pred, from_logits)


@_paired
def huber_loss(y_true: Any, y_pred: Any, delta: float = 1.0) -> Any:
    """Return each element's Huber loss."""
    error = ops.abs(y_pred - y_true)
    near = ops.minimum(error, delta)
    return 0.5 * near * near + delta * (error - near)


def sparse_categorical_crossentropy(y_true: Any, y_pred: Any, from_logits: bool = False, axis: int = -1) -> Any:
    """Return the cross-entropy of class numbers."""
    return entropies.sparse_categorical_crossentropy(y_true, y_pred, from_logits, axis)


mse = MSE = mean_squared_error
mae = MAE = mean_absolute_error
mape = MAPE = mean_absolute_percentage_error
msle = MSLE = mean_squared_logarithmic_error
kld = KLD = kullback_leibler_divergence
cosine = cosine_proximity = cosine_similarity


def multiply_leading_axes(values: Tensor, weights: Any) -> Tensor:
    """Multiply by weights whose axes line up with the first axes of `values`."""
    weights = ops.cast(weights, values.dtype)
    rank, weight_rank = values.shape.ndims, weights.shape.ndims
    if rank is None or weight_rank is None:
        ones = ops.ones([ops.maximum(ops.rank(values) - ops.rank(weights), 0)], dtypes.int32)
        return values * ops.reshape(weights, ops.concat([ops.shape(weights), ones], 0))
    if weight_rank == rank + 1 and rank:
        weights = ops.squeeze(weights, [-1])
    for _ in range(rank - weight_rank if weight_rank else 0):
        weights = ops.expand_dims(weights, -1)
    return values * weights


class Reduction:
    """How a `Loss` combines the examples' losses."""

    AUTO, NONE, SUM, SUM_OVER_BATCH_SIZE = "auto", "none", "sum", "sum_over_batch_size"


class Loss:
    """A loss that is weighted and reduced. Subclasses define `call`."""

    def __init__(self, reduction: str = "auto", name: str | None = None) -> None:
        if reduction not in ("auto", "none", "sum", "sum_over_batch_size"):
            raise ValueError(f"reduction must be auto, none, sum or sum_over_batch_size, not {reduction!r}.")
        self.reduction, self.name = reduction, name

    def call(self, y_true: Any, y_pred: Any) -> Any:
        """Return each example's loss."""
        raise NotImplementedError(f"{type(self).__name__} must define `call`.")

    def get_config(self) -> dict[str, Any]:
        """Return the constructor's arguments."""
        return {"reduction": self.reduction, "name": self.name}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """Return a loss with these arguments."""
        return cls(**config)

    def __call__(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:
        with name_scope(self.name or type(self).__name__):
            losses = ops.convert_to_tensor(self.call(y_true, y_pred))
            if sample_weight is not None:
                losses = multiply_leading_axes(losses, sample_weight)
            if self.reduction == "none":
                return losses
            total = ops.reduce_sum(losses)
            return total if self.reduction == "sum" else ops.div_no_nan(total, ops.cast(ops.size(losses), total.dtype))


class LossFunctionWrapper(Loss):
    """The `Loss` around a function, which receives `kwargs`."""

    def __init__(self, fn: Callable[..., Any], reduction: str = "auto", name: str | None = None, **kwargs: Any) -> None:
        super().__init__(reduction, name)
        self.fn, self._fn_kwargs = fn, kwargs

    def call(self, y_true: Any, y_pred: Any) -> Any:
        y_true = ops.convert_to_tensor(y_true)
        # A user's function may call methods of the output object, such as a distribution's `log_prob`.
        if type(self) is not LossFunctionWrapper or not is_convertible_object(y_pred):
            y_pred = ops.convert_to_tensor(y_pred)
        if type(self) is not LossFunctionWrapper and self.fn is not sparse_categorical_crossentropy:
            y_true, y_pred = remove_squeezable_dimensions(y_true, y_pred)
        return self.fn(y_true, y_pred, **self._fn_kwargs)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | self._fn_kwargs


def _as_class(class_name: str, function: Callable[..., Any], name: str | None = None, **defaults: Any) -> Any:
    """Return the Loss around `function`, whose constructor first takes that function's options."""

    def construct(self: Any, reduction: str, name: str, **options: Any) -> None:
        LossFunctionWrapper.__init__(self, function, reduction, name, **options)

    signature = edited_signature(
        construct, ["reduction", "name", "options"], **defaults, reduction="auto", name=name or function.__name__
    )
    members = {
        "__init__": with_signature(signature, construct, "__init__", None),
        "__doc__": function.__doc__,
    }
    return type(class_name, (LossFunctionWrapper,), members)


MeanSquaredError = _as_class("MeanSquaredError", mean_squared_error)
MeanAbsoluteError = _as_class("MeanAbsoluteError", mean_absolute_error)
MeanAbsolutePercentageError = _as_class("MeanAbsolutePercentageError", mean_absolute_percentage_error)
MeanSquaredLogarithmicError = _as_class("MeanSquaredLogarithmicError", mean_squared_logarithmic_error)
Hinge = _as_class("Hinge", hinge)
SquaredHinge = _as_class("SquaredHinge", squared_hinge)
CategoricalHinge = _as_class("CategoricalHinge", categorical_hinge)
LogCosh = _as_class("LogCosh", logcosh)
Poisson = _as_class("Poisson", poisson)
KLDivergence = _as_class("KLDivergence", kullback_leibler_divergence)
CosineSimilarity = _as_class("CosineSimilarity", cosine_similarity, axis=-1)
Huber = _as_class("Huber", huber_loss, delta=1.0)
BinaryCrossentropy = _as_class("BinaryCrossentropy", binary_crossentropy, from_logits=False, label_smoothing=0)
CategoricalCrossentropy = _as_class(
    "CategoricalCrossentropy", categorical_crossentropy, from_logits=False, label_smoothing=0
)
SparseCategoricalCrossentropy = _as_class(
    "SparseCategoricalCrossentropy", sparse_categorical_crossentropy, from_logits=False
)


def get(identifier: Any) -> Any:
    """Return the loss that a name stands for."""
    return naming.resolve(identifier, globals(), "loss function")


def serialize(loss: Any) -> Any:
    """Return the name or configuration that `get` takes."""
    return naming.serialize(loss)


def deserialize(name: Any, custom_objects: Any = None) -> Any:
    """Like `get`, looking among `custom_objects` first."""
    return naming.custom(name, custom_objects) or get(name)
