"""Variables stored as slices along one axis, and the functions that choose the slices."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape

Partitioner = Callable[..., list[int]]


@dataclasses.dataclass(frozen=True)
class PartitionInfo:
    """Tells an initialiser which part of a whole variable it fills."""

    full_shape: list[int]
    var_offset: list[int]

    def single_slice_dim(self, shape: Sequence[int]) -> int | None:
        """Return the axis along which a part of this shape is cut."""
        return next((axis for axis, size in enumerate(shape) if size != self.full_shape[axis]), None)

    def single_offset(self, shape: Sequence[int]) -> int:
        """Return where a part of this shape starts on that axis."""
        axis = self.single_slice_dim(shape)
        return 0 if axis is None else self.var_offset[axis]


def partition_axis(partitions: Sequence[int]) -> tuple[int, int]:
    """Return the one axis that is cut, and its number of parts."""
    cut = [(axis, count) for axis, count in enumerate(partitions) if count > 1]
    if len(cut) > 1:
        raise ValueError(f"A variable can be sliced along one axis only, not as {list(partitions)}.")
    return cut[0] if cut else (0, 1)


def slice_boxes(shape: list[int], axis: int, count: int) -> Iterator[tuple[list[int], list[int]]]:
    """Yield the offset and shape of each part. The first parts take the remainder."""
    if count > max(shape[axis], 1):
        raise ValueError(f"Axis {axis} of shape {shape} cannot be cut into {count} parts.")
    size, longer = divmod(shape[axis], count)
    for index in range(count):
        offset, box = [0] * len(shape), list(shape)
        offset[axis], box[axis] = index * size + min(index, longer), size + (index < longer)
        yield offset, box


class PartitionedVariable:
    """Several variables that read as their concatenation."""

    def __init__(
        self,
        name: str,
        shape: Any,
        dtype: dtypes.DType,
        variable_list: Sequence[Any],
        partitions: Sequence[int],
    ) -> None:
        self.name, self.shape, self.dtype = name, TensorShape(shape), dtype
        if not variable_list or min(partitions, default=0) < 1:
            raise ValueError(f"variable_list must not be empty, and partitions must be positive, not {partitions}.")
        for variable in variable_list:
            if (info := variable._get_save_slice_info()) is None or self.shape != info.full_shape:
                raise ValueError(f"'{variable.name}' needs a save_slice_info whose full_shape is {self.shape}.")
        self._variable_list = sorted(variable_list, key=lambda variable: variable._get_save_slice_info().var_offset)
        self._partitions = list(partitions)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._variable_list)

    def __len__(self) -> int:
        return len(self._variable_list)

    def get_shape(self) -> TensorShape:
        """Return the shape of the whole."""
        return self.shape

    def _get_variable_list(self) -> list[Any]:
        return self._variable_list

    def _get_partitions(self) -> list[int]:
        return self._partitions

    def as_tensor(self) -> Tensor:
        """Return the value of the whole."""
        with control_dependencies(None):
            whole = self._variable_list[0]
            if len(self) > 1:
                with name_scope(self.name + "/ConcatPartitions/"):
                    whole = ops.concat(self._variable_list, partition_axis(self._partitions)[0])
            with name_scope(None):
                return ops.identity(whole, name=self.name)

    def _update(self, method: str, value: Any, use_locking: bool, name: str | None, read_value: bool) -> list[Any]:
        axis = partition_axis(self._partitions)[0]
        if isinstance(value, list | PartitionedVariable):
            pieces = list(value)
        else:
            pieces = ops.split(value, [part.shape[axis].value for part in self], axis=axis)
        updates = [
            getattr(part, method)(piece, use_locking, name and f"{name}_{index}", read_value)
            for index, (part, piece) in enumerate(zip(self, pieces, strict=True))
        ]
        return updates if read_value else [getattr(update, "op", update) for update in updates]

    def assign(
        self, value: Any, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> list[Any]:
        """Set each part to its slice of `value`."""
        return self._update("assign", value, use_locking, name, read_value)

    def assign_add(
        self, value: Any, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> list[Any]:
        """Add its slice of `value` to each part."""
        return self._update("assign_add", value, use_locking, name, read_value)

    def assign_sub(
        self, value: Any, use_locking: bool = False, name: str | None = None, read_value: bool = True
    ) -> list[Any]:
        """Subtract its slice of `value` from each part."""
        return self._update("assign_sub", value, use_locking, name, read_value)


def _to_tensor(value: PartitionedVariable, dtype: Any = None, name: Any = None, as_ref: bool = False) -> Tensor:
    if as_ref:
        raise NotImplementedError(f"The partitioned variable {value.name} cannot be used as a reference.")
    if dtype is not None and not dtype.is_compatible_with(value.dtype):
        raise ValueError(f"Variable {value.name} has type {value.dtype.name}, not {dtype.name}.")
    return value.as_tensor()


ops.register_tensor_conversion_function(PartitionedVariable, _to_tensor)


def _along(axis: int, count: Callable[[list[int], dtypes.DType], int]) -> Partitioner:
    def partitioner(shape: Any, dtype: dtypes.DType = dtypes.float32) -> list[int]:
        sizes = TensorShape(shape).as_list()
        if axis >= len(sizes):
            raise ValueError(f"Shape {sizes} has no axis {axis} to partition.")
        partitions = [1] * len(sizes)
        partitions[axis] = max(1, count(sizes, dtype))
        return partitions

    return partitioner


def _bytes(shape: list[int], dtype: dtypes.DType, per_string: int) -> int:
    return math.prod(shape) * (per_string if dtype.base_dtype == dtypes.string else dtype.size)


def fixed_size_partitioner(num_shards: int, axis: int = 0) -> Partitioner:
    """Return a partitioner that cuts `axis` into `num_shards` parts."""
    return _along(axis, lambda shape, _: min(num_shards, shape[axis]))


def variable_axis_size_partitioner(
    max_shard_bytes: int, axis: int = 0, bytes_per_string_element: int = 16, max_shards: int | None = None
) -> Partitioner:
    """Return a partitioner whose parts stay within `max_shard_bytes` where they can."""
    if max_shard_bytes < 1 or bytes_per_string_element < 1 or (max_shards or 1) < 1:
        raise ValueError("max_shard_bytes, bytes_per_string_element and max_shards must be positive.")

    def count(shape: list[int], dtype: dtypes.DType) -> int:
        slices = max(1, max_shard_bytes * shape[axis] // _bytes(shape, dtype, bytes_per_string_element))
        return min(math.ceil(shape[axis] / slices), max_shards or shape[axis])

    return _along(axis, count)


def min_max_variable_partitioner(
    max_partitions: int = 1,
    axis: int = 0,
    min_slice_size: int = 256 << 10,
    bytes_per_string_element: int = 16,
) -> Partitioner:
    """Return a partitioner for at most `max_partitions` parts of about `min_slice_size` bytes or more."""

    def count(shape: list[int], dtype: dtypes.DType) -> int:
        wanted = math.ceil(_bytes(shape, dtype, bytes_per_string_element) / min_slice_size)
        return min(shape[axis], max_partitions, wanted)

    return _along(axis, count)


def create_partitioned_variables(
    shape: Any,
    slicing: Sequence[int],
    initializer: Any,
    dtype: Any = dtypes.float32,
    trainable: bool = True,
    collections: Any = None,
    name: str | None = None,
    reuse: Any = None,
) -> list[Any]:
    """Return the parts of a variable that is cut as `slicing` says."""
    with ops.variable_scope(name, "PartitionedVariable", reuse=reuse) as scope:
        full_name = scope.name
    dtype = initializer.dtype.base_dtype if ops.is_tensor(initializer) else dtype
    with ops.variable_scope(ops.VariableScope(scope.reuse)):
        return list(
            ops.get_variable(
                full_name,
                shape,
                dtype,
                scope.initializer if initializer is None else initializer,
                scope.regularizer,
                trainable,
                collections,
                partitioner=lambda **_: slicing,
            )
        )
