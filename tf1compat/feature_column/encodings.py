"""Columns that make floats of ids: counts and embeddings."""

import dataclasses
import math
from typing import Any

from tf1compat import nn, ops, train
from tf1compat.feature_column.categorical import WeightedCategoricalColumn
from tf1compat.feature_column.columns import CategoricalColumn, DenseColumn, Features, check_positive
from tf1compat.feature_column.numeric import row_lengths
from tf1compat.graph.defaults import add_to_collection, get_collection
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.sparse.sparse_tensor import is_sparse


def combined_rows(table: Any, ids: Any, weights: Any, combiner: str, name: str, max_norm: Any = None) -> Tensor:
    """Return the weighted sum or mean of each example's rows of a table; zeros where it has none."""
    if is_sparse(ids):
        return nn.safe_embedding_lookup_sparse(table, ids, weights, combiner, name=name, max_norm=max_norm)
    if combiner not in ("sum", "mean", "sqrtn"):
        raise ValueError(f"combiner must be 'sum', 'mean' or 'sqrtn', not {combiner!r}.")
    present = ids >= 0
    # A gap reads a row that TF reads too, so that sparse optimizers update the same rows.
    stand_in = 0 if ids.static_shape[1] == 1 else ops.maximum(ops.reduce_max(ids, 1, keepdims=True), 0)
    rows = nn.embedding_lookup(
        table, ops.where_v2(present, ids, ops.cast(stand_in, ids.dtype)), "div", max_norm=max_norm
    )
    shares = ops.cast(present, rows.dtype)
    if weights is not None:
        shares *= weights if combiner == "sum" else ops.maximum(weights, 0)
    if combiner == "mean":
        shares = ops.div_no_nan(shares, ops.reduce_sum(shares, 1, keepdims=True))
    elif combiner == "sqrtn":
        shares = ops.div_no_nan(shares, ops.sqrt(ops.reduce_sum(shares * shares, 1, keepdims=True)))
    return ops.reduce_sum(rows * ops.expand_dims(shares, -1), 1, name=name)


@dataclasses.dataclass(frozen=True)
class _Encoding(DenseColumn):
    categorical_column: Any

    def __post_init__(self) -> None:
        if not isinstance(self.categorical_column, CategoricalColumn):
            raise ValueError(f"A categorical column is needed, not {self.categorical_column!r}.")

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return self.categorical_column._parse_example_spec

    @property
    def is_sequence(self) -> bool:  # type: ignore[override]
        return self.categorical_column.is_sequence

    def transform(self, features: Features) -> Any:
        return features.get(self.categorical_column)

    def lengths(self, features: Features) -> Tensor:
        """Return each example's number of steps."""
        return row_lengths(features.get(self.categorical_column))


class IndicatorColumn(_Encoding):
    """See `indicator_column`."""

    @property
    def name(self) -> str:
        return f"{self.categorical_column.name}_indicator"

    @property
    def variable_shape(self) -> TensorShape:
        return TensorShape([1, self.categorical_column._num_buckets])

    def transform(self, features: Features) -> Tensor:
        ids, weights = self.categorical_column._get_sparse_tensors(features)
        if is_sparse(ids):
            weights = weights and ops.sparse_to_dense(ids.indices, ids.dense_shape, weights.values)
            ids = ops.sparse_tensor_to_dense(ids, -1)
        marks = ops.one_hot(ids, self.categorical_column._num_buckets, 1.0, 0.0)
        return ops.reduce_sum(marks if weights is None else marks * ops.expand_dims(weights, -1), [-2])


