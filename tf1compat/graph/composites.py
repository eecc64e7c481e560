"""Values made of several tensors, and `tf.IndexedSlices`, the one that gradients use."""

import collections
from collections.abc import Sequence
from typing import Any

from tf1compat.graph.dtypes import DType
from tf1compat.graph.nodes import Operation

IndexedSlicesValue = collections.namedtuple("IndexedSlicesValue", ["values", "indices", "dense_shape"])


class Composite:
    """Several tensors that sessions, branches and loops treat as one value."""

    def components(self) -> list[Any]:
        """Return the tensors."""
        raise NotImplementedError

    def with_components(self, tensors: Sequence[Any]) -> Any:
        """Return the same kind of value, made of other tensors."""
        raise NotImplementedError

    def fetched(self, arrays: Sequence[Any]) -> Any:
        """Return what `Session.run` gives for this value. A feed is a sequence in the same order."""
        raise NotImplementedError


class IndexedSlices(Composite):
    """Some rows of a larger tensor whose other rows are zero. Rows with one index add up."""

    # Where the number of rows depends on values: the same tensor with a fixed number of rows, the spare ones at
    # index -1. Summing those into a dense tensor keeps a step in one executable.
    padded: IndexedSlices | None = None

    def __init__(self, values: Any, indices: Any, dense_shape: Any = None) -> None:
        self.values, self.indices, self.dense_shape = values, indices, dense_shape

    @property
    def name(self) -> str:
        return self.values.name

    @property
    def device(self) -> str:
        return self.values.device

    @property
    def op(self) -> Operation:
        return self.values.op

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def graph(self) -> Any:
        return self.values.graph

    def consumers(self) -> list[Operation]:
        """Return the operations that take any part."""
        return [op for part in self.components() for op in part.consumers()]

    def components(self) -> list[Any]:
        return [self.values, self.indices] + ([] if self.dense_shape is None else [self.dense_shape])

    def with_components(self, tensors: Sequence[Any]) -> IndexedSlices:
        return IndexedSlices(*tensors)

    def fetched(self, arrays: Sequence[Any]) -> IndexedSlicesValue:
        return IndexedSlicesValue(*[*arrays, None][:3])

    def __neg__(self) -> IndexedSlices:
        return IndexedSlices(-self.values, self.indices, self.dense_shape)

    def __str__(self) -> str:
        shape = "" if self.dense_shape is None else f", dense_shape={self.dense_shape}"
        return f"IndexedSlices(indices={self.indices}, values={self.values}{shape})"
