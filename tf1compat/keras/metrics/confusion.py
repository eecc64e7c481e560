"""Metrics that are computed from counts of right and wrong predictions."""

from typing import Any

import numpy as np

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.keras.engine import state
from tf1compat.keras.engine.weights import as_list
from tf1compat.keras.metrics.base import Metric, broadcast_weights

# For each count: the label, and the prediction.
_OUTCOMES = {
    "true_positives": (True, True),
    "true_negatives": (False, False),
    "false_positives": (False, True),
    "false_negatives": (True, False),
}
_EXCLUDED_SCORE = -1e10


class _ConfusionMetric(Metric):
    """Counts some outcomes at each threshold."""

    true_positives: Any
    true_negatives: Any
    false_positives: Any
    false_negatives: Any
    top_k: int | None = None
    class_id: int | None = None

    def _create_counters(self, thresholds: list[float], outcomes: list[str]) -> None:
        self.thresholds, self._outcomes = thresholds, outcomes
        for outcome in outcomes:
            setattr(self, outcome, self.add_weight(outcome if len(outcomes) > 1 else "accumulator", [len(thresholds)]))

    def _parse_thresholds(self, thresholds: Any, default: float = 0.5) -> list[float]:
        self.init_thresholds = thresholds
        if thresholds is not None and any(t is None or not 0 <= t <= 1 for t in as_list(thresholds)):
            raise ValueError(f"Threshold values must be in [0, 1], got {thresholds}.")
        return as_list(default if thresholds is None else thresholds)

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:  # type: ignore[override]
        y_true, y_pred = self._align(y_true, y_pred)
        weights = broadcast_weights(y_pred, sample_weight)
        if self.top_k is not None:
            chosen = ops.reduce_sum(ops.one_hot(nn.top_k(y_pred, self.top_k)[1], ops.shape(y_pred)[-1]), -2)
            y_pred = y_pred * chosen + _EXCLUDED_SCORE * (1 - chosen)
        if self.class_id is not None:
            y_true, y_pred, weights = (tensor[..., self.class_id] for tensor in (y_true, y_pred, weights))
        labels, weights = ops.reshape(ops.not_equal(y_true, 0), [1, -1]), ops.reshape(weights, [1, -1])
        predictions = ops.reshape(y_pred, [1, -1]) > ops.constant(self.thresholds, self.dtype)[:, None]
        updates = []
        for outcome in self._outcomes:
            label, prediction = _OUTCOMES[outcome]
            matches = (labels if label else ~labels) & (predictions if prediction else ~predictions)
            updates.append(
                getattr(self, outcome).assign_add(ops.reduce_sum(ops.cast(matches, self.dtype) * weights, 1))
            )
        return ops.group(*updates)

    def _compute_share(self, part: str, rest: str) -> Tensor:
        return ops.div_no_nan(getattr(self, part), getattr(self, part) + getattr(self, rest))

    def _unwrap(self, values: Tensor) -> Tensor:
        return values[0] if len(self.thresholds) == 1 else values

    def get_config(self) -> dict[str, Any]:
        config = super().get_config()
        return config | ({"thresholds": self.init_thresholds} if hasattr(self, "init_thresholds") else {})


