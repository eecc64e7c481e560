"""`tf.SparseTensor`, its fetched value, and its placeholder."""

import collections
from collections.abc import Sequence
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.composites import Composite
from tf1compat.graph.constant_folding import folded_shape
from tf1compat.graph.defaults import name_scope, session_for
from tf1compat.graph.dtypes import DType
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import TensorShape, is_known, merge_sizes, to_shape_tuple, unknown_shape
from tf1compat.kernels.shape_rules import with_rank
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.raw_ops import raw

SparseTensorValue = collections.namedtuple("SparseTensorValue", ["indices", "values", "dense_shape"])


class SparseTensor(Composite):
    """A tensor given by the positions and values of its stored elements; the others are zero."""

    __array_priority__ = 100

    def __init__(self, indices: Any, values: Any, dense_shape: Any) -> None:
        with name_scope(None, "SparseTensor", [indices, values, dense_shape]):
            self.indices = convert_to_tensor(indices, dtypes.int64, "indices")
            self.values = convert_to_tensor(values, name="values")
            self.dense_shape = convert_to_tensor(dense_shape, dtypes.int64, "dense_shape")
        count, rank = with_rank(self.indices.static_shape, 2)
        merge_sizes(count, with_rank(self.values.static_shape, 1)[0])
        merge_sizes(rank, with_rank(self.dense_shape.static_shape, 1)[0])

    @classmethod
    def from_value(cls, sparse_tensor_value: Any) -> SparseTensor:
        """Make a SparseTensor of a fetched one."""
        if not is_sparse(sparse_tensor_value):
            raise TypeError(f"Neither a SparseTensor nor SparseTensorValue: {sparse_tensor_value}.")
        value = sparse_tensor_value
        return SparseTensor(value.indices, value.values, value.dense_shape)

    @property
    def shape(self) -> TensorShape:
        # TF reads sizes through these only, and the nodes that its builders make depend on that.
        if self.dense_shape.op.type in ("Const", "Shape", "Pack", "ConcatV2", "StridedSlice", "Cast"):
            return TensorShape(folded_shape(self.dense_shape))
        return unknown_shape((self.dense_shape.static_shape or [None])[0])

    def get_shape(self) -> TensorShape:
        """Return what is known of the dense shape."""
        return self.shape

    @property
    def op(self) -> Operation:
        return self.values.op

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def graph(self) -> Any:
        return self.indices.graph

    def eval(self, feed_dict: Any = None, session: Any = None) -> SparseTensorValue:
        """Compute this tensor in `session`, or in the default one."""
        return session_for(self.values, session).run(self, feed_dict)

    def consumers(self) -> list[Operation]:
        """Return the operations that take any part."""
        return [op for part in self.components() for op in part.consumers()]

    def components(self) -> list[Any]:
        return [self.indices, self.values, self.dense_shape]

    def with_components(self, tensors: Sequence[Any]) -> SparseTensor:
        return SparseTensor(*tensors)

    def fetched(self, arrays: Sequence[Any]) -> SparseTensorValue:
        return SparseTensorValue(*arrays)

    def _with_dense(self, name: str, op_type: str, dense: Any) -> SparseTensor:
        with name_scope(None, name, [self, dense]) as scope:
            values, dense = self.values, convert_to_tensor(dense, self.dtype.base_dtype, "y")
            if name == "truediv" and values.dtype.is_integer:
                wider = dtypes.float32 if values.dtype.size <= 2 else dtypes.float64
                values, dense = ops.cast(values, wider), ops.cast(dense, wider)
            values = getattr(raw, op_type)(self.indices, values, self.dense_shape, dense, name=scope)
            return SparseTensor(self.indices, values, self.dense_shape)

    def __mul__(self, y: Any) -> SparseTensor:
        return self._with_dense("mul", "SparseDenseCwiseMul", y)

    def __div__(self, y: Any) -> SparseTensor:
        return self._with_dense("div", "SparseDenseCwiseDiv", y)

    def __truediv__(self, y: Any) -> SparseTensor:
        return self._with_dense("truediv", "SparseDenseCwiseDiv", y)

    def __str__(self) -> str:
        return f"SparseTensor(indices={self.indices}, values={self.values}, dense_shape={self.dense_shape})"


def is_sparse(x: Any) -> bool:
    """Tell whether `x` is a SparseTensor or a fetched one."""
    return isinstance(x, SparseTensor | SparseTensorValue)


def as_sparse(value: Any) -> SparseTensor:
    """Return a SparseTensor or a fetched one as a SparseTensor."""
    if not is_sparse(value):
        raise TypeError(f"Input must be a SparseTensor, not {type(value).__name__}.")
    return value if isinstance(value, SparseTensor) else SparseTensor.from_value(value)


def convert_to_tensor_or_sparse_tensor(value: Any, dtype: Any = None, name: str | None = None) -> Any:
    """Return `value` as a SparseTensor if it is sparse, and otherwise as a Tensor."""
    if not is_sparse(value):
        return convert_to_tensor(value, dtype, name)
    value = as_sparse(value)
    if dtype is not None and not dtypes.as_dtype(dtype).is_compatible_with(value.dtype):
        raise RuntimeError(f"Sparse dtype: requested = {dtypes.as_dtype(dtype).name}, actual = {value.dtype.name}")
    return value


def sparse_placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> SparseTensor:
    """Make a sparse tensor that is always fed, with a SparseTensorValue or a triple like it."""

    def part(suffix: str) -> str | None:
        return None if name is None else f"{name}/{suffix}"

    if isinstance(shape, Tensor):
        rank = shape.static_shape[0] if shape.static_shape else None
    else:
        sizes = to_shape_tuple([None if d == -1 else d for d in shape] if isinstance(shape, list | tuple) else shape)
        rank = None if sizes is None else len(sizes)
        if is_known(sizes):
            shape = convert_to_tensor(np.array(sizes, np.int64), name=part("shape"))
        else:
            shape = ops.placeholder(dtypes.int64, [rank], part("shape"))
    values = ops.placeholder(dtype, [None], part("values"))
    return SparseTensor(ops.placeholder(dtypes.int64, [None, rank], part("indices")), values, shape)
