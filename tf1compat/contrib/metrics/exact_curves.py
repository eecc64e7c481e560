"""The area under a curve from every example seen, rather than from counts at fixed thresholds."""

from typing import Any

from tf1compat import ops
from tf1compat.contrib.metrics.statistics import streaming_concat
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Tensor
from tf1compat.metrics.accumulators import Metric, collected


def _compute_area(curve: str, predictions: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """Return the trapezoidal area with a point at each distinct prediction, or 0 if all labels are equal."""
    order = ops.argsort(predictions, direction="DESCENDING")
    distinct, groups = ops.unique(ops.gather(predictions, order))

    def count_above_each_threshold(amounts: Tensor) -> Tensor:
        totals = ops.unsorted_segment_sum(ops.gather(amounts, order), groups, ops.size(distinct))
        return ops.pad(ops.cumsum(totals), [[1, 0]])

    true, false = (count_above_each_threshold(weights * share) for share in (labels, 1 - labels))
    recall = ops.div_no_nan(true, true[-1])
    if curve == "ROC":
        x, y = ops.div_no_nan(false, false[-1]), recall
    else:
        x, y = recall, ops.pad(ops.div_no_nan(true, true + false)[1:], [[1, 0]], constant_values=1)
    area = ops.reduce_sum((x[1:] - x[:-1]) * (y[1:] + y[:-1])) / 2
    return ops.where(false[-1] > 0, area, ops.zeros_like(area))


def streaming_dynamic_auc(
    labels: Any,
    predictions: Any,
    curve: str = "ROC",
    metrics_collections: Any = (),
    updates_collections: Any = (),
    name: str | None = None,
    weights: Any = None,
) -> Metric:
    """Track the exact area under the "ROC" or "PR" curve. Predictions may be any real numbers."""
    if curve not in ("ROC", "PR"):
        raise ValueError(f"curve must be 'ROC' or 'PR', not {curve!r}.")
    with ops.variable_scope(name, "dynamic_auc"):
        labels.shape.assert_is_compatible_with(predictions.shape)
        labels = ops.cast(labels, dtypes.int64)
        columns = {
            "preds": predictions,
            "labels": labels,
            "weights": ops.ones_like(labels) if weights is None else weights,
        }
        is_binary = ops.reduce_all((labels >= 0) & (labels <= 1))
        with control_dependencies([ops.Assert(is_binary, ["labels must be 0 or 1:", labels])]):
            batches = {key: ops.reshape(ops.cast(value, dtypes.float64), [-1]) for key, value in columns.items()}
        values, updates = zip(*(streaming_concat(batch, name=f"concat_{key}") for key, batch in batches.items()))
        return collected(_compute_area(curve, *values), ops.group(*updates), metrics_collections, updates_collections)
