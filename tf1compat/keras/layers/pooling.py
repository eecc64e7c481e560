"""Layers that take the maximum or mean over windows, or over whole spatial axes."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.keras.engine.configured import arranged, checked_padding, layout, per_axis, spatial_axes
from tf1compat.keras.engine.input_spec import InputSpec
from tf1compat.keras.engine.state import checked_data_format
from tf1compat.keras.engine.variants import variant


class _Pooling(Layer):
    rank: int
    averages = False

    def __init__(
        self,
        pool_size: Any = 2,
        strides: Any = None,
        padding: str = "valid",
        data_format: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.pool_size = per_axis(pool_size, self.rank, "pool_size")
        self.strides = per_axis(pool_size if strides is None else strides, self.rank, "strides")
        self.padding, self.data_format = checked_padding(padding), checked_data_format(data_format)
        self.input_spec = InputSpec(ndim=self.rank + 2)

    def _pool(self, inputs: Any, size: tuple[int, ...], strides: tuple[int, ...]) -> Any:
        pool: Any = {2: (nn.max_pool, nn.avg_pool), 3: (nn.max_pool3d, nn.avg_pool3d)}[len(size)][self.averages]
        window, steps = (arranged(self.data_format, 1, spatial, 1) for spatial in (size, strides))
        return pool(inputs, window, steps, self.padding.upper(), layout(self.data_format, len(size)))

    def call(self, inputs: Any) -> Any:
        if self.rank > 1:
            return self._pool(inputs, self.pool_size, self.strides)
        axis = spatial_axes(self.data_format, 2)[1]
        return ops.squeeze(self._pool(ops.expand_dims(inputs, axis), (*self.pool_size, 1), (*self.strides, 1)), axis)


class _GlobalPooling(Layer):
    rank: int
    averages = False

    def __init__(self, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.data_format = checked_data_format(data_format)
        self.input_spec = InputSpec(ndim=self.rank + 2)

    def call(self, inputs: Any, mask: Any = None) -> Any:
        axes = spatial_axes(self.data_format, self.rank)
        if not self.averages:
            return ops.reduce_max(inputs, axes)
        if mask is None or self.rank > 1:
            return ops.reduce_mean(inputs, axes)
        weights = ops.expand_dims(ops.cast(mask, inputs.dtype), 3 - axes[0])
        return ops.reduce_sum(inputs * weights, axes) / ops.reduce_sum(weights, axes)


class MaxPooling1D(_Pooling):
    """Take the maximum of each window of sequences."""

    rank = 1
    __init__ = variant(_Pooling.__init__, data_format="channels_last")


class GlobalMaxPooling1D(_GlobalPooling):
    """Take the maximum of each channel of sequences."""

    rank = 1
    __init__ = variant(_GlobalPooling.__init__, data_format="channels_last")


class AveragePooling1D(_Pooling):
    """Take the mean of each window of sequences."""

    rank, averages = 1, True
    __init__ = variant(_Pooling.__init__, data_format="channels_last")


class GlobalAveragePooling1D(_GlobalPooling):
    """Take the mean of each channel of sequences."""

    rank, averages = 1, True
    __init__ = variant(_GlobalPooling.__init__, data_format="channels_last")


class MaxPooling2D(_Pooling):
    """Take the maximum of each window of images."""

    rank = 2
    __init__ = variant(_Pooling.__init__, pool_size=(2, 2))


class GlobalMaxPooling2D(_GlobalPooling):
    """Take the maximum of each channel of images."""

    rank = 2


class AveragePooling2D(_Pooling):
    """Take the mean of each window of images."""

    rank, averages = 2, True
    __init__ = variant(_Pooling.__init__, pool_size=(2, 2))


class GlobalAveragePooling2D(_GlobalPooling):
    """Take the mean of each channel of images."""

    rank, averages = 2, True


class MaxPooling3D(_Pooling):
    """Take the maximum of each window of volumes."""

    rank = 3
    __init__ = variant(_Pooling.__init__, pool_size=(2, 2, 2))


class GlobalMaxPooling3D(_GlobalPooling):
    """Take the maximum of each channel of volumes."""

    rank = 3


class AveragePooling3D(_Pooling):
    """Take the mean of each window of volumes."""

    rank, averages = 3, True
    __init__ = variant(_Pooling.__init__, pool_size=(2, 2, 2))


class GlobalAveragePooling3D(_GlobalPooling):
    """Take the mean of each channel of volumes."""

    rank, averages = 3, True
