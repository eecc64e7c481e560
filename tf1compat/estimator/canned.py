"""The canned Estimators: each is one or two bodies under a head."""

import functools
import operator
from typing import Any

from tf1compat import feature_column, nn, ops, train
from tf1compat.estimator.base import Estimator
from tf1compat.estimator.bodies import Body, Deep, Linear, linear_body
from tf1compat.estimator.heads import Classification, Head, Regression
from tf1compat.estimator.specs import EstimatorSpec, ModeKeys
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies


def minimize_bodies(bodies: list[Body], loss: Any) -> Any:
    """Return an op that updates each body's variables with its own optimizer, and increments the global step."""
    step = train.get_global_step()
    if len(bodies) == 1:
        # TF makes the slots inside the model's scope, which shows in their checkpoint keys.
        with ops.variable_scope(bodies[0].scope if bodies[0].owns_slots else ops.get_variable_scope()):
            return bodies[0].make_optimizer().minimize(loss, step)
    updates = [body.make_optimizer().minimize(loss, var_list=ops.trainable_variables(body.scope)) for body in bodies]
    with control_dependencies(updates):
        return ops.assign_add(step, 1).op


class Canned(Estimator):
    """The sum of some bodies' logits, under a head."""

    def __init__(self, bodies: list[Body], head: Head, model_dir: Any, config: Any, warm_start_from: Any) -> None:
        def model_fn(features: Any, labels: Any, mode: str, config: Any) -> EstimatorSpec:
            if not isinstance(features, dict):
                raise ValueError(f"The features must be a dict of tensors, not a {type(features).__name__}.")
            parts = [
                body.logits(features, head.logits_dimension, mode == ModeKeys.TRAIN, config.num_ps_replicas)
                for body in bodies
            ]
            return head.create_estimator_spec(
                features,
                mode,
                functools.reduce(operator.add, parts),
                labels,
                train_op_fn=functools.partial(minimize_bodies, bodies),
            )

        super().__init__(model_fn, model_dir, config, warm_start_from=warm_start_from)


def combined_bodies(deep: Deep, linear: Linear) -> list[Body]:
    """Return those of the two that have columns."""
    if not (deep.columns or linear.columns):
        raise ValueError("Give linear_feature_columns, dnn_feature_columns or both.")
    if deep.columns and not deep.hidden_units:
        raise ValueError("dnn_feature_columns need dnn_hidden_units.")
    return [body for body in (deep, linear) if body.columns]


class BaselineClassifier(Canned):
    """A classifier that ignores the features, and learns the average label."""

    def __init__(
        self,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        loss_reduction: str = "weighted_sum",
    ) -> None:
        bodies = [Body(optimizer, 0.3)]
        head = Classification(n_classes, weight_column, label_vocabulary, loss_reduction)
        super().__init__(bodies, head, model_dir, config, None)


class BaselineRegressor(Canned):
    """A regressor that ignores the features, and learns the average label."""

    def __init__(
        self,
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        loss_reduction: str = "weighted_sum",
    ) -> None:
        bodies = [Body(optimizer, 0.3)]
        head = Regression(label_dimension, weight_column, loss_reduction)
        super().__init__(bodies, head, model_dir, config, None)


class LinearClassifier(Canned):
    """A classifier whose logits are a weighted sum of feature columns."""

    def __init__(
        self,
        feature_columns: Any,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        partitioner: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = "weighted_sum",
        sparse_combiner: str = "sum",
    ) -> None:
        bodies = [linear_body(optimizer, 0.2, feature_columns, partitioner, sparse_combiner)]
        head = Classification(n_classes, weight_column, label_vocabulary, loss_reduction)
        super().__init__(list(bodies), head, model_dir, config, warm_start_from)


class LinearRegressor(Canned):
    """A regressor whose logits are a weighted sum of feature columns."""

    def __init__(
        self,
        feature_columns: Any,
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        partitioner: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = "weighted_sum",
        sparse_combiner: str = "sum",
    ) -> None:
        bodies = [linear_body(optimizer, 0.2, feature_columns, partitioner, sparse_combiner)]
        head = Regression(label_dimension, weight_column, loss_reduction)
        super().__init__(list(bodies), head, model_dir, config, warm_start_from)


