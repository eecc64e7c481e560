"""`keras.models`: how standalone Keras weights losses, averages metrics and reports progress."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Tensor
from tf1compat.keras import metrics, models
from tf1compat.keras.callbacks.base import Callback
from tf1compat.keras.engine import network, state
from tf1compat.keras.engine.calls import get_mask
from tf1compat.keras.engine.weights import deduplicate
from tf1compat.keras.losses import Loss, multiply_leading_axes
from tf1compat.keras.training import objective, sources
from tf1compat.standalone_keras import losses, optimizers, reporting
from tf1compat.standalone_keras.base_layer import Layer, adapt_class, register_adapter
from tf1compat.standalone_keras.layers import Input, InputLayer
from tf1compat.standalone_keras.legacy_arguments import rename_arguments

__all__ = [
    "Input",
    "InputLayer",
    "Model",
    "Sequential",
    "load_model",
    "model_from_config",
    "model_from_json",
    "model_from_yaml",
]


def get_metric(identifier: Any) -> Any:
    """Return the metric that a name stands for."""
    return losses.find_override(identifier) or metrics.get(identifier)


def _average_scores(scores: Any, output: Tensor, weight: Tensor | None) -> Tensor:
    """Return the mean over the steps that are not masked, and the samples whose weight is not zero."""
    scores = ops.convert_to_tensor(scores)
    scores = scores if scores.dtype.is_floating else ops.cast(scores, state.floatx())
    if (mask := get_mask(output)) is not None:
        mask = ops.cast(mask, scores.dtype)
        scores = multiply_leading_axes(scores, mask) / ops.reduce_mean(mask)
    if weight is not None:
        scores = multiply_leading_axes(scores, weight) / ops.reduce_mean(
            ops.cast(ops.not_equal(weight, 0), scores.dtype)
        )
    return ops.reduce_mean(scores)


class _Objective(objective.Objective):
    get_loss = staticmethod(losses.get)
    get_metric = staticmethod(get_metric)

    def _compute_loss(self, endpoint: objective.Endpoint) -> Tensor:
        if isinstance(endpoint.loss, Loss):
            return super()._compute_loss(endpoint)
        return _average_scores(endpoint.loss(endpoint.target, endpoint.output), endpoint.output, endpoint.sample_weight)

    def _report_output_loss(self, name: str, loss: Tensor) -> None:
        self._report(name, loss)

    def _add_metric(self, name: str, metric: Any, endpoint: objective.Endpoint, weight: Tensor | None) -> None:
        if isinstance(metric, metrics.Metric):
            super()._add_metric(name, metric, endpoint, weight)
            return
        result = _average_scores(metric(endpoint.target, endpoint.output), endpoint.output, weight)
        is_stateful = isinstance(metric, Layer) and metric.stateful
        with control_dependencies([u for u in metric.updates if not isinstance(u, tuple)] if is_stateful else []):
            self._report(name, ops.identity(result), metric if is_stateful else None)


@register_adapter(network.Network)
class Network(Layer, network.Network):  # type: ignore[misc]
    """A model's structure. Freezing it leaves its layers' own flags alone."""

    _first_node_index = 1
    uses_learning_phase = property(lambda self: self._has_learning_phase())  # type: ignore[assignment]

    def _has_learning_phase(self) -> bool:
        with self._get_graph().as_default():
            return state.graph_state().phase_placeholder is not None

    @property
    def trainable(self) -> bool:
        return self._trainable

    @trainable.setter
    def trainable(self, value: bool) -> None:
        self._trainable = value

    @property
    def layers(self) -> list[Any]:
        # Programs pop layers off this list.
        return self._layers if self._route and not isinstance(self, models.Sequential) else super().layers

    @property
    def weights(self) -> list[Any]:
        return deduplicate(self.trainable_weights + self.non_trainable_weights)

    def _list_exchanged_weights(self) -> list[Any]:
        return super().weights

    def _can_insert_layer(self, tensor: Any) -> bool:
        return False

    def _format_title(self) -> list[str]:
        return []


def _accept_legacy_arguments(method: Callable[..., Any]) -> Callable[..., Any]:
    parameters = inspect.signature(method).parameters

    @functools.wraps(method)
    def call_renamed(self: Any, *args: Any, **kwargs: Any) -> Any:
        batch_size = getattr(kwargs.get("generator", args[0] if args else None), "batch_size", None)
        if "samples_per_epoch" in kwargs and batch_size:
            kwargs["samples_per_epoch"] //= batch_size
        return method(self, *args, **rename_arguments(kwargs, parameters))

    return call_renamed


@register_adapter(models.Model)
class Model(Network, models.Model):  # type: ignore[misc]
    """Layers joined by the route from `inputs` to `outputs`, or by a subclass's `call`."""

    _keras_version = "2.2.4"
    _objective_class = _Objective
    _compounds_shuffles = True
    _create_logs = reporting.Logs
    _get_optimizer = staticmethod(optimizers.get)
    fit_generator = _accept_legacy_arguments(models.Model.fit_generator)
    evaluate_generator = _accept_legacy_arguments(models.Model.evaluate_generator)
    predict_generator = _accept_legacy_arguments(models.Model.predict_generator)

    @property
    def metrics(self) -> Any:
        return vars(self).get("_assigned_metrics", self._compilation and self._compilation.settings.metrics) or []

    @metrics.setter
    def metrics(self, value: Any) -> None:
        self._assigned_metrics = value

    def add_metric(self, value: Any, name: str | None = None) -> None:  # type: ignore[override]
        if self._get_objective() is None:
            super().add_metric(value, name)
        else:  # Programs for Keras 2.3 call it after `compile`, and may have listed the name themselves.
            self.metrics_tensors.append(ops.reduce_mean(value))
            self.metrics_names += [name] * (len(self.metrics_names) <= len(self.metrics_tensors))

    def _choose_weights_format(self, path: Any) -> str:
        return "h5"

    def _add_progress_logger(self, callbacks: list[Callback], count_mode: str) -> None:
        callbacks.insert(0, reporting.ProgbarLogger(count_mode, self._list_stateful_metric_names()))

    def _weighs_test_steps(self, source: sources.BatchSource) -> bool:
        return True

    def _describe_validation_data(self, source: sources.BatchSource | None) -> Any:
        if not isinstance(source, sources.ArraySource):
            return None
        return [
            np.ones(source.sample_count or 0, state.floatx()) if array is None else array for array in source.arrays
        ]

    def _list_layer_updates(self) -> list[Any]:
        # Keras collects them at the first step, when `trainable` may have changed since `compile`.
        return self._select_computable(self.updates)


Sequential = adapt_class(models.Sequential)
_loader = models.ModelLoader(Model)
load_model, model_from_config = _loader.load_model, _loader.model_from_config
model_from_json, model_from_yaml = _loader.model_from_json, _loader.model_from_yaml
