"""Columns of numbers, as they are or sorted into ranges."""

import dataclasses
import itertools
import math
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.feature_column.columns import (
    CategoricalColumn,
    DenseColumn,
    Features,
    check_key,
    to_sparse,
)
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.io.parsing import FixedLenFeature, VarLenFeature
from tf1compat.ops.raw_ops import raw
from tf1compat.ops.sparse.sparse_tensor import is_sparse


@dataclasses.dataclass(frozen=True)
class NumericColumn(DenseColumn):
    """See `numeric_column`."""

    key: str
    shape: tuple[int, ...]
    default_value: Any
    dtype: Any
    normalizer_fn: Any

    def __post_init__(self) -> None:
        check_key(self.key)
        if not (self.dtype.is_integer or self.dtype.is_floating):
            raise ValueError(f"Column {self.key!r} must hold integers or floats, not {self.dtype.name}.")
        if self.normalizer_fn is not None and not callable(self.normalizer_fn):
            raise TypeError(f"normalizer_fn must be a function, not {self.normalizer_fn!r}.")

    @property
    def name(self) -> str:
        return self.key

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return {self.key: FixedLenFeature(self.shape, self.dtype, self.default_value)}

    @property
    def variable_shape(self) -> TensorShape:
        return TensorShape(self.shape)

    def _normalized(self, features: Features) -> Any:
        value = features.get(self.key)
        return self.normalizer_fn(value) if self.normalizer_fn else value

    def transform(self, features: Features) -> Any:
        if is_sparse(features.get(self.key)):
            raise ValueError(f"Feature {self.key!r} must be a dense tensor, for a numeric column.")
        return ops.cast(self._normalized(features), dtypes.float32)


class SequenceNumericColumn(NumericColumn):
    """See `sequence_numeric_column`."""

    is_sequence = True

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return {self.key: VarLenFeature(self.dtype)}

    def transform(self, features: Features) -> Any:
        return self._normalized(features)

    def dense(self, features: Features) -> Tensor:
        padded = ops.sparse_tensor_to_dense(features.get(self), self.default_value)
        return ops.reshape(padded, [ops.shape(padded)[0], -1, *self.shape])

    def lengths(self, features: Features) -> Tensor:
        """Return each example's number of steps."""
        values = features.get(self)
        width = math.prod(self.shape) if values.shape.ndims == 2 else 1
        return (row_lengths(values) + (width - 1)) // width


def row_lengths(values: Any) -> Tensor:
    """Return how far each row of a sparse tensor reaches along its second axis."""
    ends = ops.unsorted_segment_max(values.indices[:, 1] + 1, values.indices[:, 0], values.dense_shape[0])
    return ops.maximum(ends, 0, "sequence_length")


@dataclasses.dataclass(frozen=True)
class BucketizedColumn(DenseColumn, CategoricalColumn):
    """See `bucketized_column`."""

    source_column: NumericColumn
    boundaries: tuple[float, ...]

    @property
    def name(self) -> str:
        return f"{self.source_column.name}_bucketized"

    @property
    def parse_example_spec(self) -> dict[str, Any]:
        return self.source_column.parse_example_spec

    @property
    def variable_shape(self) -> TensorShape:
        return TensorShape([*self.source_column.shape, len(self.boundaries) + 1])

    @property
    def num_buckets(self) -> int:
        return math.prod(self.source_column.shape) * (len(self.boundaries) + 1)

    def transform(self, features: Features) -> Tensor:
        return raw.Bucketize(features.get(self.source_column), boundaries=self.boundaries)

    def dense(self, features: Features) -> Tensor:
        return ops.one_hot(ops.cast(features.get(self), dtypes.int64), len(self.boundaries) + 1, 1.0, 0.0)

    def ids_and_weights(self, features: Features) -> tuple[Any, Any]:
        buckets = ops.cast(features.get(self), dtypes.int64)
        buckets = ops.reshape(buckets, [ops.shape(buckets)[0], *self.source_column.shape])
        ids = buckets + np.arange(0, self.num_buckets, len(self.boundaries) + 1)
        return ids if features.may_stay_dense(ids) else to_sparse(ids), None


def _shape_tuple(shape: Any, key: str) -> tuple[int, ...]:
    sizes = tuple(shape) if np.iterable(shape) else (shape,)
    if not all(isinstance(size, int | np.integer) for size in sizes):
        raise TypeError(f"The shape of column {key!r} must be integers, not {shape!r}.")
    if any(size < 1 for size in sizes):
        raise ValueError(f"The shape of column {key!r} must be positive, not {shape!r}.")
    return sizes


def _nested_tuple(value: Any) -> Any:
    return tuple(map(_nested_tuple, value)) if isinstance(value, list) else value


def numeric_column(
    key: str, shape: Any = (1,), default_value: Any = None, dtype: Any = dtypes.float32, normalizer_fn: Any = None
) -> NumericColumn:
    """Describe a feature of real numbers."""
    shape = _shape_tuple(shape, key)
    if default_value is not None:
        default = np.asarray(default_value)
        if default.ndim and default.shape != shape:
            raise ValueError(f"The default of column {key!r} has shape {default.shape}, not {shape}.")
        if default.dtype.kind not in ("biuf" if dtype.is_floating else "biu"):
            raise TypeError(f"The default of column {key!r} does not fit {dtype.name}: {default_value!r}.")
        default_value = _nested_tuple(np.broadcast_to(default, shape).tolist())
    return NumericColumn(key, shape, default_value, dtype, normalizer_fn)


def sequence_numeric_column(
    key: str, shape: Any = (1,), default_value: Any = 0.0, dtype: Any = dtypes.float32, normalizer_fn: Any = None
) -> SequenceNumericColumn:
    """Describe a feature that is a sequence of real numbers."""
    return SequenceNumericColumn(key, _shape_tuple(shape, key), default_value, dtype, normalizer_fn)


def bucketized_column(source_column: NumericColumn, boundaries: Any) -> BucketizedColumn:
    """Describe which of the ranges between `boundaries` a numeric column falls into."""
    if not isinstance(source_column, NumericColumn) or len(source_column.shape) > 1:
        raise ValueError(f"source_column must be a numeric column of one dimension, not {source_column!r}.")
    if not (
        isinstance(boundaries, list | tuple) and boundaries and all(a < b for a, b in itertools.pairwise(boundaries))
    ):
        raise ValueError(f"boundaries must be a rising list of numbers, not {boundaries!r}.")
    return BucketizedColumn(source_column, tuple(boundaries))
