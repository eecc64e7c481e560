"""TensorArrays and loop tapes. The array itself travels as the value of its flow, so these kernels are pure."""

import dataclasses
import functools
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.dtypes import DType, as_dtype
from tf1compat.graph.registry import NO_GRADIENT, Node, OpKind, kernel
from tf1compat.graph.shapes import Shape, is_known, merge_shapes
from tf1compat.kernels.backend import Array, Namespace, Untraceable, check_condition, is_concrete, scatter, tracing
from tf1compat.kernels.core.tensor_lists import ARRAY, TensorList, TensorListSpec
from tf1compat.kernels.shape_rules import same_shape, scalar_shapes

array_kernel = functools.partial(kernel, uses_tensor_lists=True)
_OURS = "tf1compat"  # the source of the gradients that `Vjp` nodes make


def _gradient_like(array: TensorList, source: str = _OURS, is_handle: bool = False) -> TensorList:
    """Return an empty gradient for `array`. A handle has the size with which its array was created."""
    spec = dataclasses.replace(
        array.kind, gradient_of=source, partial=False, unbounded=is_handle and array.kind.growable
    )
    return TensorList(spec, array.size if is_concrete(array.size) else array.capacity, array.capacity)


def _traced(array: TensorList) -> TensorList:
    """Return an array in the form that traced steps read."""
    return (array.stacked() if array.table else array).flushed()


def _get_size(array: TensorList) -> Array:
    return np.int32(array.size) if type(array.size) is int else array.size


def _extend(xp: Namespace, array: TensorList, size: int) -> TensorList:
    """Return a growable array with at least `size` entries."""
    grown = array if xp is np and array.buffers is None else array.grown(xp, size)
    return grown.replace(size=max(array.size, size) if type(array.size) is int else xp.maximum(array.size, size))


def _describe_failed_write(index: Array, size: Array) -> str:
    if 0 <= index < size:
        return f"Could not write to TensorArray index {index} because it has already been written to."
    return f"Tried to write to index {index} but array is not resizeable and size is: {size}"


def _write(xp: Namespace, array: TensorList, index: Array, value: Any) -> TensorList:
    kind = array.kind
    if kind.growable and is_concrete(index):
        array = _extend(xp, array, int(index) + 1)
    elif kind.growable and not kind.gradient_of:
        if id(index) not in tracing.effects.bounds:
            raise Untraceable("a growing TensorArray is written at a computed index")
        array = array.grown(xp, tracing.effects.bounds[id(index)]).replace(size=xp.maximum(array.size, index + 1))
    if is_concrete(index) or not kind.growable or array.write_mask is not None:
        size = _get_size(array)
        is_valid = (index >= 0) & (index < size)
        if not kind.gradient_of:
            is_valid &= ~array.is_written(index)
        check_condition(is_valid, _describe_failed_write, index, size)
    if xp is not np or kind.gradient_of:
        return array.written(index, value)
    array.table[int(index)] = value
    return array


def _make_zeros(array: TensorList, shape: tuple[Any, ...]) -> np.ndarray:
    """Return zeros, or empty strings, of the array's dtype. They take no memory."""
    dtype = as_dtype(array.kind.dtype_name).numpy
    return np.broadcast_to(np.array(b"" if dtype.hasobject else 0, dtype), shape)


def _find_entry_shape(array: TensorList) -> Shape:
    """Return the shape of a written entry, or None if there is none."""
    if array.table or array.writes:
        return (array.writes[1] if array.writes else next(iter(array.table.values()))).shape
    return array.buffers[0].shape[1:] if array.buffers else None


def _check_readable(xp: Namespace, array: TensorList, indices: Array, element_shape: Shape) -> None:
    """Check a scalar or vector of indices. As in TF, an unwritten entry is zeros if their shape is known."""
    size, mask = _get_size(array), array.write_mask
    message = "Tried to read from index {} but array size is: {}"
    is_in_range = (indices >= 0) & (indices < size)
    check_condition(indices >= 0 if array.kind.gradient_of else is_in_range, message, indices, size)
    if mask is None or is_known(element_shape) or (array.kind.identical_shapes and array.table):
        return
    if array.kind.identical_shapes:
        # Where it is traced, the index is usually a loop's counter, and this check would take quadratic time.
        is_readable = mask.any() if is_concrete(indices) else np.True_
    elif indices.ndim == 0:
        is_readable = array.is_written(indices)
    elif xp is np:
        is_readable = np.array([array.is_written(index) for index in indices])
    else:
        is_readable = xp.asarray(mask)[indices] if len(mask) else np.False_
    message = "Could not read from TensorArray index {}: it is unwritten, and the element shape is not fully defined."
    check_condition(is_readable, message, indices)


