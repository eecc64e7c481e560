"""Metrics of scores between 0 and 1, judged at several thresholds."""

from collections.abc import Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Tensor
from tf1compat.losses.weighting import aligned, broadcast_weights
from tf1compat.metrics.accumulators import Metric, collected, derived, metric_variable
from tf1compat.metrics.binary import OUTCOMES

EPSILON = 1e-7


def even_thresholds(count: int) -> list[float]:
    """Return thresholds from just below 0 to just above 1."""
    return [-EPSILON, *(i / (count - 1) for i in range(1, count - 1)), 1 + EPSILON]


def outcome_counts(
    labels: Any, predictions: Any, thresholds: Sequence[float], weights: Any, outcomes: Sequence[str] = tuple(OUTCOMES)
) -> list[Metric]:
    """Count each of `outcomes` at each threshold."""
    scores = ops.cast(predictions, dtypes.float32)
    in_range = ops.reduce_all((scores >= 0) & (scores <= 1))
    with control_dependencies([ops.Assert(in_range, ["predictions must be in [0, 1]", scores])]):
        # As in TF, the check runs only where an argument needs a cast or a squeeze.
        labels, scores, weights = aligned(ops.cast(labels, dtypes.bool), ops.cast(predictions, dtypes.float32), weights)
    weights = broadcast_weights(1.0 if weights is None else ops.cast(weights, dtypes.float32), scores)
    labels, scores, weights = (ops.reshape(x, [1, -1]) for x in (labels, scores, weights))
    above = scores > ops.constant([[float(threshold)] for threshold in thresholds])
    counts = {}
    for outcome, (label, prediction) in OUTCOMES.items():
        if outcome in outcomes:
            count = metric_variable([len(thresholds)], dtypes.float32, name=outcome)
            hits = ops.cast(ops.equal(labels, label) & ops.equal(above, prediction), dtypes.float32)
            counts[outcome] = count, ops.assign_add(count, ops.reduce_sum(hits * weights, 1))
    return [counts[outcome] for outcome in outcomes]


