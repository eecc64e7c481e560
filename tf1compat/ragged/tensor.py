"""`tf.RaggedTensor`."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.composites import Composite
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.dispatch import dispatchers
from tf1compat.graph.dtypes import DType
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ragged.partitions import (
    convert_partition,
    count_rows,
    lengths_to_splits,
    row_splits_to_segment_ids,
    segment_ids_to_row_splits,
)
from tf1compat.ragged.values import RaggedTensorValue

type DenseOrRagged = Any  # a Tensor or a RaggedTensor


def _define_operator(name: str, reflected: bool = False) -> Callable[..., Any]:
    def apply(*operands: Any) -> Any:
        from tf1compat.ragged.elementwise import apply_elementwise

        return apply_elementwise(getattr(ops, name), operands[::-1] if reflected else operands)

    return apply


def _define_operator_pair(name: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return _define_operator(name), _define_operator(name, reflected=True)


def _convert_values_and_partition(values: Any, partition: Any, name: str) -> tuple[DenseOrRagged, Tensor]:
    values = convert_to_tensor_or_ragged_tensor(values, name="values")
    values.shape.with_rank_at_least(1)
    if not isinstance(values, RaggedTensor):
        return values, convert_partition(partition, name)
    partition = convert_partition(partition, name, values.row_splits.dtype)
    if partition.dtype != values.row_splits.dtype:
        raise ValueError(f"{name} is {partition.dtype.name}, but values.row_splits is {values.row_splits.dtype.name}.")
    return values, partition


def _assert_sorted(partition: Tensor, name: str) -> Operation:
    return ops.assert_non_negative(partition[1:] - partition[:-1], message=f"{name} must be sorted")


class RaggedTensor(Composite):
    """Rows of different lengths: row `i` is `values[row_splits[i]:row_splits[i + 1]]`."""

    __array_priority__ = 100

    def __init__(self, values: DenseOrRagged, row_splits: Tensor, internal: bool = False) -> None:
        if not internal:
            raise ValueError("The RaggedTensor constructor is private: use a factory such as from_row_splits.")
        self.values, self.row_splits = values, row_splits
        if _dispatch not in dispatchers:
            dispatchers.append(_dispatch)

    # Factories

    @classmethod
    def from_row_splits(
        cls, values: Any, row_splits: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Partition `values` at the offsets `row_splits`."""
        if isinstance(row_splits, list | tuple) and not row_splits:
            raise ValueError("row_splits must not be empty.")
        with name_scope(name, "RaggedFromRowSplits"):
            values, row_splits = _convert_values_and_partition(values, row_splits, "row_splits")
            if validate:
                bounds = ops.stack([row_splits[0], row_splits[-1] - count_rows(values, row_splits.dtype)])
                message = "row_splits must start at 0 and end at the number of values"
                checks = [ops.assert_equal(bounds, ops.zeros_like(bounds), message=message)]
                with control_dependencies([*checks, _assert_sorted(row_splits, "row_splits")]):
                    row_splits = ops.identity(row_splits)
            return cls(values, row_splits, internal=True)

    @classmethod
    def from_row_lengths(
        cls, values: Any, row_lengths: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Partition `values` into rows of the given lengths."""
        values, lengths = _convert_values_and_partition(values, row_lengths, "row_lengths")
        return cls.from_row_splits(values, lengths_to_splits(lengths), name, validate)

    @classmethod
    def from_row_starts(
        cls, values: Any, row_starts: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Partition `values` into rows that begin at the given offsets."""
        values, starts = _convert_values_and_partition(values, row_starts, "row_starts")
        return cls.from_row_splits(values, ops.concat([starts, [count_rows(values, starts.dtype)]], 0), name, validate)

    @classmethod
    def from_row_limits(
        cls, values: Any, row_limits: Any, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Partition `values` into rows that end at the given offsets."""
        values, limits = _convert_values_and_partition(values, row_limits, "row_limits")
        return cls.from_row_splits(values, ops.concat([ops.zeros([1], limits.dtype), limits], 0), name, validate)

    @classmethod
    def from_value_rowids(
        cls, values: Any, value_rowids: Any, nrows: Any = None, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        """Partition `values` by the sorted row index of each value."""
        values, row_ids = _convert_values_and_partition(values, value_rowids, "value_rowids")
        values.shape[:1].assert_is_compatible_with(row_ids.shape)
        count, known_ids = constant_value(nrows), constant_value(row_ids)
        if count is not None and known_ids is not None and np.any(count <= known_ids.max(initial=-1)):
            raise ValueError(f"nrows is {count}, but must exceed every one of value_rowids.")
        with control_dependencies([_assert_sorted(row_ids, "value_rowids")] if validate else []):
            return cls.from_row_splits(values, segment_ids_to_row_splits(row_ids, nrows), name, validate)

    @classmethod
    def _from_nested(cls, factory: Callable[..., RaggedTensor], values: Any, *levels: Any, validate: bool) -> Any:
        if not all(isinstance(level, list | tuple) for level in levels):
            raise TypeError("A nested partition must be a list or tuple with one entry for each ragged dimension.")
        for arguments in reversed(list(zip(*levels, strict=True))):
            values = factory(values, *arguments, validate=validate)
        return values

    @classmethod
    def from_nested_row_splits(
        cls, flat_values: Any, nested_row_splits: Any, name: str | None = None, validate: bool = True
    ) -> DenseOrRagged:
        """Apply `from_row_splits` for each ragged dimension, innermost last in the list."""
        return cls._from_nested(cls.from_row_splits, flat_values, nested_row_splits, validate=validate)

    @classmethod
    def from_nested_row_lengths(
        cls, flat_values: Any, nested_row_lengths: Any, name: str | None = None, validate: bool = True
    ) -> DenseOrRagged:
        """Apply `from_row_lengths` for each ragged dimension."""
        return cls._from_nested(cls.from_row_lengths, flat_values, nested_row_lengths, validate=validate)

    @classmethod
    def from_nested_value_rowids(
        cls,
        flat_values: Any,
        nested_value_rowids: Any,
        nested_nrows: Any = None,
        name: str | None = None,
        validate: bool = True,
    ) -> DenseOrRagged:
        """Apply `from_value_rowids` for each ragged dimension."""
        levels = [nested_value_rowids] if nested_nrows is None else [nested_value_rowids, nested_nrows]
        return cls._from_nested(cls.from_value_rowids, flat_values, *levels, validate=validate)

    @classmethod
    def from_tensor(
        cls,
        tensor: Any,
        lengths: Any = None,
        padding: Any = None,
        ragged_rank: int = 1,
        name: str | None = None,
        row_splits_dtype: Any = dtypes.int64,
    ) -> RaggedTensor:
        """Convert a dense tensor, keeping `lengths` values of each row, or dropping a suffix of `padding`."""
        from tf1compat.ragged.conversion import from_tensor

        with name_scope(name, "RaggedFromTensor"):
            return from_tensor(tensor, lengths, padding, ragged_rank, dtypes.as_dtype(row_splits_dtype))

    @classmethod
    def from_sparse(cls, st_input: Any, name: str | None = None, row_splits_dtype: Any = dtypes.int64) -> RaggedTensor:
        """Convert a sparse matrix whose rows have no gaps."""
        from tf1compat.ragged.conversion import from_sparse

        with name_scope(name, "RaggedFromSparse"):
            return from_sparse(st_input, dtypes.as_dtype(row_splits_dtype))

    # Accessors

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def shape(self) -> TensorShape:
        return TensorShape([self.row_splits.shape.with_rank(1)[0] - 1, None]).concatenate(self.values.shape[1:])

    @property
    def ragged_rank(self) -> int:
        return len(self.nested_row_splits)

    @property
    def flat_values(self) -> Tensor:
        return self._get_levels()[-1].values

    @property
    def nested_row_splits(self) -> tuple[Tensor, ...]:
        return tuple(level.row_splits for level in self._get_levels())

    @property
    def _type_spec(self) -> Any:
        from tf1compat.ragged.specs import RaggedTensorSpec

        return RaggedTensorSpec.from_value(self)

    def _get_levels(self) -> list[RaggedTensor]:
        return [self, *self.values._get_levels()] if isinstance(self.values, RaggedTensor) else [self]

    def nrows(self, out_type: Any = None, name: str | None = None) -> Tensor:
        """Return the number of rows."""
        return count_rows(self.row_splits, out_type or self.row_splits.dtype) - 1

    def row_starts(self, name: str | None = None) -> Tensor:
        """Return the offset at which each row begins."""
        return self.row_splits[:-1]

    def row_limits(self, name: str | None = None) -> Tensor:
        """Return the offset at which each row ends."""
        return self.row_splits[1:]

    def row_lengths(self, axis: int = 1, name: str | None = None) -> DenseOrRagged:
        """Return the length of each slice along `axis`."""
        axis = normalize_axis(axis, self.shape.rank)
        if axis <= 1:
            return self.row_limits() - self.row_starts() if axis else self.nrows()
        if isinstance(self.values, RaggedTensor):
            return self.with_values(self.values.row_lengths(axis - 1))
        shape = ops.shape(self.values, out_type=self.row_splits.dtype)
        return self.with_values(ops.fill(shape[: axis - 1], shape[axis - 1]))

    def nested_row_lengths(self, name: str | None = None) -> tuple[Tensor, ...]:
        """Return the row lengths of each ragged dimension."""
        return tuple(level.row_lengths() for level in self._get_levels())

    def value_rowids(self, name: str | None = None) -> Tensor:
        """Return the row index of each value."""
        return row_splits_to_segment_ids(self.row_splits, name)

    def nested_value_rowids(self, name: str | None = None) -> tuple[Tensor, ...]:
        """Return the row ids of each ragged dimension."""
        return tuple(level.value_rowids() for level in self._get_levels())

    def _get_column_ids(self) -> Tensor:
        """Return the index of each value within its row."""
        return ops.range(self.row_splits[-1]) - ops.gather(self.row_splits, self.value_rowids())

    def bounding_shape(self, axis: Any = None, name: str | None = None, out_type: Any = None) -> Tensor:
        """Return the smallest dense shape that holds every row, or its entries at `axis`."""
        dtype = self.row_splits.dtype
        widths = [ops.maximum(ops.reduce_max(lengths), 0) for lengths in self.nested_row_lengths()]
        shape = ops.concat([ops.stack([self.nrows(), *widths]), ops.shape(self.flat_values, out_type=dtype)[1:]], 0)
        return ops.cast(shape if axis is None else ops.gather(shape, axis), out_type or dtype)

    def consumers(self) -> list[Operation]:
        """Return the operations that take any component."""
        return list(dict.fromkeys(op for part in self.components() for op in part.consumers()))

    # Conversions

    def with_values(self, new_values: DenseOrRagged) -> RaggedTensor:
        """Return the same rows over other values."""
        new_values = convert_to_tensor_or_ragged_tensor(new_values)
        self.values.shape[:1].assert_is_compatible_with(new_values.shape.with_rank_at_least(1)[:1])
        return RaggedTensor(new_values, self.row_splits, internal=True)

    def with_flat_values(self, new_values: DenseOrRagged) -> RaggedTensor:
        """Return the same rows, in every ragged dimension, over other values."""
        is_nested = isinstance(self.values, RaggedTensor)
        return self.with_values(self.values.with_flat_values(new_values) if is_nested else new_values)

    def with_row_splits_dtype(self, dtype: Any) -> RaggedTensor:
        """Return the tensor with int32 or int64 splits."""
        if dtypes.as_dtype(dtype) not in (dtypes.int32, dtypes.int64):
            raise ValueError(f"dtype must be int32 or int64, not {dtype!r}.")
        return self.with_components([self.flat_values, *(ops.cast(s, dtype) for s in self.nested_row_splits)])

    def to_tensor(self, default_value: Any = None, name: str | None = None) -> Tensor:
        """Return a dense tensor, with short rows padded by `default_value`."""
        from tf1compat.ragged.conversion import to_tensor

        with name_scope(name, "RaggedToTensor"):
            return to_tensor(self, default_value)

    def to_sparse(self, name: str | None = None) -> Any:
        """Return a SparseTensor with the same values."""
        from tf1compat.ragged.conversion import to_sparse

        with name_scope(name, "RaggedToSparse"):
            return to_sparse(self)

    def to_list(self) -> list[Any]:
        """Return the rows as nested lists, in eager mode."""
        if not all(part.is_eager for part in self.components()):
            raise ValueError("to_list() needs eager mode: in a graph, call it on the result of Session.run.")
        return self.fetched([part.numpy() for part in self.components()]).to_list()

    def components(self) -> list[Any]:
        return [self.flat_values, *self.nested_row_splits]

    def with_components(self, tensors: Sequence[Any]) -> RaggedTensor:
        result, *nested_splits = tensors
        for splits in reversed(nested_splits):
            result = RaggedTensor(result, splits, internal=True)
        return result

    def fetched(self, arrays: Sequence[Any]) -> RaggedTensorValue:
        result, *nested_splits = arrays
        for splits in reversed(nested_splits):
            result = RaggedTensorValue(result, splits)
        return result

    def __repr__(self) -> str:
        if all(part.is_eager for part in self.components()):
            return f"<tf.RaggedTensor {self.to_list()}>"
        return f"tf.RaggedTensor(values={self.values}, row_splits={self.row_splits})"

    # Operators

    def __getitem__(self, key: Any) -> DenseOrRagged:
        from tf1compat.ragged.indexing import get_item

        with name_scope("RaggedGetItem"):
            return get_item(self, list(key) if isinstance(key, list | tuple) else [key])

    def __bool__(self) -> NoReturn:
        raise TypeError("A RaggedTensor cannot be used as a Python bool.")

    __add__, __radd__ = _define_operator_pair("add")
    __sub__, __rsub__ = _define_operator_pair("subtract")
    __mul__, __rmul__ = _define_operator_pair("multiply")
    __div__, __rdiv__ = _define_operator_pair("div")
    __truediv__, __rtruediv__ = _define_operator_pair("truediv")
    __floordiv__, __rfloordiv__ = _define_operator_pair("floordiv")
    __mod__, __rmod__ = _define_operator_pair("floormod")
    __pow__, __rpow__ = _define_operator_pair("pow")
    __and__, __rand__ = _define_operator_pair("logical_and")
    __or__, __ror__ = _define_operator_pair("logical_or")
    __xor__, __rxor__ = _define_operator_pair("logical_xor")
    __lt__, __gt__ = _define_operator_pair("less")
    __le__, __ge__ = _define_operator_pair("less_equal")
    __neg__, __abs__, __invert__ = map(_define_operator, ["negative", "abs", "logical_not"])


def _dispatch(builder: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    for value in (*args, *kwargs.values()):
        if is_ragged(value) or (isinstance(value, list | tuple) and any(map(is_ragged, value))):
            from tf1compat.ragged.overloads import call_overload

            return call_overload(builder, args, kwargs)
    return NotImplemented


def is_ragged(value: Any) -> bool:
    """Return whether `value` is a RaggedTensor or a RaggedTensorValue."""
    return isinstance(value, RaggedTensor | RaggedTensorValue)


def normalize_axis(axis: int, rank: int | None) -> int:
    """Return `axis` counted from the start."""
    if not isinstance(axis, int):
        raise TypeError(f"axis must be an int, not {axis!r}.")
    if rank is None and axis < 0:
        raise ValueError(f"axis={axis} can only be negative if the rank is known.")
    if rank is not None and not -rank <= axis < rank:
        raise ValueError(f"axis={axis} is out of bounds for rank {rank}.")
    return axis if rank is None else axis % rank


def convert_to_tensor_or_ragged_tensor(
    value: Any, dtype: Any = None, preferred_dtype: Any = None, name: str | None = None
) -> DenseOrRagged:
    """Return `value` as a RaggedTensor if it is ragged, and as a Tensor otherwise."""
    if isinstance(value, RaggedTensorValue):
        flat_values = ops.convert_to_tensor(value.flat_values, dtype, name, preferred_dtype)
        return RaggedTensor.from_nested_row_splits(flat_values, value.nested_row_splits, validate=False)
    if not isinstance(value, RaggedTensor):
        return ops.convert_to_tensor(value, dtype, name, preferred_dtype)
    if dtype is not None and value.dtype != dtypes.as_dtype(dtype):
        raise ValueError(f"Expected a RaggedTensor of dtype {dtypes.as_dtype(dtype).name}, not {value.dtype.name}.")
    return value


def make_ragged(values: DenseOrRagged, row_splits: Tensor) -> RaggedTensor:
    """Return `values` partitioned by `row_splits`, which are valid by construction."""
    if isinstance(values, RaggedTensor):
        values = values.with_row_splits_dtype(row_splits.dtype)
    return RaggedTensor(values, row_splits, internal=True)
