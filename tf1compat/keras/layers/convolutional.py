"""Convolution layers: plain, transposed, separable and depthwise."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.keras.engine.configured import (
    arranged,
    checked_padding,
    configure,
    configured_weight,
    known_size,
    layout,
    per_axis,
    spatial_axes,
)
from tf1compat.keras.engine.input_spec import InputSpec
from tf1compat.keras.engine.variants import arguments, variant
from tf1compat.nn.feedforward.dilated import SpaceToBatch


class Conv(Layer):
    """Convolve over `rank` spatial axes, add a bias and apply an activation."""

    rank: int
    activation: Any
    data_format: str
    use_bias: bool

    def __init__(
        self,
        filters: Any,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str | None = None,
        dilation_rate: Any = 1,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        configure(self, locals())
        self.filters: Any = None if filters is None else int(filters)
        self.kernel_size = per_axis(kernel_size, self.rank, "kernel_size")
        self.strides = per_axis(strides, self.rank, "strides")
        self.dilation_rate = per_axis(dilation_rate, self.rank, "dilation_rate")
        self.padding = checked_padding(padding, ("valid", "same", "causal")[: 3 if self.rank == 1 else 2])
        self.input_spec = InputSpec(ndim=self.rank + 2)

    def build(self, input_shape: Any) -> None:
        axis = -1 if self.data_format == "channels_last" else 1
        channels = known_size(input_shape, axis, self)
        self.input_spec = InputSpec(ndim=self.rank + 2, axes={axis: channels})
        self._add_kernels(channels)
        self.bias = configured_weight(self, "bias", [self.filters]) if self.use_bias else None
        self._prepare(input_shape)
        self.built = True

    def _add_kernels(self, channels: int) -> None:
        self.kernel = configured_weight(self, "kernel", [*self.kernel_size, channels, self.filters])

    def _prepare(self, input_shape: Any) -> None:
        if max(self.dilation_rate) > 1 and max(self.strides) > 1:
            raise ValueError(f"Layer {self.name} cannot have both strides and a dilation rate above 1.")
        order = layout(self.data_format, self.rank)
        self._dilate = SpaceToBatch(
            TensorShape(input_shape), self.dilation_rate, self._op_padding, self.kernel.shape, data_format=order
        )

    @property
    def _op_padding(self) -> str:
        return "SAME" if self.padding == "same" else "VALID"

    def _per_axis(self, spatial: Any) -> list[int]:
        return arranged(self.data_format, 1, spatial, 1)

    def _convolve(self, inputs: Any) -> Any:
        order = layout(self.data_format, self.rank)

        def undilated(value: Any, _: Any, padding: str) -> Any:
            if self.rank == 1:
                return nn.conv1d(value, self.kernel, self.strides[0], padding, data_format=order)
            convolve = nn.conv2d if self.rank == 2 else nn.conv3d
            return convolve(value, self.kernel, self._per_axis(self.strides), padding, data_format=order)

        return self._dilate(inputs, undilated)

    def call(self, inputs: Any) -> Any:
        if self.padding == "causal":
            reach = self.dilation_rate[0] * (self.kernel_size[0] - 1)
            inputs = ops.pad(inputs, arranged(self.data_format, [0, 0], [[reach, 0]], [0, 0]))
        outputs = self._convolve(inputs)
        if self.use_bias and self.data_format == "channels_last":
            outputs = nn.bias_add(outputs, self.bias, "NHWC")
        elif self.use_bias and self.rank == 1:
            outputs += ops.reshape(self.bias, (1, self.filters, 1))
        elif self.use_bias:
            outputs = nn.bias_add(outputs, self.bias, "NCHW")
        return self.activation(outputs) if self.activation else outputs


class Conv1D(Conv):
    """Convolve sequences."""

    rank = 1
    __init__ = variant(Conv.__init__, data_format="channels_last")


class Conv2D(Conv):
    """Convolve images."""

    rank = 2
    __init__ = variant(Conv.__init__, strides=(1, 1), dilation_rate=(1, 1))


class Conv3D(Conv):
    """Convolve volumes."""

    rank = 3
    __init__ = variant(Conv.__init__, strides=(1, 1, 1), dilation_rate=(1, 1, 1))


class _ConvTranspose(Conv):
    def __init__(
        self,
        filters: int,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        output_padding: Any = None,
        data_format: str | None = None,
        dilation_rate: Any = 1,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        Conv.__init__(**arguments(locals(), "output_padding"))
        self.output_padding = None if output_padding is None else per_axis(output_padding, self.rank, "output_padding")
        if any(extra >= stride for extra, stride in zip(self.output_padding or (), self.strides)):
            raise ValueError(f"output_padding {self.output_padding} must be less than strides {self.strides}.")

    def _add_kernels(self, channels: int) -> None:
        self.kernel = configured_weight(self, "kernel", [*self.kernel_size, self.filters, channels])

    def _prepare(self, input_shape: Any) -> None:
        pass

    def _grown(self, size: Any, index: int) -> Any:
        """Return the output's size on one spatial axis, from an integer, a tensor or a Dimension."""
        stride, reach = self.strides[index], (self.kernel_size[index] - 1) * self.dilation_rate[index] + 1
        if self.output_padding is not None:
            trimmed = reach // 2 * 2 if self.padding == "same" else 0
            return (size - 1) * stride + reach - trimmed + self.output_padding[index]
        return size * stride if self.padding == "same" else size * stride + max(reach - stride, 0)

    def _output_shape(self, shape: Any) -> list[Any]:
        batch, *sizes = (shape[axis] for axis in (0, *spatial_axes(self.data_format, self.rank)))
        return arranged(self.data_format, batch, [self._grown(size, i) for i, size in enumerate(sizes)], self.filters)

    def _convolve(self, inputs: Any) -> Any:
        shape = ops.stack(self._output_shape(ops.shape(inputs)))
        if self.rank == 2:
            _ = shape[0]  # TF makes these nodes and never uses them. Seeds count them.
        if max(self.dilation_rate) > 1:
            if self.data_format != "channels_last" or len({*self.dilation_rate}) > 1 or max(self.strides) > 1:
                raise NotImplementedError("A dilated transposed layer needs channels_last, stride 1 and one rate.")
            outputs = nn.atrous_conv2d_transpose(inputs, self.kernel, shape, self.dilation_rate[0], self._op_padding)
        else:
            transpose = nn.conv2d_transpose if self.rank == 2 else nn.conv3d_transpose
            order = layout(self.data_format, self.rank)
            outputs = transpose(inputs, self.kernel, shape, self._per_axis(self.strides), self._op_padding, order)
        outputs.set_shape(self._output_shape(inputs.shape))
        return outputs


