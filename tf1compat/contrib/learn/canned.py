"""The linear and deep models of `tf.contrib.learn`, which train on the mean loss."""

import dataclasses
import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat import losses, nn, ops, train
from tf1compat.contrib import layers
from tf1compat.contrib.learn.fitting import Estimator, ModeKeys, gathered
from tf1compat.estimator.bodies import Body, Deep, linear_body
from tf1compat.estimator.canned import combined_bodies, minimize_bodies
from tf1compat.estimator.extending import clip_gradients_by_norm
from tf1compat.estimator.heads import Classification, Head, Regression
from tf1compat.graph.defaults import control_dependencies


def infer_real_valued_columns_from_input(x: Any) -> list[Any]:
    """Return a real-valued column for an array, or one for each array of a dict."""
    arrays = {key: np.asarray(value) for key, value in (x if isinstance(x, dict) else {"": x}).items()}
    return [layers.real_valued_column(key, int(np.prod(array.shape[1:]))) for key, array in sorted(arrays.items())]


def _clip_optimizer(body: Body, clip_norm: float) -> Callable[[], train.Optimizer]:
    return lambda: clip_gradients_by_norm(body.make_optimizer(), clip_norm)


class _Canned(Estimator):
    _main_output: str
    _step_increment = 1  # TF's wide and deep models count each step twice by default.

    def __init__(
        self, bodies: list[Body], head: Head, model_dir: Any, config: Any, engineer: Any, clip: Any, **unsupported: Any
    ) -> None:
        if refused := [name for name, value in unsupported.items() if value]:
            raise NotImplementedError(f"tf1compat's contrib.learn models do not take {' or '.join(refused)}.")

        if clip:
            bodies = [dataclasses.replace(body, optimizer=_clip_optimizer(body, clip)) for body in bodies]

        def minimize(loss: Any) -> Any:
            step = train.get_global_step()
            if len(bodies) == 1:
                return bodies[0].make_optimizer().minimize(loss, step)
            with control_dependencies([minimize_bodies(bodies, loss)]):
                return ops.assign_add(step, self._step_increment - 1).op

        def model_fn(features: Any, labels: Any, mode: str, config: Any) -> Any:
            features = features if isinstance(features, dict) else {"": features}
            arguments = features, head.logits_dimension, mode == ModeKeys.TRAIN, config.num_ps_replicas
            logits = functools.reduce(operator.add, [body.logits(*arguments) for body in bodies])
            spec = head.create_estimator_spec(features, mode, logits, labels, train_op_fn=minimize)
            return spec._replace(predictions=self._renamed(spec.predictions))

        super().__init__(model_fn, model_dir, config, feature_engineering_fn=engineer)

    def _renamed(self, predictions: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def _output(self, key: str, x: Any, input_fn: Any, batch_size: int | None, as_iterable: bool) -> Any:
        return gathered((batch[key] for batch in self._batches(x, input_fn, batch_size, [key])), as_iterable)

    def predict(
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        outputs: Any = None,
        as_iterable: bool = True,
        iterate_batches: bool = False,
    ) -> Any:
        """Return the classes or scores, or dicts of the named `outputs`."""
        if outputs:
            return super().predict(x, input_fn, batch_size, outputs, as_iterable, iterate_batches)
        return self._output(self._main_output, x, input_fn, batch_size, as_iterable)


class _Classifier(_Canned):
    _main_output = "classes"

    def _renamed(self, predictions: dict[str, Any]) -> dict[str, Any]:
        kept = {key: predictions[key] for key in ("logits", "logistic", "probabilities") if key in predictions}
        return kept | {"classes": predictions["class_ids"][:, 0]}

    def predict_classes(
        self, x: Any = None, input_fn: Any = None, batch_size: int | None = None, as_iterable: bool = True
    ) -> Any:
        """Return each example's class."""
        return self._output("classes", x, input_fn, batch_size, as_iterable)

    def predict_proba(
        self, x: Any = None, input_fn: Any = None, batch_size: int | None = None, as_iterable: bool = True
    ) -> Any:
        """Return each example's probabilities."""
        return self._output("probabilities", x, input_fn, batch_size, as_iterable)


class _Regressor(_Canned):
    _main_output = "scores"

    def _renamed(self, predictions: dict[str, Any]) -> dict[str, Any]:
        scores = predictions["predictions"]
        return {"scores": ops.squeeze(scores, 1) if scores.shape[1] == 1 else scores}

    def predict_scores(
        self, x: Any = None, input_fn: Any = None, batch_size: int | None = None, as_iterable: bool = True
    ) -> Any:
        """Return each example's value."""
        return self._output("scores", x, input_fn, batch_size, as_iterable)


class DNNClassifier(_Classifier):
    """A deep classifier over feature columns."""

    def __init__(
        self,
        hidden_units: Any,
        feature_columns: Any,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column_name: Any = None,
        optimizer: Any = None,
        activation_fn: Any = nn.relu,
        dropout: Any = None,
        gradient_clip_norm: Any = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        embedding_lr_multipliers: Any = None,
        input_layer_min_slice_size: Any = None,
        label_keys: Any = None,
    ) -> None:
        body = Deep(
            optimizer or "Adagrad", 0.05, tuple(feature_columns), None, hidden_units, activation_fn, dropout, False
        )
        head = Classification(n_classes, weight_column_name, None, losses.Reduction.MEAN)
        super().__init__(
            [body],
            head,
            model_dir,
            config,
            feature_engineering_fn,
            gradient_clip_norm,
            enable_centered_bias=enable_centered_bias,
            embedding_lr_multipliers=embedding_lr_multipliers,
            label_keys=label_keys,
        )


class DNNRegressor(_Regressor):
    """A deep regressor over feature columns."""

    def __init__(
        self,
        hidden_units: Any,
        feature_columns: Any,
        model_dir: Any = None,
        weight_column_name: Any = None,
        optimizer: Any = None,
        activation_fn: Any = nn.relu,
        dropout: Any = None,
        gradient_clip_norm: Any = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        label_dimension: int = 1,
        embedding_lr_multipliers: Any = None,
        input_layer_min_slice_size: Any = None,
    ) -> None:
        body = Deep(
            optimizer or "Adagrad", 0.05, tuple(feature_columns), None, hidden_units, activation_fn, dropout, False
        )
        head = Regression(label_dimension, weight_column_name, losses.Reduction.MEAN)
        super().__init__(
            [body],
            head,
            model_dir,
            config,
            feature_engineering_fn,
            gradient_clip_norm,
            enable_centered_bias=enable_centered_bias,
            embedding_lr_multipliers=embedding_lr_multipliers,
        )


class LinearClassifier(_Classifier):
    """A linear classifier over feature columns."""

    def __init__(
        self,
        feature_columns: Any,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column_name: Any = None,
        optimizer: Any = None,
        gradient_clip_norm: Any = None,
        enable_centered_bias: bool = False,
        _joint_weight: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        label_keys: Any = None,
    ) -> None:
        body = linear_body(optimizer or "Ftrl", 0.2, feature_columns, None, "sum")
        head = Classification(n_classes, weight_column_name, None, losses.Reduction.MEAN)
        super().__init__(
            [body],
            head,
            model_dir,
            config,
            feature_engineering_fn,
            gradient_clip_norm,
            enable_centered_bias=enable_centered_bias,
            label_keys=label_keys,
        )


class LinearRegressor(_Regressor):
    """A linear regressor over feature columns."""

    def __init__(
        self,
        feature_columns: Any,
        model_dir: Any = None,
        weight_column_name: Any = None,
        optimizer: Any = None,
        gradient_clip_norm: Any = None,
        enable_centered_bias: bool = False,
        label_dimension: int = 1,
        _joint_weights: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
    ) -> None:
        body = linear_body(optimizer or "Ftrl", 0.2, feature_columns, None, "sum")
        head = Regression(label_dimension, weight_column_name, losses.Reduction.MEAN)
        super().__init__(
            [body],
            head,
            model_dir,
            config,
            feature_engineering_fn,
            gradient_clip_norm,
            enable_centered_bias=enable_centered_bias,
        )


def _make_combined_bodies(arguments: dict[str, Any]) -> list[Body]:
    """Return the deep and the linear part, given the constructor's `locals()`."""
    layout = arguments["dnn_hidden_units"], arguments["dnn_activation_fn"], arguments["dnn_dropout"], False
    deep = Deep(
        arguments["dnn_optimizer"] or "Adagrad", 0.05, tuple(arguments["dnn_feature_columns"] or ()), None, *layout
    )
    linear = linear_body(arguments["linear_optimizer"] or "Ftrl", 0.2, arguments["linear_feature_columns"], None, "sum")
    return combined_bodies(deep, linear)


class DNNLinearCombinedClassifier(_Classifier):
    """A wide and deep classifier."""

    def __init__(
        self,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column_name: Any = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = None,
        _joint_linear_weights: bool = False,
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = None,
        dnn_hidden_units: Any = None,
        dnn_activation_fn: Any = nn.relu,
        dnn_dropout: Any = None,
        gradient_clip_norm: Any = None,
        enable_centered_bias: bool = False,
        config: Any = None,
        feature_engineering_fn: Any = None,
        embedding_lr_multipliers: Any = None,
        input_layer_min_slice_size: Any = None,
        label_keys: Any = None,
        fix_global_step_increment_bug: bool = False,
    ) -> None:
        bodies = _make_combined_bodies(locals())
        self._step_increment = 1 if fix_global_step_increment_bug else 2
        super().__init__(
            bodies,
            Classification(n_classes, weight_column_name, None, losses.Reduction.MEAN),
            model_dir,
            config,
            feature_engineering_fn,
            gradient_clip_norm,
            enable_centered_bias=enable_centered_bias,
            embedding_lr_multipliers=embedding_lr_multipliers,
            label_keys=label_keys,
        )


class DNNLinearCombinedRegressor(_Regressor):
    """A wide and deep regressor."""

    def __init__(
        self,
        model_dir: Any = None,
        weight_column_name: Any = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = None,
        _joint_linear_weights: bool = False,
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = None,
        dnn_hidden_units: Any = None,
        dnn_activation_fn: Any = nn.relu,
        dnn_dropout: Any = None,
        gradient_clip_norm: Any = None,
        enable_centered_bias: bool = False,
        label_dimension: int = 1,
        config: Any = None,
        feature_engineering_fn: Any = None,
        embedding_lr_multipliers: Any = None,
        input_layer_min_slice_size: Any = None,
        fix_global_step_increment_bug: bool = False,
    ) -> None:
        bodies = _make_combined_bodies(locals())
        self._step_increment = 1 if fix_global_step_increment_bug else 2
        super().__init__(
            bodies,
            Regression(label_dimension, weight_column_name, losses.Reduction.MEAN),
            model_dir,
            config,
            feature_engineering_fn,
            gradient_clip_norm,
            enable_centered_bias=enable_centered_bias,
            embedding_lr_multipliers=embedding_lr_multipliers,
        )
