"""Convolutions whose weights differ at each position."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph.nodes import Tensor
from tf1compat.keras.engine.configured import arranged, configured_weight, known_size, spatial_axes
from tf1compat.keras.engine.state import checked_data_format
from tf1compat.keras.engine.variants import edited_signature, with_signature
from tf1compat.keras.layers.convolutional import Conv


def local_conv2d(
    inputs: Any,
    kernel: Any,
    kernel_size: Sequence[int],
    strides: Sequence[int],
    output_shape: Sequence[int],
    data_format: str | None = None,
) -> Tensor:
    """Multiply each window by its own matrix. `kernel` has shape [positions, window elements, filters]."""
    data_format, rank = checked_data_format(data_format), len(output_shape)
    windows = []  # one strided slice for each element of the window
    for offsets in itertools.product(*map(range, kernel_size)):
        spans = [slice(o, o + (n - 1) * s + 1, s) for o, n, s in zip(offsets, output_shape, strides)]
        windows.append(inputs[tuple(arranged(data_format, slice(None), spans, slice(None)))])
    if data_format == "channels_last":
        patches = ops.concat(windows, -1)
    else:
        patches = ops.transpose(ops.stack(windows, -1), [0, *range(2, rank + 2), 1, rank + 2])
    position_count, window_size, filters = kernel.shape.as_list()
    products = ops.matmul(ops.transpose(ops.reshape(patches, [-1, position_count, window_size]), [1, 0, 2]), kernel)
    outputs = ops.reshape(ops.transpose(products, [1, 0, 2]), [-1, *output_shape, filters])
    return outputs if data_format == "channels_last" else ops.transpose(outputs, [0, rank + 1, *range(1, rank + 1)])


def local_conv1d(
    inputs: Any, kernel: Any, kernel_size: Sequence[int], strides: Sequence[int], data_format: str | None = None
) -> Tensor:
    """Multiply each window of sequences by its own matrix."""
    return local_conv2d(inputs, kernel, kernel_size, strides, kernel.shape.as_list()[:1], data_format)


class _LocallyConnected(Conv):
    def __init__(self, implementation: int = 1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if implementation != 1 or self.padding != "valid":
            raise NotImplementedError(f"Layer {self.name} supports only implementation=1 and padding='valid'.")
        self.implementation = implementation

    def build(self, input_shape: Any) -> None:
        channels = known_size(input_shape, -1 if self.data_format == "channels_last" else 1, self)
        sizes = [known_size(input_shape, axis, self) for axis in spatial_axes(self.data_format, self.rank)]
        self._positions = [(n - k) // s + 1 for n, k, s in zip(sizes, self.kernel_size, self.strides)]
        shape = [math.prod(self._positions), math.prod(self.kernel_size) * channels, self.filters]
        self.kernel = configured_weight(self, "kernel", shape)
        self.bias = configured_weight(self, "bias", [*self._positions, self.filters]) if self.use_bias else None
        self.built = True

    def call(self, inputs: Any) -> Any:
        outputs = local_conv2d(inputs, self.kernel, self.kernel_size, self.strides, self._positions, self.data_format)
        if self.use_bias:
            outputs += ops.reshape(self.bias, arranged(self.data_format, 1, self._positions, self.filters))
        return self.activation(outputs)


def _derive_constructor(**defaults: Any) -> Any:
    signature = edited_signature(Conv.__init__, ["dilation_rate"], **defaults, implementation=1)
    return with_signature(signature, _LocallyConnected.__init__, "__init__", None)


class LocallyConnected1D(_LocallyConnected):
    """Apply a separate filter bank at each step of sequences."""

    rank = 1
    __init__ = _derive_constructor()


class LocallyConnected2D(_LocallyConnected):
    """Apply a separate filter bank at each position of images."""

    rank = 2
    __init__ = _derive_constructor(strides=(1, 1))