class Conv2DTranspose(_ConvTranspose):
    """Apply the transpose of a convolution to images."""

    rank = 2
    __init__ = variant(_ConvTranspose.__init__, strides=(1, 1), dilation_rate=(1, 1))


class Conv3DTranspose(_ConvTranspose):
    """Apply the transpose of a convolution to volumes."""

    rank = 3
    __init__ = variant(_ConvTranspose.__init__, ["dilation_rate"], strides=(1, 1, 1))


class _SeparableConv(Conv):
    _extra_config_keys: tuple[str, ...] = ("kernel_initializer", "kernel_regularizer", "kernel_constraint")

    def __init__(
        self,
        filters: Any,
        kernel_size: Any,
        strides: Any = 1,
        padding: str = "valid",
        data_format: str | None = None,
        dilation_rate: Any = 1,
        depth_multiplier: int = 1,
        activation: Any = None,
        use_bias: bool = True,
        depthwise_initializer: Any = "glorot_uniform",
        pointwise_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        depthwise_regularizer: Any = None,
        pointwise_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        depthwise_constraint: Any = None,
        pointwise_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        stages = {name: value for name, value in locals().items() if "wise_" in name}
        Conv.__init__(**arguments(locals(), "stages", "depth_multiplier", *stages))
        configure(self, stages)
        self.depth_multiplier = depth_multiplier

    def _add_kernels(self, channels: int) -> None:
        self._add_depthwise(channels)
        shape = [1] * self.rank + [channels * self.depth_multiplier, self.filters]
        self.pointwise_kernel = configured_weight(self, "pointwise_kernel", shape, "pointwise")

    def _add_depthwise(self, channels: int) -> None:
        shape = [*self.kernel_size, channels, self.depth_multiplier]
        self.depthwise_kernel = configured_weight(self, "depthwise_kernel", shape, "depthwise")

    def _prepare(self, input_shape: Any) -> None:
        pass

    def _separable(self, inputs: Any, kernels: Any, strides: Any, rate: Any) -> Any:
        order = layout(self.data_format, 2)
        return nn.separable_conv2d(
            inputs, kernels[0], kernels[1], self._per_axis(strides), self._op_padding, rate, data_format=order
        )


class SeparableConv1D(_SeparableConv):
    """Convolve each channel of sequences by itself, and then mix the channels."""

    rank = 1

    def _convolve(self, inputs: Any) -> Any:
        (axis,) = spatial_axes(self.data_format, 1)
        rows = ops.expand_dims(inputs, axis)
        kernels = [ops.expand_dims(kernel, 0) for kernel in (self.depthwise_kernel, self.pointwise_kernel)]
        return ops.squeeze(self._separable(rows, kernels, self.strides * 2, (1, *self.dilation_rate)), [axis])


class SeparableConv2D(_SeparableConv):
    """Convolve each channel of images by itself, and then mix the channels."""

    rank = 2
    __init__ = variant(_SeparableConv.__init__, strides=(1, 1), dilation_rate=(1, 1))

    def _convolve(self, inputs: Any) -> Any:
        return self._separable(inputs, (self.depthwise_kernel, self.pointwise_kernel), self.strides, self.dilation_rate)


class DepthwiseConv2D(_SeparableConv):
    """Convolve each channel of images by itself."""

    rank = 2
    _extra_config_keys = ("dilation_rate",)

    def __init__(
        self,
        kernel_size: Any,
        strides: Any = (1, 1),
        padding: str = "valid",
        depth_multiplier: int = 1,
        data_format: str | None = None,
        activation: Any = None,
        use_bias: bool = True,
        depthwise_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        depthwise_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        depthwise_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        _SeparableConv.__init__(filters=None, **arguments(locals()))

    def _add_kernels(self, channels: int) -> None:
        self._add_depthwise(channels)
        self.filters = channels * self.depth_multiplier

    def _convolve(self, inputs: Any) -> Any:
        strides, order = self._per_axis(self.strides), layout(self.data_format, 2)
        return nn.depthwise_conv2d(
            inputs, self.depthwise_kernel, strides, self._op_padding, self.dilation_rate, data_format=order
        )
