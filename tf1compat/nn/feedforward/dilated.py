"""Convolution and pooling with holes, made as TF makes them: by moving blocks of space into the batch."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape, compatible
from tf1compat.nn.feedforward import convolutions as dense
from tf1compat.nn.feedforward import pooling
from tf1compat.nn.feedforward.arguments import either, per_axis, spatial_rank


def _same_paddings(filter_shape: Any, rate: Any, count: int) -> Any:
    """Return what "SAME" adds before and after each spatial axis."""
    known = ops.get_static_value(filter_shape), ops.get_static_value(rate)
    static = known[0] is not None and known[1] is not None
    sizes, rate = known if static else (filter_shape, rate)
    extra = (sizes[:count] - 1) * rate
    before = extra // 2
    if static:
        return ops.constant(np.stack([before, extra - before], 1), dtypes.int32, name="stack")
    return ops.stack([before, extra - before], 1)


def _spread_over(axes: Sequence[int], entries: Any, filler: int) -> Any:
    """Given entries for some axes, return one for each axis from 1 up to the last of them."""
    known = ops.get_static_value(entries)
    if known is not None:
        spread = np.full((axes[-1], *known.shape[1:]), filler, known.dtype)
        spread[np.subtract(axes, 1)] = known
        return spread
    parts: list[Any] = []
    start = 0
    for end in range(1, len(axes) + 1):
        if end == len(axes) or axes[end] != axes[end - 1] + 1:
            if gap := axes[start] - (axes[start - 1] if start else 0) - 1:
                parts.append(np.full((gap, *entries.shape.as_list()[1:]), filler, entries.dtype.as_numpy_dtype))
            parts.append(entries[start:end])
            start = end
    return ops.concat(parts, 0)


class SpaceToBatch:
    """Runs an operation on interleaved subsamples of its input, which dilates its window.

    Making one adds the nodes that depend on shapes alone, so that a layer can do that once.
    """

    def __init__(
        self,
        input_shape: TensorShape,
        dilation_rate: Any,
        padding: str,
        filter_shape: Any = None,
        spatial_dims: Any = None,
        data_format: str | None = None,
    ) -> None:
        self._rate = ops.convert_to_tensor(dilation_rate, dtypes.int32, name="dilation_rate")
        if not self._rate.shape.with_rank(1).is_fully_defined():
            raise ValueError("dilation_rate must have a known length")
        count = self._rate.shape.as_list()[0]
        self._channels_first = (data_format or "").startswith("NC")
        first = 2 if self._channels_first else 1
        self._axes = list(range(first, first + count) if spatial_dims is None else map(int, spatial_dims))
        if self._axes != sorted(set(self._axes)) or self._axes[0] < 1:
            raise ValueError(f"spatial_dims must be positive and increasing, but is {self._axes}")
        input_shape.with_rank_at_least(self._axes[-1] + 1)
        known_rate = ops.get_static_value(self._rate)
        if known_rate is not None and (known_rate < 1).any():
            raise ValueError(f"dilation_rate must be positive, but is {known_rate}")
        self._dilated = known_rate is None or (known_rate != 1).any()
        self._padding = padding
        if not self._dilated:
            return
        if padding == "VALID":
            self._base: Any = np.zeros((count, 2), np.int32)
        elif padding != "SAME":
            raise ValueError(f"padding must be 'SAME' or 'VALID', not {padding!r}")
        elif filter_shape is None:
            raise ValueError("'SAME' padding needs filter_shape")
        else:
            self._base = _same_paddings(ops.convert_to_tensor(filter_shape, name="filter_shape"), self._rate, count)

    def __call__(self, x: Any, operation: Callable[[Any, int, str], Tensor]) -> Tensor:
        """Return the dilated `operation(x, number of spatial axes, padding)`."""
        if not self._dilated:
            return operation(x, len(self._axes), self._padding)
        sizes: Any = [None if x.shape.rank is None else x.shape[axis].value for axis in self._axes]
        if None in sizes:
            shape = ops.shape(x)
            sizes = ops.stack([shape[axis] for axis in self._axes])
        paddings, crops = ops.required_space_to_batch_paddings(sizes, self._rate, self._base)
        block = _spread_over(self._axes, self._rate, 1)
        paddings, crops = _spread_over(self._axes, paddings, 0), _spread_over(self._axes, crops, 0)
        inner = operation(ops.space_to_batch_nd(x, block, paddings), len(self._axes), "VALID")
        result = ops.batch_to_space_nd(inner, block, crops)
        if self._channels_first and result.static_shape and inner.static_shape:
            result.set_shape([None, inner.static_shape[1], *result.static_shape[2:]])
        return result


def with_space_to_batch(
    input: Any,
    dilation_rate: Any,
    padding: str,
    op: Callable[[Any, int, str], Tensor],
    filter_shape: Any = None,
    spatial_dims: Any = None,
    data_format: str | None = None,
) -> Tensor:
    """Return `op(input, number of spatial axes, padding)` with its window dilated."""
    input = ops.convert_to_tensor(input, name="input")
    return SpaceToBatch(input.shape, dilation_rate, padding, filter_shape, spatial_dims, data_format)(input, op)


def _strides_and_rates(rank: int, strides: Any, rates: Any, data_format: str | None) -> list[list[int]]:
    spatial = slice(2, None) if (data_format or "").startswith("NC") else slice(1, -1)
    strides, rates = (
        [int(n) for n in per_axis(value, rank, data_format or "", label)[spatial]]
        for label, value in (("strides", strides), ("dilation_rate", rates))
    )
    if min(strides + rates) < 1:
        raise ValueError(f"strides and dilation_rate must be positive, but are {strides} and {rates}")
    if max(strides) > 1 and max(rates) > 1:
        raise ValueError("strides above 1 cannot be combined with a dilation_rate above 1")
    return [strides, rates]


def convolution(
    input: Any,
    filter: Any,
    padding: str,
    strides: Any = None,
    dilation_rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    filters: Any = None,
    dilations: Any = None,
) -> Tensor:
    """Convolve over as many spatial axes as the input has, with strides or with holes."""
    filter, dilation_rate = (
        either(filters=filters, filter=filter),
        either(dilations=dilations, dilation_rate=dilation_rate),
    )
    with name_scope(name, "convolution", [input, filter]) as scope:
        input, filter = ops.convert_to_tensor(input, name="input"), ops.convert_to_tensor(filter, name="filter")
        rank = spatial_rank(filter if input.static_shape is None else input)
        strides, rates = _strides_and_rates(rank, strides, dilation_rate, data_format)
        convolve: Any = (dense.conv1d, dense.conv2d, dense.conv3d)[rank - 1]

        def undilated(x: Tensor, _: int, padding: str) -> Tensor:
            return convolve(x, filter, strides, padding, data_format=data_format, name=scope)

        if max(rates) == 1:
            return undilated(input, rank, padding)
        size = filter.shape if filter.shape.is_fully_defined() else ops.shape(filter)
        return SpaceToBatch(input.shape, rates, padding, size, None, data_format)(input, undilated)


def atrous_conv2d(value: Any, filters: Any, rate: Any, padding: str, name: str | None = None) -> Tensor:
    """Convolve images with a filter whose taps are `rate` apart."""
    return convolution(value, filters, padding, dilation_rate=np.broadcast_to(rate, (2,)), name=name)


def atrous_conv2d_transpose(
    value: Any, filters: Any, output_shape: Any, rate: int, padding: str, name: str | None = None
) -> Tensor:
    """Apply the transpose of `atrous_conv2d`."""
    with name_scope(name, "atrous_conv2d_transpose", [value, filters, output_shape]):
        value, filters = ops.convert_to_tensor(value, name="value"), ops.convert_to_tensor(filters, name="filters")
        if not compatible(
            value.shape[3:].as_list() if value.static_shape else None, filters.static_shape and filters.static_shape[3:]
        ):
            raise ValueError(f"The channels of value {value.shape} must be the last axis of filters {filters.shape}")
        if rate < 1 or padding not in ("SAME", "VALID"):
            raise ValueError(f"rate must be positive and padding 'SAME' or 'VALID', not {rate} and {padding!r}")
        if rate == 1:
            return dense.conv2d_transpose(value, filters, output_shape, [1, 1, 1, 1], padding)
        ops.convert_to_tensor(output_shape, name="output_shape").shape.assert_is_compatible_with([4])
        size = filters.shape.as_list() if filters.shape.is_fully_defined() else ops.shape(filters)
        extra = [(size[i] - 1) * rate if padding == "SAME" else 0 for i in (0, 1)]
        padded = [output_shape[i + 1] + extra[i] for i in (0, 1)]
        spare = [(rate - n % rate) % rate for n in padded]
        blocks = ops.space_to_batch(value, [[0, n] for n in spare], rate)
        inner = [rate * rate * output_shape[0], *((n + m) // rate for n, m in zip(padded, spare)), output_shape[3]]
        blocks = dense.conv2d_backprop_input(inner, filters, blocks, [1, 1, 1, 1], "VALID")
        return ops.batch_to_space(blocks, [[n // 2, n - n // 2 + m] for n, m in zip(extra, spare)], rate)


def _depthwise(x: Any, filter: Tensor, strides: Any, padding: str, rate: Any, data_format: Any, name: str) -> Tensor:
    def undilated(x: Tensor, _: int, padding: str) -> Tensor:
        return dense.depthwise_conv2d_native(x, filter, strides, padding, data_format, name=name)

    rate = [1, 1] if rate is None else rate
    return with_space_to_batch(x, rate, padding, undilated, ops.shape(filter), data_format=data_format)


def depthwise_conv2d(
    input: Any,
    filter: Any,
    strides: Any,
    padding: str,
    rate: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    """Slide a [height, width, in, multiplier] filter over each channel separately."""
    with name_scope(name, "depthwise", [input, filter]) as scope:
        input, filter = ops.convert_to_tensor(input, name="tensor_in"), ops.convert_to_tensor(filter, name="filter_in")
        return _depthwise(input, filter, strides, padding, either(dilations=dilations, rate=rate), data_format, scope)


def separable_conv2d(
    input: Any,
    depthwise_filter: Any,
    pointwise_filter: Any,
    strides: Any,
    padding: str,
    rate: Any = None,
    name: str | None = None,
    data_format: Any = None,
    dilations: Any = None,
) -> Tensor:
    """Convolve each channel separately, then mix the channels with a 1x1 filter."""
    with name_scope(name, "separable_conv2d", [input, depthwise_filter, pointwise_filter]) as scope:
        input = ops.convert_to_tensor(input, name="tensor_in")
        depthwise = ops.convert_to_tensor(depthwise_filter, name="depthwise_filter")
        pointwise = ops.convert_to_tensor(pointwise_filter, name="pointwise_filter")
        pointwise.shape.assert_is_compatible_with([1, 1, None, None])
        x = _depthwise(
            input, depthwise, strides, padding, either(dilations=dilations, rate=rate), data_format, "depthwise"
        )
        return dense.conv2d(x, pointwise, [1, 1, 1, 1], "VALID", data_format=data_format, name=scope)


_POOLS: dict[str, Any] = {
    "MAX": (pooling.max_pool1d, pooling.max_pool, pooling.max_pool3d),
    "AVG": (pooling.avg_pool1d, pooling.avg_pool, pooling.avg_pool3d),
}


def pool(
    input: Any,
    window_shape: Any,
    pooling_type: str,
    padding: str,
    dilation_rate: Any = None,
    strides: Any = None,
    name: str | None = None,
    data_format: str | None = None,
    dilations: Any = None,
) -> Tensor:
    """Take the "MAX" or "AVG" of windows over one to three spatial axes, with strides or with holes."""
    with name_scope(name, f"{pooling_type.lower()}_pool", [input]) as scope:
        input, rank = ops.convert_to_tensor(input, name="input"), len(window_shape)
        if pooling_type not in _POOLS or not 1 <= rank <= 3:
            raise ValueError(f"Pooling is 'MAX' or 'AVG' over 1 to 3 axes, not {pooling_type!r} over {rank}")
        input.shape.assert_has_rank(rank + 2)
        strides, rates = _strides_and_rates(
            rank, strides, either(dilations=dilations, dilation_rate=dilation_rate), data_format
        )
        if padding == "SAME" and max(rates) > 1:
            raise ValueError("Pooling with a dilation_rate above 1 needs 'VALID' padding")
        if any(stride > size for stride, size in zip(strides, window_shape)):
            raise ValueError(f"strides {strides} cannot exceed window_shape {window_shape}")

        def undilated(x: Tensor, _: int, padding: str) -> Tensor:
            return _POOLS[pooling_type][rank - 1](x, window_shape, strides, padding, data_format, scope)

        return with_space_to_batch(input, rates, padding, undilated, window_shape, data_format=data_format)
