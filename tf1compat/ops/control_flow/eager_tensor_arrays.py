"""`tf.TensorArray` in eager mode: a Python list, so that tapes see only ordinary ops."""

from collections.abc import Sequence
from typing import Any, NoReturn, Self

from tf1compat import ops
from tf1compat.graph import dtypes, errors
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import is_known, to_shape_tuple
from tf1compat.ops.control_flow.tensor_arrays import TensorArray


def _make_invalid_argument_error(message: str) -> errors.OpError:
    return errors.InvalidArgumentError(None, None, message)


class EagerTensorArray(TensorArray):
    """Writes change the array in place and return it."""

    def __init__(
        self,
        dtype: Any,
        size: Any = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: Any = None,
        flow: Any = None,
        infer_shape: bool = True,
        element_shape: Any = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        if size is None:
            raise ValueError("size must be given for a TensorArray in eager mode.")
        self.dtype, self.dynamic_size = dtypes.as_dtype(dtype).base_dtype, bool(dynamic_size)
        self._infer_shape, self._element = infer_shape or element_shape is not None, [to_shape_tuple(element_shape)]
        self.handle, self.flow = None, ops.constant(0)
        self._entries: list[Tensor | None] = [None] * int(size)
        self._clears_after_read = clear_after_read is not False
        self._cleared_indices: set[int] = set()

    def with_components(self, tensors: Sequence[Any]) -> Self:
        return self

    def grad(self, source: str, flow: Any = None, name: str | None = None) -> NoReturn:
        raise NotImplementedError("TensorArray.grad is not supported in eager mode: use a GradientTape.")

    def _get_entry(self, index: int) -> Tensor:
        if not 0 <= index < len(self._entries):
            raise errors.OutOfRangeError(None, None, f"Tried to read from index {index} of {len(self._entries)}.")
        if index in self._cleared_indices:
            raise _make_invalid_argument_error(f"Could not read index {index} twice: pass clear_after_read=False.")
        entry = self._entries[index]
        return ops.zeros(self.element_shape, self.dtype) if entry is None else entry

    def read(self, index: Any, name: str | None = None) -> Tensor:
        entry = self._get_entry(index := int(index))
        if self._clears_after_read:
            self._entries[index] = None
            self._cleared_indices.add(index)
        return entry

    def write(self, index: Any, value: Any, name: str | None = None) -> Self:
        index, value, size = int(index), self._value(value), len(self._entries)
        if index < 0 or (index >= size and not self.dynamic_size):
            raise errors.OutOfRangeError(None, None, f"Tried to write to index {index} of {size}.")
        if value.dtype is not self.dtype:
            raise _make_invalid_argument_error(f"Cannot write {value.dtype.name} to an array of {self.dtype.name}.")
        self._learn(value.static_shape)
        self._entries += [None] * (index + 1 - size)
        self._entries[index] = value
        self._cleared_indices.discard(index)
        return self

    def gather(self, indices: Any, name: str | None = None) -> Tensor:
        entries = [self._get_entry(index) for index in ops.get_static_value(ops.convert_to_tensor(indices))]
        shape: Any = self._element[0]
        return ops.stack(entries) if entries else ops.zeros([0, *(shape if is_known(shape) else ())], self.dtype)

    def concat(self, name: str | None = None) -> Tensor:
        return ops.concat([self._get_entry(index) for index in range(len(self._entries))], 0)

    def scatter(self, indices: Any, value: Any, name: str | None = None) -> Self:
        value = self._value(value)
        self._learn(value.shape[1:].static_shape)
        for index, row in zip(indices, ops.unstack(value) if len(indices) else (), strict=True):
            self.write(index, row)
        return self

    def split(self, value: Any, lengths: Any, name: str | None = None) -> Self:
        value, lengths = ops.convert_to_tensor(value, self.dtype), ops.convert_to_tensor(lengths)
        if lengths.shape.rank != 1 or not (self.dynamic_size or lengths.shape[0] == len(self._entries)):
            raise ValueError(f"lengths must be a vector of size {len(self._entries)}, not of shape {lengths.shape}.")
        self._entries, self._cleared_indices = list(ops.split(value, lengths)), set()
        return self

    def size(self, name: str | None = None) -> Tensor:
        return ops.constant(len(self._entries))

    def close(self, name: str | None = None) -> None:  # type: ignore[override]
        self._entries.clear()
