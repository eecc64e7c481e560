"""The first spellings of feature columns. They make the same objects as `tf.feature_column`."""

import contextlib
from typing import Any

from tf1compat import feature_column, ops, sparse
from tf1compat.feature_column.categorical import IdentityCategoricalColumn
from tf1compat.feature_column.columns import CategoricalColumn, DenseColumn, Features, to_sparse
from tf1compat.feature_column.models import sorted_columns
from tf1compat.graph import dtypes
from tf1compat.ops.raw_ops import raw

SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY = 0xDECAFCAFFE


class _WrappedIdsColumn(IdentityCategoricalColumn):
    def _ids(self, values: Any) -> Any:
        return ops.cast(values, dtypes.int64) % self.num_buckets


def _only_sums(combiner: str | None) -> None:
    if combiner not in ("sum", None):
        raise NotImplementedError(f"tf1compat's sparse columns take only combiner='sum', not {combiner!r}.")


def real_valued_column(
    column_name: str, dimension: int = 1, default_value: Any = None, dtype: Any = dtypes.float32, normalizer: Any = None
) -> Any:
    """Describe a feature of `dimension` real numbers."""
    return feature_column.numeric_column(column_name, (dimension,), default_value, dtype, normalizer)


def sparse_column_with_hash_bucket(
    column_name: str, hash_bucket_size: int, combiner: str = "sum", dtype: Any = dtypes.string, hash_keys: Any = None
) -> Any:
    """Describe a feature whose ids are its hashes."""
    _only_sums(combiner)
    if hash_keys is not None:
        raise NotImplementedError("tf1compat's sparse_column_with_hash_bucket does not take hash_keys.")
    return feature_column.categorical_column_with_hash_bucket(column_name, hash_bucket_size, dtype)


def sparse_column_with_keys(
    column_name: str, keys: Any, default_value: int = -1, combiner: str = "sum", dtype: Any = dtypes.string
) -> Any:
    """Describe a feature whose ids are positions in a list."""
    _only_sums(combiner)
    return feature_column.categorical_column_with_vocabulary_list(column_name, keys, dtype, default_value)


def sparse_column_with_vocabulary_file(
    column_name: str,
    vocabulary_file: Any,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: int = -1,
    combiner: str = "sum",
    dtype: Any = dtypes.string,
) -> Any:
    """Describe a feature whose ids are line numbers in a file."""
    _only_sums(combiner)
    default = None if num_oov_buckets else default_value
    return feature_column.categorical_column_with_vocabulary_file(
        column_name, vocabulary_file, vocab_size, num_oov_buckets, default, dtype
    )


def sparse_column_with_integerized_feature(
    column_name: str, bucket_size: int, combiner: str = "sum", dtype: Any = dtypes.int64
) -> Any:
    """Describe a feature whose ids are its integers, modulo `bucket_size`."""
    _only_sums(combiner)
    if not dtype.is_integer:
        raise ValueError(f"Column {column_name!r} must hold integers, not {dtype.name}.")
    return _WrappedIdsColumn(column_name, bucket_size, None)


def weighted_sparse_column(sparse_id_column: Any, weight_column_name: str, dtype: Any = dtypes.float32) -> Any:
    """Describe ids that each have a weight in another feature."""
    return feature_column.weighted_categorical_column(sparse_id_column, weight_column_name, dtype)


def one_hot_column(sparse_id_column: Any) -> Any:
    """Describe how often each id occurs."""
    return feature_column.indicator_column(sparse_id_column)


def embedding_column(
    sparse_id_column: Any,
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    ckpt_to_load_from: Any = None,
    tensor_name_in_ckpt: Any = None,
    max_norm: Any = None,
    trainable: bool = True,
) -> Any:
    """Describe a learnt vector for each id."""
    initializer = initializer or ops.truncated_normal_initializer(0.0, sparse_id_column.num_buckets**-0.5)
    return feature_column.embedding_column(
        sparse_id_column,
        dimension,
        combiner or "mean",
        initializer,
        ckpt_to_load_from,
        tensor_name_in_ckpt,
        max_norm,
        trainable,
    )


def shared_embedding_columns(
    sparse_id_columns: Any,
    dimension: int,
    combiner: str = "mean",
    shared_embedding_name: str | None = None,
    initializer: Any = None,
    ckpt_to_load_from: Any = None,
    tensor_name_in_ckpt: Any = None,
    max_norm: Any = None,
    trainable: bool = True,
) -> tuple[Any, ...]:
    """Describe learnt vectors that several columns take from one table."""
    if not sparse_id_columns:
        raise ValueError("sparse_id_columns is empty.")
    initializer = initializer or ops.truncated_normal_initializer(0.0, sparse_id_columns[0].num_buckets ** -0.5)
    settings = shared_embedding_name, ckpt_to_load_from, tensor_name_in_ckpt, max_norm, trainable
    return tuple(
        feature_column.shared_embedding_columns(
            sparse_id_columns, dimension, combiner or "mean", initializer, *settings
        )
    )


def crossed_column(
    columns: Any,
    hash_bucket_size: int,
    combiner: str = "sum",
    ckpt_to_load_from: Any = None,
    tensor_name_in_ckpt: Any = None,
    hash_key: int | None = None,
) -> Any:
    """Describe the hashed combinations of several categorical columns."""
    _only_sums(combiner)
    if ckpt_to_load_from or tensor_name_in_ckpt:
        raise NotImplementedError("tf1compat's crossed_column does not take ckpt_to_load_from.")
    ordered = sorted(columns, key=lambda column: column.name)
    return feature_column.crossed_column(
        [getattr(column, "key", column) for column in ordered], hash_bucket_size, hash_key
    )


