"""A convolution whose arguments are bound before its operands."""

from tf1compat import nn
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape


class Convolution:
    """`tf.nn.convolution` as a function of the input and the filter."""

    def __init__(
        self,
        input_shape: TensorShape,
        filter_shape: TensorShape,
        padding: str,
        strides: object = None,
        dilation_rate: object = None,
        name: str | None = None,
        data_format: str | None = None,
    ) -> None:
        self.input_shape, self.filter_shape = input_shape, filter_shape
        self.padding, self.strides, self.dilation_rate = padding, strides, dilation_rate
        self.name, self.data_format = name, data_format

    def __call__(self, inp: Tensor, filter: Tensor) -> Tensor:
        return nn.convolution(inp, filter, self.padding, self.strides, self.dilation_rate, self.name, self.data_format)
