"""Histograms and other counts of values."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.constants import constant, convert_to_tensor
from tf1compat.ops.math.value_checks import after
from tf1compat.ops.raw_ops import raw


def bincount(
    arr: Any, weights: Any = None, minlength: Any = None, maxlength: Any = None, dtype: Any = dtypes.int32
) -> Tensor:
    """Count how often each integer from 0 upwards occurs, or add up its weights."""
    with name_scope("bincount"):
        arr = convert_to_tensor(arr, dtypes.int32, "arr")
        size = ops.cast(ops.reduce_prod(ops.shape(arr)) > 0, dtypes.int32) * (ops.reduce_max(arr) + 1)
        if minlength is not None:
            size = ops.maximum(convert_to_tensor(minlength, dtypes.int32, "minlength"), size)
        if maxlength is not None:
            size = ops.minimum(convert_to_tensor(maxlength, dtypes.int32, "maxlength"), size)
        if weights is not None:
            return raw.UnsortedSegmentSum(convert_to_tensor(weights, name="weights"), arr, size)
        return raw.Bincount(arr, size, constant([], dtype))


def histogram_fixed_width(
    values: Any, value_range: Any, nbins: Any = 100, dtype: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    """Count the values in each of `nbins` equal bins; those out of range go to the first or last."""
    return raw.HistogramFixedWidth(values, value_range, nbins, dtype=dtype, name=name or "histogram_fixed_width")


def histogram_fixed_width_bins(
    values: Any, value_range: Any, nbins: Any = 100, dtype: Any = dtypes.int32, name: str | None = None
) -> Tensor:
    """Return the bin that `histogram_fixed_width` puts each value in. As in TF, it is always int32."""
    with name_scope(name, "histogram_fixed_width_bins", [values, value_range, nbins]):
        values = convert_to_tensor(values, name="values")
        shape, flat = ops.shape(values), ops.reshape(values, [-1])
        bounds = convert_to_tensor(value_range, name="value_range")
        bins = ops.cast(convert_to_tensor(nbins, dtypes.int32, "nbins"), flat.dtype)
        fractions = ops.truediv(flat - bounds[0], bounds[1] - bounds[0], name="scaled_values")
        places = ops.clip_by_value(ops.floor(bins * fractions, name="indices"), 0, bins - 1)
        return ops.reshape(ops.cast(places, dtypes.int32), shape)


def _without_spare_axis(x: Tensor, other: Tensor) -> Tensor:
    spare = x.static_shape and other.static_shape is not None and len(x.static_shape) == len(other.static_shape) + 1
    return ops.squeeze(x, [-1]) if spare and x.static_shape and x.static_shape[-1] in (1, None) else x


def confusion_matrix(
    labels: Any,
    predictions: Any,
    num_classes: Any = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    weights: Any = None,
) -> Tensor:
    """Count each pair of true class (the row) and predicted class (the column)."""
    with name_scope(name, "confusion_matrix", [labels, predictions, num_classes, weights]):
        labels, predictions = (
            convert_to_tensor(labels, name="labels"),
            convert_to_tensor(predictions, name="predictions"),
        )
        labels, predictions = (
            _without_spare_axis(labels, predictions),
            _without_spare_axis(predictions, labels),
        )
        classes = {
            "predictions": ops.cast(predictions, dtypes.int64),
            "labels": ops.cast(labels, dtypes.int64),
        }
        for role in ("labels", "predictions"):
            check = ops.assert_non_negative(classes[role], message=f"`{role}` has a negative value")
            classes[role] = after([check], classes[role])
        if num_classes is None:
            num_classes = ops.maximum(ops.reduce_max(classes["predictions"]), ops.reduce_max(classes["labels"])) + 1
        else:
            limit = ops.cast(num_classes, dtypes.int64)
            for role in ("labels", "predictions"):
                check = ops.assert_less(classes[role], limit, message=f"`{role}` is not below num_classes")
                classes[role] = after([check], classes[role])
        if weights is not None:
            weights = convert_to_tensor(weights, name="weights")
            classes["predictions"].shape.assert_is_compatible_with(weights.shape)
            weights = ops.cast(weights, dtype)
        shape = ops.cast(ops.stack([num_classes, num_classes]), dtypes.int64)
        cells = ops.stack([classes["labels"], classes["predictions"]], axis=-1)
        return ops.scatter_nd(cells, ops.ones_like(classes["labels"], dtype) if weights is None else weights, shape)