@dataclasses.dataclass(frozen=True)
class EmbeddingColumn(_Encoding):
    """See `embedding_column`."""

    dimension: int
    combiner: str
    initializer: Any
    ckpt_to_load_from: Any
    tensor_name_in_ckpt: Any
    max_norm: Any
    trainable: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.ckpt_to_load_from is None) != (self.tensor_name_in_ckpt is None):
            raise ValueError("Give both ckpt_to_load_from and tensor_name_in_ckpt, or neither.")
        if not callable(self.initializer):
            raise ValueError(f"initializer must be callable, not {self.initializer!r}.")

    @property
    def name(self) -> str:
        return f"{self.categorical_column.name}_embedding"

    @property
    def variable_shape(self) -> TensorShape:
        return TensorShape([self.dimension])

    def _table(self, features: Features) -> Any:
        shape = (self.categorical_column._num_buckets, self.dimension)
        return features.make_variable(self, "embedding_weights", shape, self.initializer, self.trainable)

    def dense(self, features: Features) -> Tensor:
        ids, weights = self.categorical_column._get_sparse_tensors(features)
        table = self._table(features)
        if self.ckpt_to_load_from is not None:
            parts = table._get_variable_list() if hasattr(table, "_get_variable_list") else table
            train.init_from_checkpoint(self.ckpt_to_load_from, {self.tensor_name_in_ckpt: parts})
        return combined_rows(table, ids, weights, self.combiner, f"{self.scope_name}_weights", self.max_norm)


@dataclasses.dataclass(frozen=True)
class SharedEmbeddingColumn(EmbeddingColumn):
    """See `shared_embedding_columns`."""

    shared_embedding_collection_name: str

    @property
    def name(self) -> str:
        return f"{self.categorical_column.name}_shared_embedding"

    @property
    def scope_name(self) -> str:
        return self.shared_embedding_collection_name

    def _table(self, features: Features) -> Any:
        key = self.shared_embedding_collection_name
        if not get_collection(key):
            add_to_collection(key, super()._table(features))
        table, *others = get_collection(key)
        if others or table.get_shape() != (self.categorical_column._num_buckets, self.dimension):
            raise ValueError(f"The collection {key!r} holds something else: choose another name for the embedding.")
        return table


def _initializer(initializer: Any, dimension: int) -> Any:
    check_positive("dimension", dimension)
    return ops.truncated_normal_initializer(0.0, 1 / math.sqrt(dimension)) if initializer is None else initializer


def indicator_column(categorical_column: Any) -> IndicatorColumn:
    """Describe how often each id of a categorical column occurs."""
    return IndicatorColumn(categorical_column)


def embedding_column(
    categorical_column: Any,
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    ckpt_to_load_from: Any = None,
    tensor_name_in_ckpt: Any = None,
    max_norm: Any = None,
    trainable: bool = True,
) -> EmbeddingColumn:
    """Describe a learnt vector for each id of a categorical column."""
    return EmbeddingColumn(
        categorical_column,
        dimension,
        combiner,
        _initializer(initializer, dimension),
        ckpt_to_load_from,
        tensor_name_in_ckpt,
        max_norm,
        trainable,
    )


def shared_embedding_columns(
    categorical_columns: Any,
    dimension: int,
    combiner: str = "mean",
    initializer: Any = None,
    shared_embedding_collection_name: str | None = None,
    ckpt_to_load_from: Any = None,
    tensor_name_in_ckpt: Any = None,
    max_norm: Any = None,
    trainable: bool = True,
) -> list[SharedEmbeddingColumn]:
    """Describe embeddings of several categorical columns that use one table."""
    names = "_".join(sorted(column.name for column in categorical_columns))
    settings = (
        dimension,
        combiner,
        _initializer(initializer, dimension),
        ckpt_to_load_from,
        tensor_name_in_ckpt,
        max_norm,
        trainable,
        shared_embedding_collection_name or f"{names}_shared_embedding",
    )
    columns = [SharedEmbeddingColumn(column, *settings) for column in categorical_columns]
    plain = [c.categorical_column if isinstance(c, WeightedCategoricalColumn) else c for c in categorical_columns]
    if len({(type(column), column._num_buckets) for column in plain}) > 1:
        raise ValueError(f"Columns that share an embedding must be of one kind and size: {categorical_columns!r}")
    return columns
