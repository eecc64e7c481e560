"""Kernels that pack a sparse tensor into three strings or variants, and unpack a batch of them."""

import numpy as np

from tf1compat.graph import dtypes
from tf1compat.graph.dtypes import DType
from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.arrays.gathering import check_indices
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.sparse.positions import part_shapes


@kernel("SerializeSparse", infer_shape=lambda node: (3,), host_only=True, pullback=NO_GRADIENT)
def serialize(xp: Namespace, *parts: Array, out_type: DType) -> Array:
    from tf1compat.formats import tensor_proto

    packed = np.empty(3, object)
    for place, part in enumerate(parts):
        packed[place] = tensor_proto.tensor_to_proto(part).SerializeToString() if out_type is dtypes.string else part
    return packed


@kernel("SerializeManySparse", infer_shape=lambda node: (None, 3), host_only=True, pullback=NO_GRADIENT)
def serialize_many(xp: Namespace, indices: Array, values: Array, shape: Array, *, out_type: DType) -> Array:
    if len(shape) < 2:
        raise ValueError(f"A batch of sparse tensors needs a rank of at least 2, but it is {len(shape)}")
    check_indices(indices[:, 0], int(shape[0]))
    order = np.argsort(indices[:, 0], kind="stable")
    bounds = np.searchsorted(indices[order, 0], np.arange(shape[0] + 1))
    packed = np.empty((shape[0], 3), object)
    for row in range(shape[0]):
        chosen = order[bounds[row] : bounds[row + 1]]
        packed[row] = serialize(np, indices[chosen, 1:], values[chosen], shape[1:], out_type=out_type)
    return packed


def _unpack(part: bytes | np.ndarray) -> Array:
    from google.protobuf.message import DecodeError

    from tf1compat.formats import messages, tensor_proto

    if not isinstance(part, bytes):
        return part
    try:
        return tensor_proto.tensor_from_proto(messages.TensorProto.FromString(part))
    except DecodeError:
        raise ValueError("A part of a sparse tensor is not a serialized tensor") from None


@kernel("DeserializeSparse", infer_shape=lambda node: part_shapes(None, None), host_only=True, pullback=NO_GRADIENT)
def deserialize(xp: Namespace, packed: Array, *, dtype: DType) -> list[Array]:
    if packed.shape[-1:] != (3,) or not packed.size:
        raise ValueError(f"Expected at least one group of three parts, but the shape is {packed.shape}")
    indices, values, shapes = ([_unpack(part) for part in kind] for kind in packed.reshape(-1, 3).T)
    if any(part.dtype != dtype.numpy for part in values):
        raise ValueError(f"The serialized values are not all of the requested dtype, {dtype.name}")
    batch = packed.shape[:-1]
    rows = np.repeat(np.argwhere(np.ones(batch)), [len(part) for part in indices], 0)
    positions = np.concatenate([rows, np.concatenate(indices)], 1)
    return [positions, np.concatenate(values), np.array([*batch, *np.max(shapes, 0)], np.int64)]


def _batch_shapes(node: Node) -> list[Shape]:
    merge_shapes(node.shapes[0], (None, 3))
    return part_shapes(None, None)


kernel("DeserializeManySparse", infer_shape=_batch_shapes, host_only=True, pullback=NO_GRADIENT)(deserialize)
