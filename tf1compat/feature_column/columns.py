"""What every feature column offers, and the features that one model's columns share."""

import copy
import dataclasses
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, get_default_graph, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.sparse.sparse_tensor import convert_to_tensor_or_sparse_tensor, is_sparse

# Called with a column, a name, a shape, an initializer and whether the variable is trainable.
VariableMaker = Callable[..., Any]


class IdWeightPair(NamedTuple):
    """A categorical column's ids, and their weights or None."""

    id_tensor: Any
    weight_tensor: Any


def make_variable_maker(weight_collections: Iterable[str] | None, trainable: bool) -> VariableMaker:
    """Return a maker of variables in the current variable scope."""
    keys = list(dict.fromkeys([*(weight_collections or ()), GraphKeys.GLOBAL_VARIABLES]))

    def make_variable(column: Any, name: str, shape: Any, initializer: Any, learns: bool, **options: Any) -> Any:
        return ops.get_variable(
            name, shape, dtypes.float32, initializer, trainable=trainable and learns, collections=keys, **options
        )

    return make_variable


class Features:
    """A model's inputs, and what its columns have made of them: each column is computed once.

    This is TF's `_LazyBuilder`. Code that constructs one, or defines columns, expects ids to be sparse, so they stay
    dense only for a model that names its `columns`, all of them ours.
    """

    def __init__(self, features: Any, make_variable: VariableMaker | None = None, columns: Sequence[Any] = ()) -> None:
        self._features = features
        self.make_variable: Any = make_variable
        self._allows_dense_ids = bool(columns) and all(type(c).__module__.startswith("tf1compat.") for c in columns)
        # A column as a key gives what it has been transformed to already.
        self._found: dict[Any, Any] = {key: features[key] for key in features if isinstance(key, FeatureColumn)}

    def get(self, key: Any) -> Any:
        """Return a column's transformed input, or a named input with a rank of at least 2."""
        if key not in self._found:
            value = key._transform_feature(self) if isinstance(key, FeatureColumn) else self._matrix(key)
            if value is None:
                raise ValueError(f"_transform_feature of column {key.name!r} returned None.")
            self._found[key] = value
        return self._found[key]

    def may_stay_dense(self, value: Any) -> bool:
        """Tell whether ids may be kept in a matrix, whose fixed shape lets the whole model compile as one.

        A seeded graph takes TF's way through sparse tensors, since its random numbers depend on the count of nodes.
        """
        is_matrix = not is_sparse(value) and value.shape.ndims == 2
        return self._allows_dense_ids and is_matrix and get_default_graph().seed is None

    def _matrix(self, key: str) -> Any:
        if key not in self._features and not isinstance(key, str):
            raise TypeError(f"key must be a string or a feature column, not {key!r}.")
        if key not in self._features:
            raise ValueError(f"Feature {key!r} is not among the features: {', '.join(map(repr, self._features))}.")
        value = convert_to_tensor_or_sparse_tensor(self._features[key])

        def widened() -> Any:
            return (
                ops.sparse_reshape(value, [ops.shape(value)[0], 1]) if is_sparse(value) else ops.expand_dims(value, -1)
            )

        rank = value.get_shape().ndims
        if rank == 0:
            raise ValueError(f"Feature {key!r} is a scalar, but needs an entry for each example.")
        if rank is None:
            return ops.cond(ops.equal(1, ops.rank(value)), widened, lambda: value)
        return widened() if rank == 1 else value


def to_sparse(value: Any) -> Any:
    """Return a tensor without its missing entries: empty strings, -1 among integers, zero among floats."""
    if is_sparse(value):
        return value
    with name_scope(None, "to_sparse_input", [value]):
        missing = "" if value.dtype == dtypes.string else -1 if value.dtype.is_integer else 0.0
        indices = ops.where(ops.not_equal(value, ops.cast(missing, value.dtype, "ignore_value")), name="indices")
        return ops.SparseTensor(
            indices, ops.gather_nd(value, indices, "values"), ops.shape(value, "dense_shape", dtypes.int64)
        )


class FeatureColumn:
    """A description of how one input reaches a model.

    Models call the methods with TF's private names, which programs' own columns override. For our columns those
    delegate to the public ones.
    """

    name: Any
    parse_example_spec: Any
    is_sequence = False

    def transform(self, features: Features) -> Any:
        """Return the column's input after the steps that have no variables."""
        raise NotImplementedError

    def _transform_feature(self, inputs: Features) -> Any:
        return self.transform(inputs)

    def __lt__(self, other: object) -> bool:
        return str(self) < str(other)

    def __gt__(self, other: object) -> bool:
        return str(self) > str(other)

    @property
    def _var_scope_name(self) -> str:
        return self.scope_name

    @property
    def _parse_example_spec(self) -> dict[str, Any]:
        return self.parse_example_spec

    @property
    def scope_name(self) -> str:
        """The name, in the characters that a variable's may have."""
        return re.sub(r"[^\w.\-/]", "_", self.name, flags=re.ASCII)

    def _replace(self: Any, **changes: Any) -> Any:
        return dataclasses.replace(self, **changes)


class DenseColumn(FeatureColumn):
    """A column that gives each example the same number of floats."""

    variable_shape: Any

    def dense(self, features: Features) -> Tensor:
        """Return a tensor with a row of `variable_shape` per example."""
        return features.get(self)

    def _get_dense_tensor(self, inputs: Features, weight_collections: Any = None, trainable: Any = None) -> Tensor:
        if inputs.make_variable is None:
            inputs = copy.copy(inputs)  # shares the transformed inputs
            inputs.make_variable = make_variable_maker(weight_collections, trainable is None or trainable)
        return self.dense(inputs)

    @property
    def _variable_shape(self) -> TensorShape:
        return self.variable_shape


class CategoricalColumn(FeatureColumn):
    """A column that gives each example some ids below `num_buckets`."""

    num_buckets: Any
    IdWeightPair = IdWeightPair

    def ids_and_weights(self, features: Features) -> tuple[Any, Any]:
        """Return int64 ids, sparse or as a matrix with -1 for none, and their weights if they have any."""
        return features.get(self), None

    def _get_sparse_tensors(self, inputs: Features, weight_collections: Any = None, trainable: Any = None) -> Any:
        return IdWeightPair(*self.ids_and_weights(inputs))

    @property
    def _num_buckets(self) -> int:
        return self.num_buckets


def check_key(key: Any) -> None:
    """Refuse a feature's key that is not a string."""
    if not isinstance(key, str):
        raise ValueError(f"A feature's key is a string, not {key!r}.")


def check_positive(name: str, value: Any) -> None:
    """Refuse a size below 1."""
    if value is None or value < 1:
        raise ValueError(f"{name} must be at least 1, not {value}.")
