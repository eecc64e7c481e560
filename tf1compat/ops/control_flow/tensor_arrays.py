"""`tf.TensorArray`."""

import copy
from collections.abc import Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.composites import Composite
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import control_dependencies, executing_eagerly, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import Shape, TensorShape, merge_shapes, to_shape_tuple
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.raw_ops import raw


class TensorArray(Composite):
    """A list of tensors, each written once, that loops can fill and read."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        if cls is TensorArray and executing_eagerly():
            from tf1compat.ops.control_flow.eager_tensor_arrays import EagerTensorArray

            return super().__new__(EagerTensorArray)
        return super().__new__(cls)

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
        if (handle is None) == (size is None):
            raise ValueError("Give a TensorArray a size, or the handle of another, but not both.")
        self.dtype, self.dynamic_size = dtypes.as_dtype(dtype).base_dtype, bool(dynamic_size)
        self._infer_shape = infer_shape
        self._element: list[Shape] = [to_shape_tuple(element_shape)]  # shared by all versions of the array
        with name_scope(name, "TensorArray", [handle, size, flow]) as scope:
            if handle is None:
                handle, flow = raw.TensorArrayV3(
                    size,
                    dtype=self.dtype,
                    element_shape=TensorShape(element_shape),
                    identical_element_shapes=bool(infer_shape),
                    dynamic_size=self.dynamic_size,
                    clear_after_read=clear_after_read,
                    tensor_array_name=tensor_array_name,
                    name=scope,
                )
            elif flow is None:
                raise ValueError("flow must not be None if handle is not None.")
        self.handle, self.flow = handle, flow

    @property
    def element_shape(self) -> TensorShape:
        return TensorShape(self._element[0])

    def components(self) -> list[Any]:
        return [self.flow]

    def with_components(self, tensors: Sequence[Any]) -> TensorArray:
        later = copy.copy(self)
        (later.flow,) = tensors
        return later

    def _value(self, value: Any) -> Tensor:
        return convert_to_tensor(value, name="value", preferred_dtype=self.dtype)

    def _learn(self, shape: Shape) -> None:
        merged = merge_shapes(self._element[0], shape)
        if self._infer_shape:
            self._element[0] = merged

    def identity(self) -> TensorArray:
        """Return the same array, through a new flow."""
        return self.with_components([raw.Identity(self.flow)])

    def grad(self, source: str, flow: Any = None, name: str | None = None) -> TensorArray:
        """Return an array of the same size in which gradients add up."""
        flow = self.flow if flow is None else flow
        with name_scope(name, "TensorArrayGrad", [self.handle]):
            handle, flow = raw.TensorArrayGradV3(self.handle, flow, source=source, name=name)
            with control_dependencies([handle]):
                result = self.with_components([raw.Identity(flow, name="gradient_flow")])
        result.handle = handle
        return result

    def read(self, index: Any, name: str | None = None) -> Tensor:
        """Return one entry."""
        value = raw.TensorArrayReadV3(self.handle, index, self.flow, dtype=self.dtype, name=name)
        value.set_shape(self._element[0])
        return value

    def write(self, index: Any, value: Any, name: str | None = None) -> TensorArray:
        """Return the array with one more entry written."""
        with name_scope(name, "TensorArrayWrite", [self.handle, index, value]):
            value = self._value(value)
            self._check_dtype(value)
            self._learn(value.static_shape)
            return self.with_components([raw.TensorArrayWriteV3(self.handle, index, value, self.flow, name=name)])

    def _check_dtype(self, value: Tensor) -> None:
        if value.dtype.base_dtype is not self.dtype:
            raise ValueError(f"This TensorArray holds {self.dtype.name}, and cannot take {value}.")

    def stack(self, name: str | None = None) -> Tensor:
        """Return all entries as one tensor."""
        with name_scope(name, "TensorArrayStack", [self.handle]):
            return self.gather(ops.range(0, self.size()), name=name)

    def gather(self, indices: Any, name: str | None = None) -> Tensor:
        """Return the entries at `indices` as one tensor."""
        return raw.TensorArrayGatherV3(
            self.handle, indices, self.flow, dtype=self.dtype, element_shape=self.element_shape, name=name
        )

    def concat(self, name: str | None = None) -> Tensor:
        """Return all entries joined along their first axis."""
        rest = self.element_shape[1:]
        value, _ = raw.TensorArrayConcatV3(
            self.handle, self.flow, dtype=self.dtype, element_shape_except0=rest, name=name
        )
        value.set_shape(TensorShape([None]).concatenate(rest))
        return value

    def unstack(self, value: Any, name: str | None = None) -> TensorArray:
        """Return the array with the rows of `value` as its entries."""
        with name_scope(name, "TensorArrayUnstack", [self.handle, value]):
            count = ops.shape(value)[0]
            return self.scatter(ops.range(0, count), value, name=name)

    def scatter(self, indices: Any, value: Any, name: str | None = None) -> TensorArray:
        """Return the array with the rows of `value` written at `indices`."""
        with name_scope(name, "TensorArrayScatter", [self.handle, value, indices]):
            value = self._value(value)
            self._check_dtype(value)
            self._learn(value.shape[1:].static_shape)
            return self.with_components([raw.TensorArrayScatterV3(self.handle, indices, value, self.flow, name=name)])

    def split(self, value: Any, lengths: Any, name: str | None = None) -> TensorArray:
        """Return the array with consecutive runs of `value`'s rows as its entries."""
        with name_scope(name, "TensorArraySplit", [self.handle, value, lengths]):
            value = convert_to_tensor(value, self.dtype, "value")
            lengths = ops.cast(lengths, dtypes.int64)
            known = constant_value(lengths) if self._infer_shape else None
            if known is not None and value.static_shape is not None and known.size and known.min() == known.max():
                self._learn((int(known[0]), *value.static_shape[1:]))
            return self.with_components([raw.TensorArraySplitV3(self.handle, value, lengths, self.flow, name=name)])

    def size(self, name: str | None = None) -> Tensor:
        """Return the number of entries."""
        return raw.TensorArraySizeV3(self.handle, self.flow, name=name)

    def close(self, name: str | None = None) -> Operation:
        """Make a node that does nothing: an array is freed when its run ends."""
        return raw.TensorArrayCloseV3(self.handle, name=name)

    def mark_used(self) -> TensorArray:
        """Return the array. TF warns of results that are dropped without this call."""
        return self
