"""Initializers of norm-preserving convolution filters (Xiao et al., 2018)."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.random.initializers import Orthogonal


class ConvolutionDeltaOrthogonal(Orthogonal):
    """A filter that is zero but for an orthogonal matrix at its centre (Xiao et al., 2018)."""

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        sizes = TensorShape(shape).as_list()
        if not 3 <= len(sizes) <= 5 or sizes[-2] > sizes[-1]:
            raise ValueError(f"A filter needs 3 to 5 axes, and no more inputs than outputs; its shape is {sizes}.")
        centre = super().__call__([sizes[-1]] * 2, dtype)[: sizes[-2]]
        return ops.scatter_nd([[(size - 1) // 2 for size in sizes[:-2]]], centre[None], sizes)


class ConvolutionOrthogonal(Orthogonal):
    """A random filter whose circular convolution is an isometry. Subclasses fix the number of spatial axes."""

    spatial_rank: int

    def __call__(self, shape: Any, dtype: Any = None, partition_info: Any = None) -> Tensor:
        sizes, rank = TensorShape(shape).as_list(), self.spatial_rank
        if len(sizes) != rank + 2 or len(set(sizes[:rank])) > 1 or sizes[-2] > sizes[-1]:
            raise ValueError(f"shape must be {rank} equal sizes, inputs and at least as many outputs, not {sizes}.")
        dtype, channel_count = self._type(dtype), sizes[-1]
        rows = self._draw_orthogonal(channel_count, dtype)[: sizes[-2]]
        kernel = ops.reshape(rows, [1] * rank + sizes[-2:])
        # Each factor `P + (I - P) * shift` preserves norms, and widens the filter by one along its axis.
        for axis in [*range(rank)] * (sizes[0] - 1):
            projected = ops.tensordot(kernel, self._draw_projection(channel_count, dtype), 1)
            first, second = projected, kernel - projected
            if rank == 3:  # TF shifts the other term in three dimensions.
                first, second = second, first
            kernel = _pad_axis(first, axis, [0, 1]) + _pad_axis(second, axis, [1, 0])
        return kernel * ops.cast(self.gain, dtype)

    def _take_seed(self) -> int | None:
        """Return the seed of the next draw. TF counts up from any seed but 0, so that the draws differ."""
        seed = self.seed
        self.seed = seed and seed + 1
        return seed

    def _draw_orthogonal(self, size: int, dtype: Any) -> Tensor:
        return Orthogonal(seed=self._take_seed())([size, size], dtype)

    def _draw_projection(self, size: int, dtype: Any) -> Tensor:
        """Return the orthogonal projection onto a random subspace."""
        basis = self._draw_orthogonal(size, dtype)
        basis *= ops.cast(ops.random_normal([size], seed=self._take_seed()) > 0, dtype)
        return ops.matmul(basis, basis, transpose_b=True)


def _pad_axis(x: Tensor, axis: int, margins: list[int]) -> Tensor:
    return ops.pad(x, [margins if index == axis else [0, 0] for index in range(len(x.shape))])


class ConvolutionOrthogonal1D(ConvolutionOrthogonal):
    """An orthogonal filter for `conv1d`."""

    spatial_rank = 1


class ConvolutionOrthogonal2D(ConvolutionOrthogonal):
    """An orthogonal filter for `conv2d`."""

    spatial_rank = 2


class ConvolutionOrthogonal3D(ConvolutionOrthogonal):
    """An orthogonal filter for `conv3d`."""

    spatial_rank = 3
