"""Columns that turn strings and integers into ids."""

import collections
import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tf1compat import ops, sparse
from tf1compat.feature_column.columns import (
    CategoricalColumn,
    Features,
    check_key,
    check_positive,
    to_sparse,
)
from tf1compat.graph import dtypes, errors
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Tensor
from tf1compat.kernels.strings.tables import vocabulary_lines
from tf1compat.lookup.vocabularies import index_table_from_file, index_table_from_tensor
from tf1compat.ops.io.parsing import VarLenFeature
from tf1compat.ops.sparse.sparse_tensor import is_sparse


class _KeyedColumn(CategoricalColumn):
    """Gives each entry of one feature an id."""

    key: str
    dtype: Any

    def __post_init__(self) -> None:
        check_key(self.key)
        if not (self.dtype.is_integer or self.dtype == dtypes.string):
            raise ValueError(f"Column {self.key!r} must hold strings or integers, not {self.dtype.name}.")

    @property
    def name(self) -> str:
        return self.key

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return {self.key: VarLenFeature(self.dtype)}

    def _ids(self, values: Tensor) -> Tensor:
        raise NotImplementedError

    def transform(self, features: Features) -> Any:
        value = features.get(self.key)
        if not (value.dtype.is_integer if self.dtype.is_integer else value.dtype == dtypes.string):
            raise ValueError(f"Column {self.key!r} takes {self.dtype.name}, but the feature is {value.dtype.name}.")
        if not features.may_stay_dense(value):
            value = to_sparse(value)
            return ops.SparseTensor(value.indices, self._ids(value.values), value.dense_shape)
        if value.dtype.is_integer:
            present = ops.not_equal(ops.cast(value, dtypes.int64), -1)
            value *= ops.cast(present, value.dtype)
        else:
            present = ops.not_equal(value, "")
        return ops.where_v2(present, self._ids(value), np.int64(-1))


@dataclasses.dataclass(frozen=True)
class HashedCategoricalColumn(_KeyedColumn):
    """See `categorical_column_with_hash_bucket`."""

    key: str
    hash_bucket_size: int
    dtype: Any

    @property
    def num_buckets(self) -> int:
        return self.hash_bucket_size

    def _ids(self, values: Tensor) -> Tensor:
        text = ops.as_string(values) if self.dtype.is_integer else values
        return ops.string_to_hash_bucket_fast(text, self.hash_bucket_size, "lookup")


def _widened(values: Tensor) -> Tensor:
    return ops.cast(values, dtypes.int64) if values.dtype.is_integer else values


@dataclasses.dataclass(frozen=True)
class VocabularyListCategoricalColumn(_KeyedColumn):
    """See `categorical_column_with_vocabulary_list`."""

    key: str
    vocabulary_list: tuple[Any, ...]
    dtype: Any
    default_value: int
    num_oov_buckets: int

    @property
    def num_buckets(self) -> int:
        return len(self.vocabulary_list) + self.num_oov_buckets

    def _ids(self, values: Tensor) -> Tensor:
        keys, name = _widened(values), f"{self.scope_name}_lookup"
        table = index_table_from_tensor(
            self.vocabulary_list, self.num_oov_buckets, self.default_value, dtype=keys.dtype, name=name
        )
        return table.lookup(keys)


@dataclasses.dataclass(frozen=True)
class VocabularyFileCategoricalColumn(_KeyedColumn):
    """See `categorical_column_with_vocabulary_file`."""

    key: str
    vocabulary_file: Any
    vocabulary_size: int
    num_oov_buckets: int
    dtype: Any
    default_value: int

    @property
    def num_buckets(self) -> int:
        return self.vocabulary_size + self.num_oov_buckets

    def _ids(self, values: Tensor) -> Tensor:
        keys, name = _widened(values), f"{self.scope_name}_lookup"
        table = index_table_from_file(
            self.vocabulary_file,
            self.num_oov_buckets,
            self.vocabulary_size,
            self.default_value,
            key_dtype=keys.dtype,
            name=name,
        )
        return table.lookup(keys)


@dataclasses.dataclass(frozen=True)
class IdentityCategoricalColumn(_KeyedColumn):
    """See `categorical_column_with_identity`."""

    key: str
    number_buckets: int
    default_value: int | None

    dtype = dtypes.int64

    @property
    def num_buckets(self) -> int:
        return self.number_buckets

    def _ids(self, values: Tensor) -> Tensor:
        ids, limit, zero = _widened(values), ops.cast(self.num_buckets, self.dtype), ops.cast(0, self.dtype)
        if self.default_value is not None:
            outside = ops.logical_or(ids < zero, ids >= limit)
            return ops.where(outside, ops.fill(ops.shape(ids), ops.cast(self.default_value, self.dtype)), ids)
        problem = f"The ids of column {self.key!r} must be in [0, {self.num_buckets}):"
        checks = [
            ops.assert_less(ids, limit, (problem, ids, limit), name="assert_less_than_num_buckets"),
            ops.assert_greater_equal(ids, zero, (problem, ids), name="assert_greater_or_equal_0"),
        ]
        with control_dependencies(checks):
            return ops.identity(ids)