def infer_real_valued_columns(features: Any) -> list[Any]:
    """Return a numeric column for a tensor, or for each in a dict."""
    named = features if isinstance(features, dict) else {"": features}
    return [real_valued_column(key, value.shape[1:].num_elements(), dtype=value.dtype) for key, value in named.items()]


def check_feature_columns(feature_columns: Any) -> None:
    """Raise ValueError unless these are columns with distinct names."""
    if feature_columns:
        sorted_columns(feature_columns)


def make_place_holder_tensors_for_base_features(feature_columns: Any) -> dict[str, Any]:
    """Return a placeholder for each feature that the columns read."""
    return {
        key: ops.sparse_placeholder(spec.dtype, name=f"Placeholder_{key}")
        if isinstance(spec, ops.VarLenFeature)
        else ops.placeholder(spec.dtype, [None, *spec.shape], f"Placeholder_{key}")
        for key, spec in feature_column.make_parse_example_spec(feature_columns).items()
    }


def _source(column: Any) -> Any:
    """Return the column whose ids an embedding or one-hot column encodes, or else the argument."""
    return column if isinstance(column, CategoricalColumn) else getattr(column, "categorical_column", column)


def _by_source(columns_to_tensors: Any) -> dict[Any, Any]:
    return {_source(key): value for key, value in columns_to_tensors.items()}


def _transformed(column: Any, features: Features) -> Any:
    if isinstance(column, DenseColumn):
        return features.get(column)
    ids, weights = column._get_sparse_tensors(features)
    return to_sparse(ids) if weights is None else (to_sparse(ids), to_sparse(weights))


def transform_features(features: Any, feature_columns: Any) -> dict[Any, Any]:
    """Return each column's numbers or ids, before any variable acts on them."""
    inputs = Features(features)
    return {column: _transformed(_source(column), inputs) for column in sorted_columns(set(feature_columns))}


def parse_feature_columns_from_examples(
    serialized: Any, feature_columns: Any, name: str | None = None, example_names: Any = None
) -> dict[Any, Any]:
    """Parse Examples, and return the features by name and the transformed ones by column."""
    features = ops.parse_example(
        serialized, feature_column.make_parse_example_spec(feature_columns), name, example_names
    )
    return features | transform_features(features, feature_columns)


def parse_feature_columns_from_sequence_examples(
    serialized: Any,
    context_feature_columns: Any,
    sequence_feature_columns: Any,
    name: str | None = None,
    example_name: Any = None,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Parse one SequenceExample into the context features and the sequence features that the columns read."""
    context, steps = (
        feature_column.make_parse_example_spec(columns or ())
        for columns in (context_feature_columns, sequence_feature_columns)
    )
    for key, spec in steps.items():
        if isinstance(spec, ops.FixedLenFeature):
            steps[key] = ops.FixedLenSequenceFeature(spec.shape, spec.dtype, spec.default_value is not None)
    return ops.parse_single_sequence_example(serialized, context, steps, example_name, name)


def bucketize(input_tensor: Any, boundaries: Any, name: str | None = None) -> Any:
    """Return how many of the sorted boundaries each value has reached."""
    return raw.Bucketize(input_tensor, boundaries=boundaries, name=name)


def sparse_feature_cross(
    inputs: Any, hashed_output: bool = False, num_buckets: int = 0, name: str | None = None, hash_key: Any = None
) -> Any:
    """List each row's combinations of one value from each input, as strings or hashes."""
    if hashed_output and not hash_key:
        raise NotImplementedError("tf1compat lacks the hash that sparse_feature_cross uses without a hash_key.")
    return sparse.cross_hashed(inputs, num_buckets, hash_key, name) if hashed_output else sparse.cross(inputs, name)


def _within(scope: Any) -> Any:
    return ops.variable_scope(scope) if scope else contextlib.nullcontext()


def input_from_feature_columns(
    columns_to_tensors: Any,
    feature_columns: Any,
    weight_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
    cols_to_outs: Any = None,
) -> Any:
    """Return the dense columns side by side."""
    with _within(scope):
        return feature_column.input_layer(
            _by_source(columns_to_tensors), set(feature_columns), weight_collections, trainable, None, cols_to_outs
        )


def sequence_input_from_feature_columns(
    columns_to_tensors: Any,
    feature_columns: Any,
    weight_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> Any:
    """Return the dense columns side by side as [batch, steps, width], from features that have steps."""
    rows = {}
    for key in feature_column.make_parse_example_spec(feature_columns):
        value = ops.convert_to_tensor_or_sparse_tensor(columns_to_tensors[key])
        batch, steps = ops.unstack(ops.shape(value)[:2], 2)
        reshape = ops.sparse_reshape if isinstance(value, ops.SparseTensor) else ops.reshape
        rows[key] = reshape(value, [batch * steps, ops.reduce_prod(ops.shape(value)[2:])])
    joined = input_from_feature_columns(rows, feature_columns, weight_collections, trainable, scope)
    return ops.reshape(joined, [batch, steps, joined.shape[1].value])


def weighted_sum_from_feature_columns(
    columns_to_tensors: Any,
    feature_columns: Any,
    num_outputs: int,
    weight_collections: Any = None,
    trainable: bool = True,
    scope: Any = None,
) -> tuple[Any, dict[Any, Any], Any]:
    """Return a linear model's outputs, each column's variables, and the bias."""
    variables: dict[Any, Any] = {}
    with _within(scope):
        sums = feature_column.linear_model(
            _by_source(columns_to_tensors),
            set(feature_columns),
            num_outputs,
            "sum",
            weight_collections,
            trainable,
            variables,
        )
    return sums, variables, variables.pop("bias")[0]
