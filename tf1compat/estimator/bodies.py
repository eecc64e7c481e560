"""Bodies: the parts of a canned Estimator that lead from features to logits."""

import dataclasses
from typing import Any

from tf1compat import feature_column, layers, nn, ops, summary, train
from tf1compat.graph.defaults import name_scope

_OPTIMIZERS = {
    "Adagrad": "AdagradOptimizer",
    "Adam": "AdamOptimizer",
    "Ftrl": "FtrlOptimizer",
    "RMSProp": "RMSPropOptimizer",
    "SGD": "GradientDescentOptimizer",
}
_SMALLEST_INPUT_SLICE = 64 << 20


@dataclasses.dataclass
class Body:
    """Logits made from variables under `scope`, and the optimizer for them; `rate` goes with one given by name."""

    optimizer: Any
    rate: float
    scope, owns_slots = "baseline", False

    def logits(self, features: Any, width: int, training: bool, servers: int) -> Any:
        """Return `width` logits per example, with the variables spread over `servers`. This base ignores features."""
        with ops.variable_scope(self.scope):
            bias = ops.get_variable("bias", [width], initializer=ops.zeros_initializer())
        return bias * ops.ones([ops.shape(next(iter(features.values())))[0], width])

    def make_optimizer(self) -> Any:
        """Return the optimizer, which may have been given by name or as a function."""
        given = self.optimizer
        if isinstance(given, str) and given in _OPTIMIZERS:
            return getattr(train, _OPTIMIZERS[given])(self.rate)
        made = given() if callable(given) else given
        if not isinstance(made, train.Optimizer):
            raise ValueError(f"An optimizer is an Optimizer, a function for one, or in {list(_OPTIMIZERS)}: {made!r}")
        return made


def _input_partitioner(given: Any, servers: int) -> Any:
    return given or ops.min_max_variable_partitioner(servers, min_slice_size=_SMALLEST_INPUT_SLICE)


@dataclasses.dataclass
class Linear(Body):
    """A weighted sum of feature columns."""

    columns: Any
    partitioner: Any
    sparse_combiner: str
    scope, owns_slots = "linear", True

    def logits(self, features: Any, width: int, training: bool, servers: int) -> Any:
        with ops.variable_scope(self.scope, partitioner=_input_partitioner(self.partitioner, servers)):
            return feature_column.linear_model(features, self.columns, width, self.sparse_combiner)


@dataclasses.dataclass
class Deep(Body):
    """Dense layers over feature columns."""

    columns: Any
    partitioner: Any
    hidden_units: Any
    activation: Any
    dropout: Any
    batch_norm: bool
    scope, owns_slots = "dnn", True

    def logits(self, features: Any, width: int, training: bool, servers: int) -> Any:
        with ops.variable_scope(self.scope, partitioner=ops.min_max_variable_partitioner(servers)):
            partitioner = _input_partitioner(self.partitioner, servers)
            with ops.variable_scope("input_from_feature_columns", partitioner=partitioner):
                net = feature_column.input_layer(features, self.columns)
            for number, units in enumerate(self.hidden_units):
                name = f"hiddenlayer_{number}"
                net = layers.dense(net, units, self.activation, name=name)
                if self.dropout is not None and training:
                    net = layers.dropout(net, self.dropout, training=True)
                if self.batch_norm:
                    normaliser = f"{name}/batchnorm_{number}"
                    net = layers.batch_normalization(net, momentum=0.999, training=training, name=normaliser)
                self._summarise(net, name)
            return self._summarise(layers.dense(net, width, name="logits"), "logits")

    def _summarise(self, values: Any, name: str) -> Any:
        with name_scope(f"{self.scope}/{self.scope}/{name}/"):
            summary.scalar("fraction_of_zero_values", nn.zero_fraction(values))
            summary.histogram("activation", values)
        return values


def linear_body(optimizer: Any, highest_rate: float, columns: Any, partitioner: Any, combiner: str) -> Linear:
    """Return a Linear whose rate falls with the number of columns."""
    columns = tuple(columns or ())
    return Linear(optimizer, min(highest_rate, max(len(columns), 1) ** -0.5), columns, partitioner, combiner)
