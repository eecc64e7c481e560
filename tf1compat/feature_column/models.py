"""What is built from a list of columns: an input layer, a linear model, a parser's specification."""

import collections
from typing import Any

from tf1compat import nn, ops
from tf1compat.feature_column.columns import (
    CategoricalColumn,
    DenseColumn,
    FeatureColumn,
    Features,
    make_variable_maker,
)
from tf1compat.feature_column.encodings import combined_rows
from tf1compat.graph.defaults import GraphKeys, control_dependencies, get_collection
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.sparse.sparse_tensor import is_sparse


def sorted_columns(feature_columns: Any, dense: bool = False, sequence: bool = False) -> list[Any]:
    """Check a model's columns, and put them in the order of their names."""
    if isinstance(feature_columns, dict):
        raise ValueError("feature_columns must be a list or other iterable, not a dict.")
    columns = [feature_columns] if isinstance(feature_columns, FeatureColumn) else list(feature_columns)
    if not columns:
        raise ValueError("feature_columns is empty.")
    for column in columns:
        if not isinstance(column, FeatureColumn):
            raise ValueError(f"This is not a feature column: {column!r}")
        if dense and not isinstance(column, DenseColumn):
            raise ValueError(f"Wrap the categorical column {column.name!r} in embedding_column or indicator_column.")
        if column.is_sequence != sequence:
            raise ValueError(f"Sequence columns, and only they, go into a sequence input layer: see {column.name!r}.")
    name, count = collections.Counter(column.name for column in columns).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{count} feature columns have the name {name!r}.")
    return sorted(columns, key=lambda column: column.name)


def _wrap_features(features: Any, columns: list[Any], weight_collections: list[str], trainable: bool) -> Features:
    return Features(features, make_variable_maker(weight_collections, trainable), columns)


def _add_model_collections(weight_collections: Any) -> list[str]:
    return list(dict.fromkeys([*(weight_collections or ()), GraphKeys.GLOBAL_VARIABLES, GraphKeys.MODEL_VARIABLES]))


def flat_rows(column: Any, features: Features, weight_collections: Any = None, trainable: bool | None = None) -> Tensor:
    """Return a dense column as a matrix."""
    tensor = column._get_dense_tensor(features, weight_collections=weight_collections, trainable=trainable)
    return ops.reshape(tensor, (ops.shape(tensor)[0], column._variable_shape.num_elements()))


def _check_batch_sizes(columns: list[Any], outputs: list[Tensor]) -> None:
    sizes = {column.name: size for column, output in zip(columns, outputs) if (size := output.shape[0].value)}
    if len(set(sizes.values())) > 1:
        raise ValueError(f"All features must have one batch size, but these are {sizes}.")


def _scope_variables() -> list[Any]:
    return get_collection(GraphKeys.GLOBAL_VARIABLES, f"{ops.get_variable_scope().name}/")


def input_layer(
    features: Any,
    feature_columns: Any,
    weight_collections: Any = None,
    trainable: bool = True,
    cols_to_vars: Any = None,
    cols_to_output_tensors: Any = None,
) -> Tensor:
    """Return the dense columns side by side, in the order of their names."""
    columns, keys = sorted_columns(feature_columns, dense=True), _add_model_collections(weight_collections)
    inputs, outputs = _wrap_features(features, columns, keys, trainable), []
    with ops.variable_scope(None, "input_layer", list(features.values())):
        for column in columns:
            with ops.variable_scope(None, column._var_scope_name):
                outputs.append(flat_rows(column, inputs, keys, trainable))
                if cols_to_vars is not None:
                    cols_to_vars[column] = _scope_variables()
        if cols_to_output_tensors is not None:
            cols_to_output_tensors.update(zip(columns, outputs))
        _check_batch_sizes(columns, outputs)
        return ops.concat(outputs, 1)


def sequence_input_layer(
    features: Any, feature_columns: Any, weight_collections: Any = None, trainable: bool = True
) -> tuple[Tensor, Tensor]:
    """Return the sequence columns side by side as [batch, steps, width], and each example's number of steps."""
    columns = sorted_columns(feature_columns, dense=True, sequence=True)
    inputs, outputs = _wrap_features(features, columns, _add_model_collections(weight_collections), trainable), []
    with ops.variable_scope(None, "sequence_input_layer", list(features.values())):
        for column in columns:
            with ops.variable_scope(None, column._var_scope_name):
                tensor = column.dense(inputs)
                shape = ops.shape(tensor)
                outputs.append(ops.reshape(tensor, [shape[0], shape[1], column._variable_shape.num_elements()]))
        first, *others = (column.lengths(inputs) for column in columns)
        with control_dependencies([ops.assert_equal(first, other) for other in others]):
            return ops.concat(outputs, -1), ops.identity(first)


def _linear_weights(inputs: Features, column: Any, name: str, shape: tuple[int | None, ...]) -> Any:
    return inputs.make_variable(column, name, shape, ops.zeros_initializer(), True, use_resource=True)


def _weighted_sum(column: Any, inputs: Features, units: int, combiner: str, keys: list[str], trainable: bool) -> Tensor:
    if not isinstance(column, DenseColumn | CategoricalColumn):
        raise ValueError(f"linear_model takes dense and categorical columns, not {column!r}.")
    if not isinstance(column, CategoricalColumn):
        table = _linear_weights(inputs, column, "weights", (column._variable_shape.num_elements(), units))
        return ops.matmul(flat_rows(column, inputs, keys, trainable), table, name="weighted_sum")
    table = _linear_weights(inputs, column, "weights", (column._num_buckets, units))
    ids, weights = column._get_sparse_tensors(inputs)
    if is_sparse(ids):
        ids, weights = (part and ops.sparse_reshape(part, [ops.shape(part)[0], -1]) for part in (ids, weights))
    return combined_rows(table, ids, weights, combiner, "weighted_sum")


def linear_model(
    features: Any,
    feature_columns: Any,
    units: int = 1,
    sparse_combiner: str = "sum",
    weight_collections: Any = None,
    trainable: bool = True,
    cols_to_vars: Any = None,
) -> Tensor:
    """Return a bias plus a learnt weighted sum of all columns, for each of `units` outputs."""
    columns, keys = sorted_columns(feature_columns), _add_model_collections(weight_collections)
    inputs = _wrap_features(features, columns, keys, trainable)
    sums, variables = [], {} if cols_to_vars is None else cols_to_vars
    with ops.variable_scope(None, "linear_model"):
        for column in columns:
            with ops.variable_scope(None, column._var_scope_name):
                sums.append(_weighted_sum(column, inputs, units, sparse_combiner, keys, trainable))
                variables[column] = _scope_variables()
        _check_batch_sizes(columns, sums)
        bias = _linear_weights(inputs, None, "bias_weights", (units,))
        variables["bias"] = list(bias) if hasattr(bias, "_get_variable_list") else [bias]
        return nn.bias_add(ops.add_n(sums, "weighted_sum_no_bias"), bias, name="weighted_sum")


def make_parse_example_spec(feature_columns: Any) -> dict[str, Any]:
    """Return what `tf.parse_example` must read for these columns."""
    spec: dict[str, Any] = {}
    for column in feature_columns:
        if not isinstance(column, FeatureColumn):
            raise ValueError(f"This is not a feature column: {column!r}")
        for key, feature in column._parse_example_spec.items():
            if spec.setdefault(key, feature) != feature:
                raise ValueError(f"Two columns read feature {key!r} differently: {spec[key]} and {feature}.")
    return spec
