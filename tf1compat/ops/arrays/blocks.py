"""Moving blocks of space into the batch or depth axis, and back."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.arrays.shaping import either_name
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.raw_ops import raw


def space_to_batch_nd(input: Any, block_shape: Any, paddings: Any, name: str | None = None) -> Tensor:
    """Pad the spatial axes, and move each position within a block into the batch."""
    return raw.SpaceToBatchND(input, block_shape, paddings, name=name)


def batch_to_space_nd(input: Any, block_shape: Any, crops: Any, name: str | None = None) -> Tensor:
    """Undo `space_to_batch_nd`."""
    return raw.BatchToSpaceND(input, block_shape, crops, name=name)


def _in_squares(op_type: str, input: Any, size: Any, margins: Any, name: str | None) -> Tensor:
    result = getattr(raw, op_type)(input, np.array([size, size], np.int64), margins, name=name)
    result.set_shape(result.shape.with_rank(4))
    return result


def space_to_batch(
    input: Any, paddings: Any, block_size: Any = None, name: str | None = None, block_shape: Any = None
) -> Tensor:
    """Pad a batch of images, and move each position within a square block into the batch."""
    size = either_name("block_shape", block_shape, "block_size", block_size)
    return _in_squares("SpaceToBatchND", input, size, paddings, name)


def batch_to_space(input: Any, crops: Any, block_size: Any, name: str | None = None, block_shape: Any = None) -> Tensor:
    """Undo `space_to_batch`."""
    size = either_name("block_shape", block_shape, "block_size", block_size)
    return _in_squares("BatchToSpaceND", input, size, crops, name)


def space_to_depth(input: Any, block_size: int, name: str | None = None, data_format: str = "NHWC") -> Tensor:
    """Move each square block of pixels into the channels."""
    return raw.SpaceToDepth(input, block_size=block_size, data_format=data_format, name=name)


def depth_to_space(input: Any, block_size: int, name: str | None = None, data_format: str = "NHWC") -> Tensor:
    """Spread the channels over square blocks of pixels."""
    return raw.DepthToSpace(input, block_size=block_size, data_format=data_format, name=name)


def required_space_to_batch_paddings(
    input_shape: Any, block_shape: Any, base_paddings: Any = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Return the paddings that make each size a multiple of its block, and the crops that undo the surplus."""
    with name_scope(name, "required_space_to_batch_paddings", [input_shape, block_shape]):
        sizes = convert_to_tensor(input_shape, dtypes.int32, "input_shape")
        block = convert_to_tensor(block_shape, dtypes.int32, "block_shape")
        block.shape.assert_is_fully_defined()
        count = int(block.shape.with_rank(1)[0])
        if count == 0:
            return ops.zeros([0, 2], dtypes.int32), ops.zeros([0, 2], dtypes.int32)
        sizes.shape.assert_is_compatible_with([count])
        if base_paddings is None:
            base = ops.zeros([count, 2], dtypes.int32)
        else:
            base = convert_to_tensor(base_paddings, dtypes.int32, "base_paddings")
            base.shape.assert_is_compatible_with([count, 2])
        given = [sizes, block, base]
        known = [constant_value(tensor) for tensor in given]
        sizes, block, base = given if any(value is None for value in known) else known
        before, after = base[:, 0], base[:, 1]
        surplus = (block - (sizes + before + after) % block) % block
        after = after + surplus
        paddings = ops.stack([[before[i], after[i]] for i in range(count)], name="paddings")
        return paddings, ops.stack([[0, surplus[i]] for i in range(count)], name="crops")