def _count(
    outcome: str,
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    with ops.variable_scope(name, outcome, (predictions, labels, weights)):
        ((count, update),) = outcome_counts(labels, predictions, thresholds, weights, [outcome])
        return collected(ops.identity(count), update, metrics_collections, updates_collections)


def fraction(part: Any, rest: Any, name: str | None = None) -> Tensor:
    """Return `part / (part + rest)`, or zero where both are."""
    return ops.div(part, EPSILON + part + rest, name=name)


def share(
    default_name: str,
    outcomes: tuple[str, str],
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the first outcome's share of two, at each threshold."""
    with ops.variable_scope(name, default_name, (predictions, labels, weights)):
        return derived(
            fraction,
            outcome_counts(labels, predictions, thresholds, weights, outcomes),
            metrics_collections,
            updates_collections,
        )


def precision_at_thresholds(
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the precision at each threshold."""
    return share("precision_at_thresholds", ("true_positives", "false_positives"), **locals())


def recall_at_thresholds(
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the recall at each threshold."""
    return share("recall_at_thresholds", ("true_positives", "false_negatives"), **locals())


def true_positives_at_thresholds(
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Count the predictions that are rightly positive at each threshold."""
    return _count("true_positives", **locals())


def false_negatives_at_thresholds(
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Count the predictions that are wrongly negative at each threshold."""
    return _count("false_negatives", **locals())


def true_negatives_at_thresholds(
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Count the predictions that are rightly negative at each threshold."""
    return _count("true_negatives", **locals())


def false_positives_at_thresholds(
    labels: Any,
    predictions: Any,
    thresholds: Sequence[float],
    weights: Any = None,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Count the predictions that are wrongly positive at each threshold."""
    return _count("false_positives", **locals())


def curve_points(curve: str, tp: Any, fn: Any, tn: Any, fp: Any) -> tuple[Tensor, Tensor]:
    """Return x and y of the "ROC" or "PR" curve."""
    if curve not in ("ROC", "PR"):
        raise ValueError(f"curve must be 'ROC' or 'PR', not {curve!r}.")
    recall = (tp + 1e-6) / (tp + fn + 1e-6)
    return (fp / (fp + tn + 1e-6), recall) if curve == "ROC" else (recall, (tp + 1e-6) / (tp + fp + 1e-6))


def _interpolated_pr_area(tp: Any, fn: Any, fp: Any, name: str) -> Tensor:
    # Davis and Goadrich (2006): between thresholds the counts vary linearly, and precision does not.
    predicted = tp + fp
    before, after, gained = predicted[:-1], predicted[1:], tp[:-1] - tp[1:]
    slope = ops.div_no_nan(gained, ops.maximum(before - after, 0))
    ratio = ops.where((before > 0) & (after > 0), ops.div_no_nan(before, after), ops.ones_like(after))
    areas = slope * (gained + (tp[1:] - slope * after) * ops.log(ratio))
    return ops.reduce_sum(ops.div_no_nan(areas, ops.maximum(tp[1:] + fn[1:], 0)), name=name)


def auc(
    labels: Any,
    predictions: Any,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    curve: str = "ROC",
    name: str | None = None,
    summation_method: str = "trapezoidal",
    thresholds: Sequence[float] | None = None,
) -> Metric:
    """Track the area under the ROC or precision-recall curve."""
    if summation_method not in ("trapezoidal", "careful_interpolation", "minoring", "majoring"):
        raise ValueError(f"{summation_method!r} is not a summation_method.")
    height = {"minoring": ops.minimum, "majoring": ops.maximum}.get(summation_method, lambda a, b: (a + b) / 2)

    def area(tp: Any, fn: Any, tn: Any, fp: Any, label: str) -> Tensor:
        if (curve, summation_method) == ("PR", "careful_interpolation"):
            return _interpolated_pr_area(tp, fn, fp, label)
        x, y = curve_points(curve, tp, fn, tn, fp)
        return ops.reduce_sum((x[:-1] - x[1:]) * height(y[:-1], y[1:]), name=label)

    cuts = even_thresholds(num_thresholds) if thresholds is None else [-EPSILON, *sorted(thresholds), 1 + EPSILON]
    with ops.variable_scope(name, "auc", (labels, predictions, weights)):
        return derived(
            area, outcome_counts(labels, predictions, cuts, weights), metrics_collections, updates_collections
        )


def sensitivity_at_specificity(
    labels: Any,
    predictions: Any,
    specificity: float,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the recall at the threshold whose specificity is nearest to the given one."""
    if not 0 <= specificity <= 1:
        raise ValueError(f"specificity must lie in [0, 1], not {specificity}.")

    def pick(tp: Any, fn: Any, tn: Any, fp: Any, label: str) -> Tensor:
        index = ops.argmin(ops.abs(fraction(tn, fp) - specificity), 0, output_type=dtypes.int32)
        return fraction(tp[index], fn[index], label)

    with ops.variable_scope(name, "sensitivity_at_specificity", (predictions, labels, weights)):
        return derived(
            pick,
            outcome_counts(labels, predictions, even_thresholds(num_thresholds), weights),
            metrics_collections,
            updates_collections,
        )


def specificity_at_sensitivity(
    labels: Any,
    predictions: Any,
    sensitivity: float,
    weights: Any = None,
    num_thresholds: int = 200,
    metrics_collections: Any = None,
    updates_collections: Any = None,
    name: str | None = None,
) -> Metric:
    """Track the specificity at the highest threshold whose recall is nearest to the given one."""
    if not 0 <= sensitivity <= 1:
        raise ValueError(f"sensitivity must lie in [0, 1], not {sensitivity}.")

    def pick(tp: Any, fn: Any, tn: Any, fp: Any, label: str) -> Tensor:
        index = -1 - ops.argmin(ops.abs(fraction(tp, fn) - sensitivity)[::-1], 0, output_type=dtypes.int32)
        return fraction(tn[index], fp[index], label)

    cuts = [*even_thresholds(num_thresholds)[:-1], 1 - EPSILON]  # Here alone, TF ends just below 1.
    with ops.variable_scope(name, "specificity_at_sensitivity", (predictions, labels, weights)):
        return derived(
            pick, outcome_counts(labels, predictions, cuts, weights), metrics_collections, updates_collections
        )
