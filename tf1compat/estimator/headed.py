"""The canned Estimators that take their head as an argument."""

from typing import Any

from tf1compat import nn
from tf1compat.estimator.bodies import Body, Deep, linear_body
from tf1compat.estimator.canned import Canned, combined_bodies


class BaselineEstimator(Canned):
    """A model that ignores the features, and learns one set of logits."""

    def __init__(self, head: Any, model_dir: Any = None, optimizer: Any = "Ftrl", config: Any = None) -> None:
        super().__init__([Body(optimizer, 0.3)], head, model_dir, config, None)


class LinearEstimator(Canned):
    """A model whose logits are a weighted sum of feature columns."""

    def __init__(
        self,
        head: Any,
        feature_columns: Any,
        model_dir: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        partitioner: Any = None,
        sparse_combiner: str = "sum",
    ) -> None:
        body = linear_body(optimizer, 0.2, feature_columns, partitioner, sparse_combiner)
        super().__init__([body], head, model_dir, config, None)


class DNNEstimator(Canned):
    """A model with dense layers over feature columns."""

    def __init__(
        self,
        head: Any,
        hidden_units: Any,
        feature_columns: Any,
        model_dir: Any = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = nn.relu,
        dropout: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        batch_norm: bool = False,
    ) -> None:
        layout = hidden_units, activation_fn, dropout, batch_norm
        body = Deep(optimizer, 0.05, tuple(feature_columns), input_layer_partitioner, *layout)
        super().__init__([body], head, model_dir, config, warm_start_from)


class DNNLinearCombinedEstimator(Canned):
    """A model that adds the logits of a linear and a deep one."""

    def __init__(
        self,
        head: Any,
        model_dir: Any = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Any = None,
        dnn_activation_fn: Any = nn.relu,
        dnn_dropout: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        partitioner, layout = input_layer_partitioner, (dnn_hidden_units, dnn_activation_fn, dnn_dropout, False)
        deep = Deep(dnn_optimizer, 0.001, tuple(dnn_feature_columns or ()), partitioner, *layout)
        linear = linear_body(linear_optimizer, 0.005, linear_feature_columns, partitioner, linear_sparse_combiner)
        super().__init__(combined_bodies(deep, linear), head, model_dir, config, None)