class _Count(_ConfusionMetric):
    _outcome: str

    def __init__(self, thresholds: Any = None, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self._create_counters(self._parse_thresholds(thresholds), [self._outcome])
        self.accumulator = getattr(self, self._outcome)

    def result(self) -> Tensor:
        return self._unwrap(ops.identity(self.accumulator))


class TruePositives(_Count):
    """The number of positive labels with a prediction above the threshold."""

    _outcome = "true_positives"


class TrueNegatives(_Count):
    """The number of negative labels with a prediction that is not above the threshold."""

    _outcome = "true_negatives"


class FalsePositives(_Count):
    """The number of negative labels with a prediction above the threshold."""

    _outcome = "false_positives"


class FalseNegatives(_Count):
    """The number of positive labels with a prediction that is not above the threshold."""

    _outcome = "false_negatives"


class _TruePositiveShare(_ConfusionMetric):
    _error: str

    def __init__(
        self,
        thresholds: Any = None,
        top_k: int | None = None,
        class_id: int | None = None,
        name: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(name, dtype)
        self.top_k, self.class_id = top_k, class_id
        parsed = self._parse_thresholds(thresholds, 0.5 if top_k is None else _EXCLUDED_SCORE)
        self._create_counters(parsed, ["true_positives", self._error])

    def result(self) -> Tensor:
        return self._unwrap(self._compute_share("true_positives", self._error))


class Precision(_TruePositiveShare):
    """The share of positive predictions that are right."""

    _error = "false_positives"


class Recall(_TruePositiveShare):
    """The share of positive labels that are predicted."""

    _error = "false_negatives"


class _AtOperatingPoint(_ConfusionMetric):
    def _configure(self, value: float, num_thresholds: int) -> None:
        if not 0 <= value <= 1 or num_thresholds <= 0:
            raise ValueError(f"Expected a target in [0, 1] and num_thresholds > 0, got {value} and {num_thresholds}.")
        self.value, self.num_thresholds = value, num_thresholds
        thresholds = [0.5] if num_thresholds == 1 else np.linspace(0, 1, num_thresholds).tolist()
        self._create_counters(thresholds, list(_OUTCOMES))

    def _compute_rates(self) -> tuple[Tensor, Tensor]:
        """Return the sensitivity and the specificity at each threshold."""
        sensitivity = self._compute_share("true_positives", "false_negatives")
        return sensitivity, self._compute_share("true_negatives", "false_positives")

    def _select_nearest(self, values: Tensor, constrained: Tensor) -> Tensor:
        return ops.gather(values, ops.argmin(ops.abs(constrained - self.value), 0))


class SensitivityAtSpecificity(_AtOperatingPoint):
    """The sensitivity at the threshold whose specificity is nearest to the given one."""

    def __init__(
        self, specificity: float, num_thresholds: int = 200, name: str | None = None, dtype: Any = None
    ) -> None:
        super().__init__(name, dtype)
        self.specificity = specificity
        self._configure(specificity, num_thresholds)

    def result(self) -> Tensor:
        return self._select_nearest(*self._compute_rates())


class SpecificityAtSensitivity(_AtOperatingPoint):
    """The specificity at the threshold whose sensitivity is nearest to the given one."""

    def __init__(
        self, sensitivity: float, num_thresholds: int = 200, name: str | None = None, dtype: Any = None
    ) -> None:
        super().__init__(name, dtype)
        self.sensitivity = sensitivity
        self._configure(sensitivity, num_thresholds)

    def result(self) -> Tensor:
        return self._select_nearest(*self._compute_rates()[::-1])


class AUC(_ConfusionMetric):
    """The area under the "ROC" or "PR" curve, from a finite number of thresholds."""

    def __init__(
        self,
        num_thresholds: int = 200,
        curve: str = "ROC",
        summation_method: str = "interpolation",
        name: str | None = None,
        dtype: Any = None,
        thresholds: Any = None,
    ) -> None:
        super().__init__(name, dtype)
        self.curve, self.summation_method = curve.upper(), summation_method.lower()
        if self.curve not in ("ROC", "PR") or self.summation_method not in ("interpolation", "minoring", "majoring"):
            raise ValueError(f"Invalid curve {curve!r} or summation_method {summation_method!r}.")
        if thresholds is None and num_thresholds <= 1:
            raise ValueError(f"num_thresholds must be above 1, got {num_thresholds}.")
        inner = np.linspace(0, 1, num_thresholds)[1:-1].tolist() if thresholds is None else sorted(thresholds)
        self.num_thresholds = len(inner) + 2
        self._create_counters([-state.epsilon(), *inner, 1 + state.epsilon()], list(_OUTCOMES))

    def _interpolate_pr_area(self) -> Tensor:
        """Integrate precision with true and false positives linear between thresholds (Davis and Goadrich, 2006)."""
        hits, predicted = ops.identity(self.true_positives), self.true_positives + self.false_positives
        added_hits = hits[:-1] - hits[1:]
        slope = ops.div_no_nan(added_hits, ops.maximum(predicted[:-1] - predicted[1:], 0))
        intercept = hits[1:] - slope * predicted[1:]
        is_defined = (predicted[:-1] > 0) & (predicted[1:] > 0)
        ratio = ops.where(is_defined, ops.div_no_nan(predicted[:-1], predicted[1:]), ops.ones_like(slope))
        positives = (self.true_positives + self.false_negatives)[1:]
        return ops.reduce_sum(ops.div_no_nan(slope * (added_hits + intercept * ops.log(ratio)), positives))

    def result(self) -> Tensor:
        if (self.curve, self.summation_method) == ("PR", "interpolation"):
            return self._interpolate_pr_area()
        recall = self._compute_share("true_positives", "false_negatives")
        if self.curve == "ROC":
            x, y = self._compute_share("false_positives", "true_negatives"), recall
        else:
            x, y = recall, self._compute_share("true_positives", "false_positives")
        bound = {"minoring": ops.minimum, "majoring": ops.maximum}.get(self.summation_method)
        heights = bound(y[:-1], y[1:]) if bound else (y[:-1] + y[1:]) / 2
        return ops.reduce_sum((x[:-1] - x[1:]) * heights)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"thresholds": self.thresholds[1:-1]}


class MeanIoU(Metric):
    """The intersection over union, averaged over the classes that occur."""

    def __init__(self, num_classes: int, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(name, dtype)
        self.num_classes = num_classes
        self.total_cm = self.add_weight("total_confusion_matrix", [num_classes] * 2, dtype=dtypes.float64)

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> Any:  # type: ignore[override]
        y_true, y_pred = self._align(y_true, y_pred)
        weights = ops.reshape(ops.cast(broadcast_weights(y_true, sample_weight), dtypes.float64), [-1])
        rows, columns = (ops.reshape(ops.cast(tensor, dtypes.int64), [-1]) for tensor in (y_true, y_pred))
        return self.total_cm.assign_add(
            ops.confusion_matrix(rows, columns, self.num_classes, dtypes.float64, weights=weights)
        )

    def result(self) -> Tensor:
        intersection = ops.diag_part(self.total_cm)
        union = ops.reduce_sum(self.total_cm, 0) + ops.reduce_sum(self.total_cm, 1) - intersection
        class_count = ops.reduce_sum(ops.cast(ops.not_equal(union, 0), dtypes.float64))
        return ops.cast(ops.div_no_nan(ops.reduce_sum(ops.div_no_nan(intersection, union)), class_count), self.dtype)
