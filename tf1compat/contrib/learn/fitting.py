"""The Estimator of `tf.contrib.learn`, with `fit` and arrays as input, as a face over `tf.estimator`'s."""

import collections
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tf1compat import estimator, train
from tf1compat.contrib.learn.monitors import replace_monitors_with_hooks
from tf1compat.estimator.base import examples
from tf1compat.estimator.specs import call_with_wanted, parameter_names
from tf1compat.formats import messages
from tf1compat.graph import nest
from tf1compat.graph.defaults import get_default_graph


class ModeKeys:
    """The values of a model_fn's `mode`."""

    TRAIN = "train"
    EVAL = "eval"
    INFER = "infer"


class NotFittedError(ValueError, AttributeError):
    """The model has no checkpoint yet."""


class ModelFnOps(
    collections.namedtuple(
        "ModelFnOps",
        "mode predictions loss train_op eval_metric_ops output_alternatives training_chief_hooks training_hooks"
        " scaffold",
        defaults=(None, None, None, None, None, None, None, None),
    )
):
    """What a model_fn returns."""

    def estimator_spec(self) -> Any:
        """Return the same as an EstimatorSpec."""
        return estimator.EstimatorSpec(**{k: v for k, v in self._asdict().items() if k != "output_alternatives"})


class MetricSpec(
    collections.namedtuple("MetricSpec", "metric_fn prediction_key label_key weight_key", defaults=(None, None, None))
):
    """A metric function, and the keys of the prediction, label and weight that it gets."""

    def create_metric_ops(self, inputs: Any, labels: Any, predictions: Any) -> Any:
        """Return the metric's value and update op."""
        arguments = {
            "labels": labels if self.label_key is None else labels[self.label_key],
            "predictions": predictions if self.prediction_key is None else predictions[self.prediction_key],
            **({} if self.weight_key is None else {"weights": inputs[self.weight_key]}),
        }
        return self.metric_fn(**arguments)


class RunConfig(estimator.RunConfig):
    """A RunConfig with the older order of arguments."""

    def __init__(
        self,
        master: str | None = None,
        num_cores: int = 0,
        log_device_placement: bool = False,
        gpu_memory_fraction: float = 1,
        tf_random_seed: int | None = None,
        save_summary_steps: int = 100,
        save_checkpoints_secs: float | None = 0,
        save_checkpoints_steps: int | None = None,
        keep_checkpoint_max: int = 5,
        keep_checkpoint_every_n_hours: float = 10000,
        log_step_count_steps: int = 100,
        protocol: str | None = None,
        evaluation_master: str = "",
        model_dir: Any = None,
        session_config: Any = None,
        session_creation_timeout_secs: float = 7200,
    ) -> None:
        if save_checkpoints_secs == 0:
            save_checkpoints_secs = None if save_checkpoints_steps else 600
        session_config = session_config or messages.ConfigProto(
            allow_soft_placement=True,
            log_device_placement=log_device_placement,
            intra_op_parallelism_threads=num_cores,
            gpu_options={"per_process_gpu_memory_fraction": gpu_memory_fraction},
        )
        saving = save_summary_steps, save_checkpoints_steps, save_checkpoints_secs
        keeping = keep_checkpoint_max, keep_checkpoint_every_n_hours
        super().__init__(
            model_dir,
            tf_random_seed,
            *saving,
            session_config,
            *keeping,
            log_step_count_steps,
            protocol=protocol,
            session_creation_timeout_secs=session_creation_timeout_secs,
        )
        self._master, self._evaluation_master = master or self._master, evaluation_master


def _input(x: Any, y: Any, input_fn: Any, batch_size: int | None, training: bool = False) -> Any:
    if (x is None) == (input_fn is None):
        raise ValueError("Give either x or input_fn, and not both.")
    if input_fn is not None:
        return input_fn
    x, y = (
        {key: np.asarray(value) for key, value in part.items()}
        if isinstance(part, dict)
        else part
        if part is None
        else np.asarray(part)
        for part in (x, y)
    )
    size = batch_size or len(nest.flatten(x)[0])
    return estimator.inputs.numpy_input_fn(
        x, y, size, None if training else 1, training and batch_size is not None, 4 * size
    )


class _OnceIfConstant(train.SessionRunHook):
    """Ends a prediction after one batch when the input is constants, which never run out."""

    def begin(self) -> None:
        kinds = {op.type for op in get_default_graph().get_operations()}
        self._constant = not any(kind.startswith(("QueueDequeue", "IteratorGetNext", "CountUpTo")) for kind in kinds)

    def after_run(self, run_context: Any, run_values: Any) -> None:
        if self._constant:
            run_context.request_stop()


