"""Reductions over tensors on several devices. They are plain nodes, so any kind of device runs them."""

import functools
from collections.abc import Callable, Sequence

from tf1compat import ops
from tf1compat.graph.defaults import device
from tf1compat.graph.nodes import Tensor


def _reduce(combine: Callable[[Tensor, Tensor], Tensor], tensors: Sequence[Tensor]) -> Tensor:
    if not tensors:
        raise ValueError("A collective needs at least one tensor.")
    for tensor in tensors:
        if not tensor.device:
            raise ValueError(f"A collective needs each tensor on a device, but '{tensor.name}' has none.")
        tensor.shape.assert_is_compatible_with(tensors[0].shape)
    with device(tensors[0].device):
        return functools.reduce(combine, tensors[1:], ops.identity(tensors[0]))


def _all_reduce(combine: Callable[[Tensor, Tensor], Tensor], tensors: Sequence[Tensor]) -> list[Tensor]:
    result, copies = _reduce(combine, tensors), []
    for tensor in tensors:
        with device(tensor.device):
            copies.append(ops.identity(result))
    return copies


def all_sum(tensors: Sequence[Tensor]) -> list[Tensor]:
    """Return the sum of the tensors, once on the device of each."""
    return _all_reduce(ops.add, tensors)


def all_prod(tensors: Sequence[Tensor]) -> list[Tensor]:
    """Return the product of the tensors, once on the device of each."""
    return _all_reduce(ops.multiply, tensors)


def all_min(tensors: Sequence[Tensor]) -> list[Tensor]:
    """Return the elementwise minimum of the tensors, once on the device of each."""
    return _all_reduce(ops.minimum, tensors)


def all_max(tensors: Sequence[Tensor]) -> list[Tensor]:
    """Return the elementwise maximum of the tensors, once on the device of each."""
    return _all_reduce(ops.maximum, tensors)


def reduce_sum(tensors: Sequence[Tensor]) -> Tensor:
    """Return the sum of the tensors, on the device of the first."""
    return _reduce(ops.add, tensors)


def broadcast(tensor: Tensor) -> Tensor:
    """Return a tensor for other devices to use."""
    return _reduce(ops.add, [tensor])
