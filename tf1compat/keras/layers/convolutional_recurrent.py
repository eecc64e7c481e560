"""An LSTM over sequences of images, whose products are convolutions."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.backend import algebra, windows
from tf1compat.keras.engine.configured import (
    arranged,
    checked_padding,
    configured_weight,
    known_size,
    per_axis,
    spatial_axes,
)
from tf1compat.keras.layers.cells import LSTMCell
from tf1compat.keras.layers.recurrent import RNN, derive_constructor


class ConvLSTM2DCell(LSTMCell):
    """A step of a convolutional LSTM."""

    data_format: str

    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = (1, 1),
        padding: str = "valid",
        data_format: str | None = None,
        dilation_rate: Any = (1, 1),
        activation: Any = "tanh",
        recurrent_activation: Any = "hard_sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        unit_forget_bias: bool = True,
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        self._start(locals() | {"units": filters})
        self.kernel_size, self.strides = per_axis(kernel_size, 2, "kernel_size"), per_axis(strides, 2, "strides")
        self.dilation_rate, self.padding = per_axis(dilation_rate, 2, "dilation_rate"), checked_padding(padding)
        self._channel_axis = -1 if self.data_format == "channels_last" else 1

    def build(self, input_shape: Any) -> None:
        width, channels = self.gates * self.units, known_size(input_shape, self._channel_axis, self)
        self.kernel = configured_weight(self, "kernel", [*self.kernel_size, channels, width])
        self.recurrent_kernel = configured_weight(
            self, "recurrent_kernel", [*self.kernel_size, self.units, width], "recurrent"
        )
        self.bias = self._add_bias(width) if self.use_bias else None
        self.state_size = [TensorShape(self.compute_state_shape(TensorShape(input_shape).as_list())[1:])] * 2
        self.built = True

    def compute_state_shape(self, shape: list[Any]) -> list[Any]:
        """Return the shape of a state, from that of one step's inputs. Sizes may be tensors or None."""
        sizes = []
        for axis, size, stride, rate in zip(
            spatial_axes(self.data_format, 2), self.kernel_size, self.strides, self.dilation_rate
        ):
            trimmed = (size - 1) * rate if self.padding == "valid" else 0
            sizes.append(None if shape[axis] is None else (shape[axis] - trimmed + stride - 1) // stride)
        return arranged(self.data_format, shape[0], sizes, self.units)

    def _project(self, xs: list[Any], kernel: Any, bias: Any = None) -> list[Any]:
        is_input = kernel is self.kernel
        options = (
            (self.strides, self.padding, self.data_format, self.dilation_rate)
            if is_input
            else ((1, 1), "same", self.data_format)
        )
        if all(x is xs[0] for x in xs):
            joined = windows.conv2d(xs[0], kernel, *options)
        else:
            parts = zip(xs, ops.split(kernel, len(xs), -1))
            joined = ops.concat([windows.conv2d(x, part, *options) for x, part in parts], self._channel_axis)
        joined = joined if bias is None else algebra.bias_add(joined, bias, self.data_format)
        return ops.split(joined, len(xs), self._channel_axis)


class ConvLSTM2D(RNN):
    """A long short-term memory over sequences of images."""

    __init__ = derive_constructor(ConvLSTM2DCell)

    def get_initial_state(self, inputs: Any) -> list[Any]:
        sizes = [ops.shape(inputs)[axis] if size is None else size for axis, size in enumerate(inputs.shape.as_list())]
        return [ops.zeros(self.cell.compute_state_shape([sizes[0], *sizes[2:]]), inputs.dtype)] * 2