def _read(xp: Namespace, array: TensorList, index: Array, shape: Shape) -> Array:
    """Return the entry at a valid index. An unwritten one is zeros of `shape`, or else like the other entries."""
    if xp is np:
        value = array.entry(int(index))
    else:
        is_empty = array.buffers is None and not (array.writes or array.table or array.kind.partial)
        value = None if is_empty else _traced(array).traced_entry(index)
    if value is not None:
        return value
    if (shape := shape if is_known(shape) else _find_entry_shape(array)) is None:
        raise ValueError(f"Could not read from TensorArray index {index} because it has not yet been written to.")
    return _make_zeros(array, shape)


def _in_order(indices: Array) -> bool:
    return is_concrete(indices) and np.array_equal(indices, np.arange(indices.size))


def _gather(xp: Namespace, array: TensorList, indices: Array, element_shape: Shape) -> Array:
    """Return the entries at valid indices, stacked."""
    if not indices.size:
        if element_shape is None or not is_known(element_shape):
            message = "Tensor array has size zero, and its element shape is not fully defined."
            raise errors.UnimplementedError(None, None, message)
        return _make_zeros(array, (0, *element_shape))
    if xp is not np:
        array = _traced(array)
    if array.buffers is None or array.table or array.writes or array.kind.partial or not array.capacity:
        return xp.stack([_read(xp, array, indices[i], element_shape) for i in range(indices.size)])
    if array.kind.gradient_of and array.kind.growable:  # It ends at the last entry that was read.
        if not is_concrete(indices):
            raise Untraceable("a growing TensorArray is written at computed indices")
        array = array.grown(xp, int(indices.max()) + 1)
    assert array.buffers
    return array.buffers[0][: indices.size] if _in_order(indices) else xp.asarray(array.buffers[0])[indices]


def _scatter(xp: Namespace, array: TensorList, indices: Array, value: Array) -> TensorList:
    if indices.ndim != 1 or value.shape[:1] != indices.shape:
        raise ValueError(
            f"Expected {value.shape[:1]} indices for a value of shape {value.shape}, but saw {indices.shape}"
        )
    count = indices.size
    if not count:
        return array
    if array.kind.growable:
        if not is_concrete(indices):
            raise Untraceable("a growing TensorArray is written at computed indices")
        array = _extend(xp, array.grown(xp, int(indices.max()) + 1), int(indices.max()) + 1)
    check_condition(
        (indices >= 0) & (indices < array.size), "Tried to scatter to indices {} of a smaller TensorArray", indices
    )
    is_empty = array.buffers is None and not (array.table or array.writes or array.kind.partial)
    if not is_empty or (xp is np and count < array.size):
        return functools.reduce(lambda a, i: _write(xp, a, indices[i], value[i]), range(count), array)
    if _in_order(indices) and count == array.capacity:
        write_counts = np.ones(count, np.int32)
    else:
        write_counts = scatter(xp, np.zeros(array.capacity, np.int32), indices, np.int32(1), "add")
        zeros = _make_zeros(array, (array.capacity, *value.shape[1:]))
        value = scatter(xp, zeros, indices, value, "add" if array.kind.gradient_of else "set")
    if array.write_mask is not None:
        check_condition(write_counts <= 1, "Could not scatter to TensorArray indices {}, which repeat.", indices)
        array = array.replace(write_mask=write_counts > 0)
    return array.replace(structure=ARRAY, buffers=[value], table={})


def _entries(xp: Namespace, array: TensorList) -> list[Array]:
    if not is_concrete(array.size):
        raise Untraceable("a TensorArray's size is computed")
    shape = array.kind.element_shape
    return [_read(xp, array, np.int32(index), shape) for index in range(int(array.size))]


def _split(xp: Namespace, array: TensorList, value: Array, lengths: Array) -> TensorList:
    if lengths.sum() != value.shape[0]:
        raise ValueError(f"The lengths {lengths} do not add up to the value's {value.shape[0]} rows")
    for index, (end, length) in enumerate(zip(np.cumsum(lengths), lengths)):
        array = _write(xp, array, np.int32(index), value[end - length : end])
    return array