class Estimator:
    """Fits, evaluates and applies a model_fn that returns ModelFnOps, or predictions, loss and training op."""

    def __init__(
        self,
        model_fn: Any = None,
        model_dir: Any = None,
        config: Any = None,
        params: Any = None,
        feature_engineering_fn: Callable[[Any, Any], Any] | None = None,
    ) -> None:
        if model_fn is None:
            raise ValueError("An Estimator needs a model_fn.")
        self._model_fn, self.params, self._engineer = model_fn, params, feature_engineering_fn
        self._metrics: dict[str, Any] = {}
        self._inner = estimator.Estimator(self._spec, model_dir, config)
        self.model_dir, self.config = self._inner.model_dir, self._inner.config
        self.get_variable_names, self.get_variable_value = (
            self._inner.get_variable_names,
            self._inner.get_variable_value,
        )

    def _spec(self, features: Any, labels: Any, mode: str) -> Any:
        if self._engineer:
            features, labels = self._engineer(features, labels)
        given = dict(zip(parameter_names(self._model_fn), (features, labels)))
        spec = call_with_wanted(
            self._model_fn, **given, mode=mode, params=self.params, config=self.config, model_dir=self.model_dir
        )
        if not isinstance(spec, estimator.EstimatorSpec):
            spec = (spec if isinstance(spec, ModelFnOps) else ModelFnOps(mode, *spec)).estimator_spec()
        if mode != ModeKeys.EVAL:
            return spec
        added = {
            name: (metric if isinstance(metric, MetricSpec) else MetricSpec(metric)).create_metric_ops(
                features, labels, spec.predictions
            )
            for name, metric in self._metrics.items()
        }
        return spec._replace(eval_metric_ops=spec.eval_metric_ops | added)

    def _require_fitted(self) -> None:
        if not self._inner.latest_checkpoint():
            raise NotFittedError(f"There is no trained model in {self.model_dir}: call fit first.")

    def fit(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        steps: int | None = None,
        batch_size: int | None = None,
        monitors: Any = None,
        max_steps: int | None = None,
    ) -> Estimator:
        """Train on arrays or an input_fn. `monitors` are monitors or SessionRunHooks."""
        hooks = replace_monitors_with_hooks(monitors, self)
        self._inner.train(_input(x, y, input_fn, batch_size, training=True), hooks, steps, max_steps)
        return self

    def partial_fit(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        steps: int = 1,
        batch_size: int | None = None,
        monitors: Any = None,
    ) -> Estimator:
        """Train for a few more steps."""
        return self.fit(x, y, input_fn, steps, batch_size, monitors)

    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        feed_fn: Any = None,
        batch_size: int | None = None,
        steps: int | None = None,
        metrics: Any = None,
        name: str | None = None,
        checkpoint_path: Any = None,
        hooks: Any = None,
        log_progress: bool = True,
    ) -> dict[str, Any]:
        """Return the model's metrics and those of the dict `metrics`."""
        if not checkpoint_path:
            self._require_fitted()
        self._metrics, hooks = metrics or {}, [*(hooks or ()), *([train.FeedFnHook(feed_fn)] if feed_fn else [])]
        return self._inner.evaluate(_input(x, y, input_fn, batch_size), steps, hooks, checkpoint_path, name)

    def _batches(self, x: Any, input_fn: Any, batch_size: int | None, outputs: Any) -> Iterator[Any]:
        self._require_fitted()
        return self._inner.predict(_input(x, None, input_fn, batch_size), outputs, [_OnceIfConstant()], None, False)

    def predict(
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        outputs: Any = None,
        as_iterable: bool = True,
        iterate_batches: bool = False,
    ) -> Any:
        """Return the predictions, as an iterator or whole."""
        batches = self._batches(x, input_fn, batch_size, outputs)
        return batches if as_iterable and iterate_batches else gathered(batches, as_iterable)

    def export_savedmodel(
        self,
        export_dir_base: Any,
        serving_input_fn: Callable[[], Any],
        default_output_alternative_key: str | None = None,
        assets_extra: dict[str, str] | None = None,
        as_text: bool = False,
        checkpoint_path: str | None = None,
        *,
        strip_default_attrs: bool = False,
    ) -> bytes:
        """Write a SavedModel whose default signature has every prediction. `serving_input_fn` returns InputFnOps."""
        if default_output_alternative_key is not None:
            raise NotImplementedError("tf1compat exports no output alternatives: omit default_output_alternative_key.")
        if not checkpoint_path:
            self._require_fitted()

        def build_receiver() -> Any:
            features, _, inputs = serving_input_fn()
            return estimator.export.TensorServingInputReceiver(features, inputs)

        options = assets_extra, as_text, checkpoint_path, strip_default_attrs
        return self._inner.export_savedmodel(export_dir_base, build_receiver, *options)


def gathered(batches: Iterator[Any], as_iterable: bool) -> Any:
    """Return an iterator over the examples of some batches, or the batches joined."""
    if as_iterable:
        return (example for batch in batches for example in examples(batch))
    return nest.map_structure(lambda *parts: np.concatenate(parts), *batches)


class SKCompat:
    """An Estimator with scikit-learn's methods."""

    def __init__(self, estimator: Estimator) -> None:
        self._estimator = estimator

    def fit(
        self,
        x: Any,
        y: Any,
        batch_size: int = 128,
        steps: int | None = None,
        max_steps: int | None = None,
        monitors: Any = None,
    ) -> SKCompat:
        """Train on arrays."""
        self._estimator.fit(x, y, None, steps, batch_size, monitors, max_steps)
        return self

    def score(
        self,
        x: Any,
        y: Any,
        batch_size: int = 128,
        steps: int | None = None,
        metrics: Any = None,
        name: str | None = None,
    ) -> dict[str, Any]:
        """Return the metrics for arrays."""
        return self._estimator.evaluate(x, y, batch_size=batch_size, steps=steps, metrics=metrics, name=name)

    def predict(self, x: Any, batch_size: int = 128, outputs: Any = None) -> Any:
        """Return all predictions for an array."""
        return Estimator.predict(self._estimator, x, None, batch_size, outputs, as_iterable=False)