class DNNClassifier(Canned):
    """A classifier with dense layers over feature columns."""

    def __init__(
        self,
        hidden_units: Any,
        feature_columns: Any,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Any = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = nn.relu,
        dropout: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = "weighted_sum",
        batch_norm: bool = False,
    ) -> None:
        bodies = [
            Deep(
                optimizer,
                0.05,
                tuple(feature_columns),
                input_layer_partitioner,
                hidden_units,
                activation_fn,
                dropout,
                batch_norm,
            )
        ]
        head = Classification(n_classes, weight_column, label_vocabulary, loss_reduction)
        super().__init__(list(bodies), head, model_dir, config, warm_start_from)


class DNNRegressor(Canned):
    """A regressor with dense layers over feature columns."""

    def __init__(
        self,
        hidden_units: Any,
        feature_columns: Any,
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = nn.relu,
        dropout: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = "weighted_sum",
        batch_norm: bool = False,
    ) -> None:
        bodies = [
            Deep(
                optimizer,
                0.05,
                tuple(feature_columns),
                input_layer_partitioner,
                hidden_units,
                activation_fn,
                dropout,
                batch_norm,
            )
        ]
        head = Regression(label_dimension, weight_column, loss_reduction)
        super().__init__(list(bodies), head, model_dir, config, warm_start_from)


class DNNLinearCombinedClassifier(Canned):
    """A classifier that adds the logits of a linear and a deep model."""

    def __init__(
        self,
        model_dir: Any = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Any = None,
        dnn_activation_fn: Any = nn.relu,
        dnn_dropout: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = "weighted_sum",
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        bodies = combined_bodies(
            Deep(
                dnn_optimizer,
                0.001,
                tuple(dnn_feature_columns or ()),
                input_layer_partitioner,
                dnn_hidden_units,
                dnn_activation_fn,
                dnn_dropout,
                batch_norm,
            ),
            linear_body(
                linear_optimizer, 0.005, linear_feature_columns, input_layer_partitioner, linear_sparse_combiner
            ),
        )
        head = Classification(n_classes, weight_column, label_vocabulary, loss_reduction)
        super().__init__(bodies, head, model_dir, config, warm_start_from)


class DNNLinearCombinedRegressor(Canned):
    """A regressor that adds the logits of a linear and a deep model."""

    def __init__(
        self,
        model_dir: Any = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Any = None,
        dnn_activation_fn: Any = nn.relu,
        dnn_dropout: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = "weighted_sum",
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        bodies = combined_bodies(
            Deep(
                dnn_optimizer,
                0.001,
                tuple(dnn_feature_columns or ()),
                input_layer_partitioner,
                dnn_hidden_units,
                dnn_activation_fn,
                dnn_dropout,
                batch_norm,
            ),
            linear_body(
                linear_optimizer, 0.005, linear_feature_columns, input_layer_partitioner, linear_sparse_combiner
            ),
        )
        head = Regression(label_dimension, weight_column, loss_reduction)
        super().__init__(bodies, head, model_dir, config, warm_start_from)


def regressor_parse_example_spec(
    feature_columns: Any,
    label_key: str,
    label_dtype: Any = dtypes.float32,
    label_default: Any = None,
    label_dimension: int = 1,
    weight_column: Any = None,
) -> dict[str, Any]:
    """Return the spec that parses a regressor's features, label and weight from Examples."""
    if isinstance(weight_column, str):
        weight_column = feature_column.numeric_column(weight_column)
    spec = feature_column.make_parse_example_spec([*feature_columns, *([weight_column] if weight_column else [])])
    if label_key in spec:
        raise ValueError(f"The label '{label_key}' is a feature too.")
    return spec | {label_key: ops.FixedLenFeature((label_dimension,), label_dtype, label_default)}


def classifier_parse_example_spec(
    feature_columns: Any,
    label_key: str,
    label_dtype: Any = dtypes.int64,
    label_default: Any = None,
    weight_column: Any = None,
) -> dict[str, Any]:
    """Return the spec that parses a classifier's features, label and weight from Examples."""
    return regressor_parse_example_spec(feature_columns, label_key, label_dtype, label_default, 1, weight_column)
