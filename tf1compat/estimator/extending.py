"""Functions that make an Estimator, or its optimizer, from another."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops, train
from tf1compat.estimator.base import Estimator
from tf1compat.estimator.export.outputs import PredictOutput
from tf1compat.estimator.specs import EstimatorSpec, ModeKeys, call_with_wanted, parameter_names


def _amended(estimator: Estimator, when: str, amend: Callable[..., EstimatorSpec]) -> Estimator:
    def model_fn(features: Any, labels: Any, mode: str, config: Any) -> EstimatorSpec:
        spec = estimator.model_fn(features, labels, mode, config)
        return amend(spec, features=features, labels=labels, config=config) if mode == when else spec

    return Estimator(model_fn, estimator.model_dir, estimator.config, warm_start_from=estimator._warm_start_settings)


def add_metrics(estimator: Estimator, metric_fn: Callable[..., Any]) -> Estimator:
    """Return an Estimator that also evaluates the dict of metrics that `metric_fn` makes."""
    if unknown := set(parameter_names(metric_fn)) - {"features", "labels", "predictions", "config"}:
        raise ValueError(f"A metric_fn takes any of features, labels, predictions and config, and not {unknown}.")

    def amend(spec: EstimatorSpec, **offered: Any) -> EstimatorSpec:
        more = call_with_wanted(metric_fn, predictions=spec.predictions, **offered)
        return spec._replace(eval_metric_ops=spec.eval_metric_ops | more)

    return _amended(estimator, ModeKeys.EVAL, amend)


def forward_features(estimator: Estimator, keys: Any = None, sparse_default_values: Any = None) -> Estimator:
    """Return an Estimator whose predictions also hold some features, by default all."""

    def amend(spec: EstimatorSpec, features: Any, **_: Any) -> EstimatorSpec:
        passed = {}
        for key in features if keys is None else [keys] if isinstance(keys, str) else keys:
            if key not in features or key in spec.predictions:
                raise ValueError(f"'{key}' must be a feature, and not a prediction already.")
            passed[key] = features[key]
            if key in (sparse_default_values or ()):
                passed[key] = ops.sparse_tensor_to_dense(passed[key], sparse_default_values[key])
        outputs = {
            name: PredictOutput(output.outputs | passed) if isinstance(output, PredictOutput) else output
            for name, output in spec.export_outputs.items()
        }
        return spec._replace(predictions=spec.predictions | passed, export_outputs=outputs)

    return _amended(estimator, ModeKeys.PREDICT, amend)


class DelegatingOptimizer(train.Optimizer):
    """Leaves gradients, updates and slots to another optimizer."""

    def __init__(self, optimizer: Any, name: str) -> None:
        super().__init__(False, name)
        self._opt = optimizer

    def compute_gradients(self, *args: Any, **kwargs: Any) -> Any:
        return self._opt.compute_gradients(*args, **kwargs)

    def apply_gradients(self, *args: Any, **kwargs: Any) -> Any:
        return self._opt.apply_gradients(*args, **kwargs)

    def get_slot(self, *args: Any, **kwargs: Any) -> Any:
        return self._opt.get_slot(*args, **kwargs)

    def get_slot_names(self) -> Any:
        return self._opt.get_slot_names()

    def variables(self) -> Any:
        return self._opt.variables()


def clip_gradients_by_norm(optimizer: Any, clip_norm: Any) -> Any:
    """Return an optimizer that limits the global norm of the gradients before it applies them."""

    class Clipping(DelegatingOptimizer):
        def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
            gradients, variables = zip(*grads_and_vars)
            clipped, _ = ops.clip_by_global_norm(gradients, clip_norm)
            return optimizer.apply_gradients(list(zip(clipped, variables)), global_step, name)

    return Clipping(optimizer, "ClipByNorm" + optimizer.get_name())