@dataclasses.dataclass(frozen=True)
class WeightedCategoricalColumn(CategoricalColumn):
    """See `weighted_categorical_column`."""

    categorical_column: CategoricalColumn
    weight_feature_key: str
    dtype: Any

    @property
    def name(self) -> str:
        return f"{self.categorical_column.name}_weighted_by_{self.weight_feature_key}"

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        spec = self.categorical_column._parse_example_spec
        if self.weight_feature_key in spec:
            raise ValueError(f"Feature {self.weight_feature_key!r} cannot be both the ids and their weights.")
        return spec | {self.weight_feature_key: VarLenFeature(self.dtype)}

    @property
    def num_buckets(self) -> int:
        return self.categorical_column._num_buckets

    def transform(self, features: Features) -> Any:
        weights = features.get(self.weight_feature_key)
        if weights.dtype.base_dtype != self.dtype:
            raise ValueError(f"The weights of {self.name!r} must be {self.dtype.name}, not {weights.dtype.name}.")
        weights = weights if weights.dtype.is_floating else ops.cast(weights, dtypes.float32)
        ids = self.categorical_column._get_sparse_tensors(features)[0]
        return (to_sparse(ids), to_sparse(weights)) if is_sparse(ids) or is_sparse(weights) else (ids, weights)

    def ids_and_weights(self, features: Features) -> tuple[Any, Any]:
        return features.get(self)


@dataclasses.dataclass(frozen=True)
class CrossedColumn(CategoricalColumn):
    """See `crossed_column`."""

    keys: tuple[Any, ...]
    hash_bucket_size: int
    hash_key: int | None

    def _leaves(self) -> Iterator[Any]:
        for key in self.keys:
            yield from key._leaves() if isinstance(key, CrossedColumn) else [key]

    @property
    def name(self) -> str:
        return "_X_".join(sorted(getattr(key, "name", key) for key in self._leaves()))

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        spec: dict[str, Any] = {}
        for key in self.keys:
            spec.update({key: VarLenFeature(dtypes.string)} if isinstance(key, str) else key._parse_example_spec)
        return spec

    @property
    def num_buckets(self) -> int:
        return self.hash_bucket_size

    def transform(self, features: Features) -> Any:
        parts, inputs = [], []
        for key in self._leaves():
            part, weights = (features.get(key), None) if isinstance(key, str) else key._get_sparse_tensors(features)
            if weights is not None:
                raise ValueError(f"The weighted column {key.name!r} cannot be crossed.")
            parts.append(part)
            inputs.append(part if isinstance(key, str) else _with_unknown_words(key, part, features))
        crossed = sparse.cross_hashed(inputs, self.hash_bucket_size, self.hash_key)
        if not all(features.may_stay_dense(part) and part.static_shape[1] is not None for part in parts):
            return crossed
        width = math.prod(part.static_shape[1] for part in parts)
        shape = [ops.shape(parts[0], out_type=dtypes.int64)[0], width]
        return ops.ensure_shape(ops.sparse_to_dense(crossed.indices, shape, crossed.values, -1, False), [None, width])


def _with_unknown_words(column: Any, ids: Any, features: Features) -> Any:
    """Return sparse ids that lack only missing entries: a word outside the vocabulary is crossed as -1."""
    if is_sparse(ids) or not isinstance(column, _KeyedColumn):
        return to_sparse(ids)
    present = to_sparse(features.get(column.key))
    return ops.SparseTensor(present.indices, ops.gather_nd(ids, present.indices), present.dense_shape)


@dataclasses.dataclass(frozen=True)
class SequenceCategoricalColumn(CategoricalColumn):
    """A categorical column whose feature has a step along its second axis."""

    categorical_column: Any

    is_sequence = True

    @property
    def name(self) -> str:
        return self.categorical_column.name

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return self.categorical_column._parse_example_spec

    @property
    def num_buckets(self) -> int:
        return self.categorical_column._num_buckets

    def transform(self, features: Features) -> Any:
        ids = _with_unknown_words(self.categorical_column, features.get(self.categorical_column), features)
        shape = ids.dense_shape
        return ops.sparse_reshape(ids, ops.stack([shape[0], shape[1], ops.reduce_prod(shape[2:])]))


def _check_unknown_words(num_oov_buckets: int, has_default: bool) -> None:
    if num_oov_buckets < 0:
        raise ValueError(f"num_oov_buckets cannot be negative: {num_oov_buckets}.")
    if num_oov_buckets and has_default:
        raise ValueError("Give either num_oov_buckets or default_value, not both.")


def categorical_column_with_hash_bucket(
    key: str, hash_bucket_size: int, dtype: Any = dtypes.string
) -> HashedCategoricalColumn:
    """Describe a feature whose ids are its hashes."""
    check_positive("hash_bucket_size", hash_bucket_size)
    return HashedCategoricalColumn(key, hash_bucket_size, dtype)


