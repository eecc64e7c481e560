"""`model_to_estimator`: a compiled Keras model as an Estimator."""

import os
import re
import tempfile
from collections.abc import Mapping
from typing import Any

from tf1compat import estimator, ops, train
from tf1compat.estimator.base import Estimator
from tf1compat.estimator.configuration import RunConfig
from tf1compat.estimator.specs import EstimatorSpec, ModeKeys
from tf1compat.graph import nest
from tf1compat.graph.graphs import Graph
from tf1compat.keras import models
from tf1compat.keras.engine import naming, state
from tf1compat.keras.optimizers.base import TFOptimizer


def _order_tensors(tensors: Any, names: list[str], role: str) -> list[Any]:
    if isinstance(tensors, Mapping):
        if missing := [name for name in names if name not in tensors]:
            raise KeyError(f"The dictionary of {role} has the keys {sorted(tensors)}, but the model needs {missing}.")
        tensors = [tensors[name] for name in names]
    return [ops.convert_to_tensor(tensor) for tensor in nest.flatten(tensors)]


class _ModelFunction:
    """Builds a copy of the Keras model in each graph that the Estimator makes."""

    def __init__(self, model: models.Model, custom_objects: Any) -> None:
        self._model, self._custom_objects = model, custom_objects or {}
        optimizer = model.optimizer
        self._optimizer_config = None if isinstance(optimizer, TFOptimizer) else optimizer.get_config()

    def clone(self, features: Any = None) -> models.Model:
        model = self._model
        if not model._is_graph_network and not isinstance(model, models.Sequential):
            raise ValueError(f"model_to_estimator needs a Sequential or functional model, got {type(model).__name__}.")
        with naming.custom_object_scope(self._custom_objects):
            if not model._is_graph_network:
                clone = models.clone_model(model)
                clone._set_inputs(features)
                return clone
            if features is not None:
                tensors = _order_tensors(features, model.input_names, "features")
                features = [_conform_features(*pair) for pair in zip(tensors, model.inputs, strict=True)]
            return models.clone_model(model, features)

    def _create_optimizer(self) -> Any:
        global_step = train.get_or_create_global_step()
        if self._optimizer_config is None:
            return TFOptimizer(self._model.optimizer.optimizer, global_step)
        optimizer = type(self._model.optimizer).from_config(self._optimizer_config)
        optimizer.iterations = global_step
        return optimizer

    def __call__(self, features: Any, labels: Any, mode: str) -> EstimatorSpec:
        state.set_learning_phase(mode == ModeKeys.TRAIN)
        model = self.clone(features)
        predictions = dict(zip(model.output_names, model.outputs))
        if mode == ModeKeys.PREDICT:
            return EstimatorSpec(mode, predictions)
        settings = self._model._require_compilation().settings
        targets = [*map(_conform_labels, _order_tensors(labels, model.output_names, "labels"), model.outputs)]
        metrics, weighted_metrics = (
            nest.map_structure(lambda metric: metric._clone() if hasattr(metric, "_clone") else metric, listed)
            for listed in (settings.metrics, settings.weighted_metrics)
        )
        model.compile(
            self._create_optimizer(), settings.loss, metrics, settings.loss_weights, None, weighted_metrics, targets
        )
        stateful_metrics = model._get_objective().stateful_metrics  # type: ignore[union-attr]
        metric_ops = {name: metric._get_estimator_ops() for name, metric in stateful_metrics.items()}
        if mode == ModeKeys.TRAIN:
            model._make_train_function()
            return EstimatorSpec(mode, predictions, model.total_loss, model.train_function.updates_op)
        return EstimatorSpec(mode, predictions, model.total_loss, eval_metric_ops=metric_ops)


def _conform_features(tensor: Any, reference: Any) -> Any:
    tensor = ops.cast(tensor, reference.dtype)
    tensor = tensor[:, None] if (tensor.shape.ndims, reference.shape.ndims) == (1, 2) else ops.identity(tensor)
    tensor.set_shape(reference.shape)
    return tensor


def _conform_labels(tensor: Any, output: Any) -> Any:
    tensor = ops.identity(ops.cast(tensor, output.dtype))
    return tensor[..., None] if tensor.shape.ndims == output.shape.ndims - 1 else tensor


def _save_initial_weights(model: models.Model, model_function: _ModelFunction, directory: str) -> str:
    values = model.get_weights()
    os.makedirs(directory, exist_ok=True)
    with Graph().as_default():
        model_function.clone().set_weights(values)
        train.Saver().save(state.get_session(), prefix := os.path.join(directory, "keras_model.ckpt"))
    return prefix


def model_to_estimator(
    keras_model: models.Model | None = None,
    keras_model_path: Any = None,
    custom_objects: Any = None,
    model_dir: Any = None,
    config: RunConfig | None = None,
    checkpoint_format: str = "saver",
) -> Estimator:
    """Return an Estimator that starts from the weights of a compiled model, or of a saved one."""
    if (keras_model is None) == (keras_model_path is None):
        raise ValueError("Exactly one of `keras_model` and `keras_model_path` must be given.")
    if checkpoint_format != "saver":
        raise NotImplementedError(
            f"model_to_estimator supports only checkpoint_format='saver', got {checkpoint_format!r}."
        )
    model = keras_model or models.load_model(keras_model_path, custom_objects)
    if model.optimizer is None:
        raise ValueError("The Keras model must be compiled before model_to_estimator is called.")
    model_dir = os.fspath(model_dir or (config and config.model_dir) or tempfile.mkdtemp())
    model_function, warm_start = _ModelFunction(model, custom_objects), None
    if model._is_graph_network and model.weights:
        prefix = _save_initial_weights(model, model_function, os.path.join(model_dir, "keras"))
        # The default would leave out weights that are not trainable, such as batch normalization's.
        warm_start = estimator.WarmStartSettings(
            prefix, [re.escape(name) + ":" for name, _ in train.list_variables(prefix)]
        )

    def model_fn(features: Any, labels: Any, mode: str) -> EstimatorSpec:
        return model_function(features, labels, mode)

    return Estimator(model_fn, model_dir, config, warm_start_from=warm_start)