@array_kernel(
    "TensorArrayV3",
    infer_shape=lambda node: [(2,), ()],
    static_inputs=(0,),
    stateful=True,
    ignored_attributes=("clear_after_read", "tensor_array_name"),
)
def tensor_array(
    xp: Namespace, size: Array, *, dtype: DType, dynamic_size: bool, element_shape: Any, identical_element_shapes: bool
) -> tuple[TensorList, TensorList]:
    if size.shape != () or size < 0:
        raise ValueError(f"A TensorArray's size must be a scalar, and at least 0, but is {size}")
    spec = TensorListSpec(
        dynamic_size,
        element_shape=element_shape.static_shape,
        dtype_name=dtype.name,
        identical_shapes=identical_element_shapes,
    )
    handle = TensorList(spec, int(size), int(size))
    return handle, handle.replace(table={}, write_mask=np.zeros(int(size), bool))


@array_kernel("TensorArraySizeV3", infer_shape=scalar_shapes, shape_only_inputs=(0, 1), stateful=True)
def size(xp: Namespace, handle: TensorList, array: TensorList) -> Array:
    return array.size


@array_kernel("TensorArrayCloseV3")
def close(xp: Namespace, handle: TensorList) -> tuple[()]:
    return ()


def _write_pullback(xp: Namespace, g: TensorList, _handle: TensorList, index: Array, value: Array, _: Any) -> Array:
    return _read(xp, g, index, value.shape)


@array_kernel(
    "TensorArrayWriteV3", infer_shape=scalar_shapes, linear=True, pullback=(None, None, _write_pullback, None)
)
def write(xp: Namespace, handle: TensorList, index: Array, value: Array, array: TensorList) -> TensorList:
    return _write(xp, array, index, value)


def _read_pullback(xp: Namespace, g: Array, handle: TensorList, index: Array, _: Any) -> TensorList:
    return _write(xp, _gradient_like(handle, is_handle=True), index, g)


@array_kernel("TensorArrayReadV3", linear=True, pullback=(None, None, _read_pullback))
def read(xp: Namespace, handle: TensorList, index: Array, array: TensorList) -> Array:
    _check_readable(xp, array, index, array.kind.element_shape)
    return _read(xp, array, index, array.kind.element_shape)


def _scatter_pullback(xp: Namespace, g: TensorList, _handle: TensorList, indices: Array, value: Array, _: Any) -> Array:
    return _gather(xp, g, indices, value.shape[1:])


@array_kernel(
    "TensorArrayScatterV3", infer_shape=scalar_shapes, linear=True, pullback=(None, None, _scatter_pullback, None)
)
def scatter_entries(xp: Namespace, handle: TensorList, indices: Array, value: Array, array: TensorList) -> TensorList:
    return _scatter(xp, array, indices, value)


def _gather_shape(node: Node) -> Shape:
    element = node.attrs["element_shape"].static_shape
    return None if element is None else (None, *element)


def _gather_pullback(xp: Namespace, g: Array, handle: TensorList, indices: Array, _: Any) -> TensorList:
    return _scatter(xp, _gradient_like(handle, is_handle=True), indices, g)


@array_kernel("TensorArrayGatherV3", infer_shape=_gather_shape, linear=True, pullback=(None, None, _gather_pullback))
def gather(xp: Namespace, handle: TensorList, indices: Array, array: TensorList, *, element_shape: Any) -> Array:
    shape = merge_shapes(element_shape.static_shape, array.kind.element_shape)
    if indices.size:
        _check_readable(xp, array, indices, shape)
    return _gather(xp, array, indices, shape)


def _concat_pullback(xp: Namespace, g: list[Array], _handle: TensorList, array: TensorList) -> TensorList:
    return _split(xp, _gradient_like(array), g[0], np.array([len(entry) for entry in _entries(xp, array)], np.int64))


