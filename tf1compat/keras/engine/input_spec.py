"""What a layer demands of its inputs."""

import dataclasses
from typing import Any

from tf1compat.graph import nest
from tf1compat.graph.shapes import TensorShape


@dataclasses.dataclass
class InputSpec:
    """The dtype, rank and sizes that one input of a layer must have."""

    dtype: Any = None
    shape: Any = None
    ndim: int | None = None
    max_ndim: int | None = None
    min_ndim: int | None = None
    axes: dict[int, Any] | None = None

    def unmet(self, tensor: Any) -> str | None:
        """Return the demand that `tensor` fails, if any."""
        shape = TensorShape(tensor.shape)
        rank = shape.ndims
        if self.dtype is not None and tensor.dtype != self.dtype:
            return f"dtype={self.dtype}"
        if self.shape is not None and not shape.is_compatible_with(self.shape):
            return f"shape={self.shape}"
        if rank is None:
            return None if (self.ndim, self.min_ndim, self.max_ndim) == (None,) * 3 else "a known rank"
        if self.ndim not in (None, rank):
            return f"ndim={self.ndim}"
        if rank < (self.min_ndim or 0):
            return f"min_ndim={self.min_ndim}"
        if self.max_ndim is not None and rank > self.max_ndim:
            return f"max_ndim={self.max_ndim}"
        for axis, size in (self.axes or {}).items():
            if not shape[axis].is_compatible_with(size):
                return f"size {size} on axis {axis}"
        return None


def check_inputs(specs: Any, inputs: Any, layer_name: str) -> None:
    """Raise ValueError unless each input meets its spec."""
    if not specs:
        return
    specs, inputs = nest.flatten(specs), nest.flatten(inputs)
    if len(specs) != len(inputs):
        raise ValueError(f"Layer {layer_name} expects {len(specs)} inputs, but was given {len(inputs)}.")
    for index, (spec, tensor) in enumerate(zip(specs, inputs)):
        if spec is not None and (demand := spec.unmet(tensor)):
            raise ValueError(
                f"Input {index} of layer {layer_name} is incompatible with the layer: expected {demand}, "
                f"found {tensor!r}."
            )