def categorical_column_with_identity(
    key: str, num_buckets: int, default_value: int | None = None
) -> IdentityCategoricalColumn:
    """Describe a feature that holds ids already."""
    check_positive("num_buckets", num_buckets)
    if default_value is not None and not 0 <= default_value < num_buckets:
        raise ValueError(f"default_value must be in [0, {num_buckets}), not {default_value}.")
    return IdentityCategoricalColumn(key, num_buckets, default_value)


def categorical_column_with_vocabulary_list(
    key: str, vocabulary_list: Any, dtype: Any = None, default_value: int = -1, num_oov_buckets: int = 0
) -> VocabularyListCategoricalColumn:
    """Describe a feature whose ids are positions in a list."""
    words = () if vocabulary_list is None else tuple(vocabulary_list)
    check_positive(f"The size of {key!r}'s vocabulary", len(words))
    if len(set(words)) < len(words):
        raise ValueError(f"The vocabulary of {key!r} repeats {collections.Counter(words).most_common(1)[0][0]!r}.")
    _check_unknown_words(num_oov_buckets, default_value != -1)
    own = dtypes.string if isinstance(words[0], str | bytes) else dtypes.as_dtype(np.array(words).dtype)
    if dtype is not None and dtype.is_integer != own.is_integer:
        raise ValueError(f"The vocabulary of {key!r} is {own.name}, but dtype is {dtype.name}.")
    return VocabularyListCategoricalColumn(key, words, dtype or own, default_value, num_oov_buckets)


def categorical_column_with_vocabulary_file(
    key: str,
    vocabulary_file: Any,
    vocabulary_size: int | None = None,
    num_oov_buckets: int = 0,
    default_value: int | None = None,
    dtype: Any = dtypes.string,
) -> VocabularyFileCategoricalColumn:
    """Describe a feature whose ids are line numbers in a file."""
    if not vocabulary_file:
        raise ValueError(f"Column {key!r} needs a vocabulary_file.")
    if vocabulary_size is None:
        try:
            vocabulary_size = len(vocabulary_lines(vocabulary_file))
        except errors.NotFoundError:
            raise ValueError(f"The vocabulary of {key!r} does not exist: {vocabulary_file}") from None
    check_positive("vocabulary_size", vocabulary_size)
    _check_unknown_words(num_oov_buckets or 0, default_value is not None)
    default = -1 if default_value is None else default_value
    return VocabularyFileCategoricalColumn(key, vocabulary_file, vocabulary_size, num_oov_buckets or 0, dtype, default)


def weighted_categorical_column(
    categorical_column: CategoricalColumn, weight_feature_key: str, dtype: Any = dtypes.float32
) -> WeightedCategoricalColumn:
    """Describe ids that each have a weight in another feature."""
    if dtype is None or not (dtype.is_integer or dtype.is_floating):
        raise ValueError(f"Weights must be integers or floats, not {dtype}.")
    return WeightedCategoricalColumn(categorical_column, weight_feature_key, dtype)


def crossed_column(keys: Any, hash_bucket_size: int, hash_key: int | None = None) -> CrossedColumn:
    """Describe the hashed combinations of several features or categorical columns."""
    check_positive("hash_bucket_size", hash_bucket_size)
    if not keys or len(keys) < 2:
        raise ValueError(f"A cross needs at least two keys, not {keys!r}.")
    for key in keys:
        if not isinstance(key, str | CategoricalColumn) or isinstance(key, HashedCategoricalColumn):
            raise ValueError(f"Only feature names and categorical columns that are not hashed can be crossed: {key!r}")
    return CrossedColumn(tuple(keys), hash_bucket_size, hash_key)


def sequence_categorical_column_with_hash_bucket(
    key: str, hash_bucket_size: int, dtype: Any = dtypes.string
) -> SequenceCategoricalColumn:
    """Describe a sequence whose ids are its hashes."""
    return SequenceCategoricalColumn(categorical_column_with_hash_bucket(key, hash_bucket_size, dtype))


def sequence_categorical_column_with_identity(
    key: str, num_buckets: int, default_value: int | None = None
) -> SequenceCategoricalColumn:
    """Describe a sequence of ids."""
    return SequenceCategoricalColumn(categorical_column_with_identity(key, num_buckets, default_value))


def sequence_categorical_column_with_vocabulary_list(
    key: str, vocabulary_list: Any, dtype: Any = None, default_value: int = -1, num_oov_buckets: int = 0
) -> SequenceCategoricalColumn:
    """Describe a sequence whose ids are positions in a list."""
    return SequenceCategoricalColumn(
        categorical_column_with_vocabulary_list(key, vocabulary_list, dtype, default_value, num_oov_buckets)
    )


def sequence_categorical_column_with_vocabulary_file(
    key: str,
    vocabulary_file: Any,
    vocabulary_size: int | None = None,
    num_oov_buckets: int = 0,
    default_value: int | None = None,
    dtype: Any = dtypes.string,
) -> SequenceCategoricalColumn:
    """Describe a sequence whose ids are line numbers in a file."""
    return SequenceCategoricalColumn(
        categorical_column_with_vocabulary_file(
            key, vocabulary_file, vocabulary_size, num_oov_buckets, default_value, dtype
        )
    )