@array_kernel("TensorArrayConcatV3", infer_shape=lambda node: [None, (None,)], pullback=(None, _concat_pullback))
def concat(xp: Namespace, handle: TensorList, array: TensorList, *, element_shape_except0: Any) -> tuple[Array, Array]:
    if is_concrete(array.size) and not array.size:
        return np.zeros((0, *(d or 0 for d in element_shape_except0.static_shape or ()))), np.zeros(0, np.int64)
    if is_concrete(array.size):
        _check_readable(xp, array, np.arange(int(array.size)), array.kind.element_shape)
    if xp is not np and is_concrete(array.size):
        stack = _gather(xp, array, np.arange(int(array.size)), array.kind.element_shape)
        return stack.reshape(-1, *stack.shape[2:]), np.full(len(stack), stack.shape[1], np.int64)
    entries = _entries(xp, array)
    return xp.concatenate(entries), np.array([len(entry) for entry in entries], np.int64)


def _split_pullback(xp: Namespace, g: TensorList, _handle: TensorList, value: Array, lengths: Array, _: Any) -> Array:
    shapes = ((length, *value.shape[1:]) for length in lengths.tolist())
    return xp.concatenate([_read(xp, g, np.int32(index), shape) for index, shape in enumerate(shapes)])


@array_kernel(
    "TensorArraySplitV3",
    infer_shape=scalar_shapes,
    static_inputs=(2,),
    linear=True,
    pullback=(None, _split_pullback, None, None),
)
def split(xp: Namespace, handle: TensorList, value: Array, lengths: Array, array: TensorList) -> TensorList:
    if lengths.ndim != 1 or value.ndim == 0:
        raise ValueError(f"lengths must be a vector and value must have rows, not {lengths.shape} and {value.shape}")
    if not array.kind.growable:
        message = "The size of the TensorArray, {}, differs from the number of lengths, {}."
        check_condition(_get_size(array) == len(lengths), message, _get_size(array), np.int32(len(lengths)))
    return _split(xp, array, value, lengths)


@array_kernel("TensorArrayGradV3", infer_shape=lambda node: [(2,), ()], pullback=NO_GRADIENT)
def gradient_array(xp: Namespace, handle: TensorList, flow: Any, *, source: str) -> tuple[TensorList, TensorList]:
    """In graphs from TF: the gradient array that a flow stands for, or a new one if it is the forward flow."""
    if not isinstance(flow, TensorList):
        return handle, _gradient_like(handle, source, is_handle=True)
    return handle, flow if flow.kind.gradient_of == source else _gradient_like(flow, source)


@array_kernel("FlowZeros", infer_shape=scalar_shapes, pullback=NO_GRADIENT)
def flow_zeros(xp: Namespace, array: TensorList) -> TensorList:
    return _gradient_like(array)


@array_kernel("FlowSum", infer_shape=scalar_shapes, pullback=lambda xp, g, *arrays: [g] * len(arrays))
def flow_sum(xp: Namespace, *arrays: TensorList) -> TensorList:
    return functools.reduce(lambda a, b: a.plus(xp, b), arrays)


@array_kernel("TapeShape", infer_shape=same_shape, shape_only_inputs=(0,), stateful=True)
def tape_shape(xp: Namespace, value: Array) -> Array:
    """What a tape holds in place of a value whose shape alone is wanted: it takes no memory, and stays concrete."""
    return np.broadcast_to(np.zeros((), value.dtype), value.shape)


@array_kernel("TapeNew", infer_shape=scalar_shapes, stateful=True)
def new_tape(xp: Namespace, *, shapes: bool) -> TensorList:
    return TensorList(TensorListSpec(growable=True, tape=True, shapes=shapes), 0, 0)


@array_kernel("TapeLike", infer_shape=scalar_shapes, stateful=True)
def tape_like(xp: Namespace, tape: TensorList) -> TensorList:
    """An empty tape that will be as long as a finished one."""
    return TensorList(
        TensorListSpec(tape=True), tape.size, max(tape.capacity, tape.size if type(tape.size) is int else 0)
    )


@array_kernel("TapeWrite", infer_shape=scalar_shapes, kind=OpKind.TAPE_WRITE, optional_inputs=(2,))
def write_tape(xp: Namespace, tape: TensorList, index: Array, value: Any) -> TensorList:
    if xp is not np:
        return _write(xp, tape, index, value) if tape.kind.growable else tape.written(index, value)
    tape.table[int(index)] = value
    tape.size = max(tape.size, int(index) + 1)
    return tape


@array_kernel("TapeRead")
def read_tape(xp: Namespace, tape: TensorList, index: Array) -> list[Any]:
    if xp is np:
        return [tape.entry(int(index))]
    tape = _traced(tape)
    return [None if tape.buffers is None else tape.traced_entry(index)]
