"""Layers that rearrange, repeat, pad or crop their inputs."""

import math
from typing import Any

from tf1compat import ops
from tf1compat.keras.backend.algebra import repeat, repeat_elements
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.keras.engine.configured import arranged, per_axis, spatial_axes
from tf1compat.keras.engine.input_spec import InputSpec
from tf1compat.keras.engine.state import checked_data_format
from tf1compat.keras.engine.variants import variant
from tf1compat.ops.raw_ops import raw


class Flatten(Layer):
    """Join all axes but the first, with channels varying fastest."""

    def __init__(self, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.data_format = checked_data_format(data_format)
        self.input_spec = InputSpec(min_ndim=1)

    def call(self, inputs: Any) -> Any:
        if self.data_format == "channels_first" and inputs.shape.ndims > 1:
            inputs = ops.transpose(inputs, [0, *range(2, inputs.shape.ndims), 1])
        batch, size = inputs.shape[0].value, inputs.shape[1:].num_elements()
        outputs = ops.reshape(inputs, (batch or ops.shape(inputs)[0], -1))
        outputs.set_shape([batch, size])
        return outputs


class Reshape(Layer):
    """Give each example a new shape."""

    def __init__(self, target_shape: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.target_shape = tuple(target_shape)

    def call(self, inputs: Any) -> Any:
        outputs = ops.reshape(inputs, (ops.shape(inputs)[0], *self.target_shape))
        size = inputs.shape[1:].num_elements()
        if size is not None and -1 in self.target_shape:
            rest = size // -math.prod(self.target_shape)
            outputs.set_shape([None, *(rest if wanted == -1 else wanted for wanted in self.target_shape)])
        return outputs


class Permute(Layer):
    """Reorder the axes of each example, which are numbered from 1."""

    def __init__(self, dims: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.dims = tuple(dims)
        if sorted(dims) != list(range(1, len(dims) + 1)):
            raise ValueError(f"`dims` must be a permutation of 1 to {len(dims)}, not {dims}.")
        self.input_spec = InputSpec(ndim=len(dims) + 1)

    def call(self, inputs: Any) -> Any:
        return ops.transpose(inputs, (0, *self.dims))


class RepeatVector(Layer):
    """Turn each vector into a sequence of `n` copies."""

    def __init__(self, n: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.n, self.input_spec = n, InputSpec(ndim=2)

    def call(self, inputs: Any) -> Any:
        return repeat(inputs, self.n)


class _Spatial(Layer):
    rank: int

    def __init__(self, data_format: str | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.data_format = "channels_last" if self.rank == 1 else checked_data_format(data_format)
        self.input_spec = InputSpec(ndim=self.rank + 2)

    def get_config(self) -> dict[str, Any]:
        config = super().get_config()
        keys = config.keys() & {"size", "padding", "cropping"} if self.rank == 1 else ()
        return config | {key: config[key][0] for key in keys}

    def _margins(self, value: Any, name: str) -> tuple[tuple[int, ...], ...]:
        """Return the amounts before and after for each spatial axis."""
        each = [value] * self.rank if self.rank == 1 or isinstance(value, int) else value
        if len(each) != self.rank:
            raise ValueError(f"`{name}` needs an entry for each of {self.rank} axes, not {value!r}.")
        return tuple(per_axis(margin, 2, name) for margin in each)


class _UpSampling(_Spatial):
    def __init__(
        self, size: Any = 2, data_format: str | None = None, interpolation: str = "nearest", **kwargs: Any
    ) -> None:
        super().__init__(data_format, **kwargs)
        if interpolation not in ("nearest", "bilinear"):
            raise ValueError(f"`interpolation` must be 'nearest' or 'bilinear', not {interpolation!r}.")
        self.size, self.interpolation = per_axis(size, self.rank, "size"), interpolation

    def call(self, inputs: Any) -> Any:
        for axis, factor in zip(spatial_axes(self.data_format, self.rank), self.size):
            inputs = repeat_elements(inputs, factor, axis)
        return inputs


class UpSampling1D(_UpSampling):
    """Repeat each step of sequences."""

    rank = 1
    __init__ = variant(_UpSampling.__init__, ["data_format", "interpolation"])


class UpSampling2D(_UpSampling):
    """Enlarge images by whole factors."""

    rank = 2
    _centers_pixels = True
    __init__ = variant(_UpSampling.__init__, size=(2, 2))

    def call(self, inputs: Any) -> Any:
        first = self.data_format == "channels_first"
        images = ops.transpose(inputs, [0, 2, 3, 1]) if first else inputs
        resize = raw.ResizeBilinear if self.interpolation == "bilinear" else raw.ResizeNearestNeighbor
        outputs = resize(
            images, ops.shape(images)[1:3] * ops.constant(self.size), half_pixel_centers=self._centers_pixels
        )
        outputs.set_shape([size * factor for size, factor in zip(images.shape, (1, *self.size, 1))])
        return ops.transpose(outputs, [0, 3, 1, 2]) if first else outputs


class UpSampling3D(_UpSampling):
    """Enlarge volumes by whole factors."""

    rank = 3
    __init__ = variant(_UpSampling.__init__, ["interpolation"], size=(2, 2, 2))


class _ZeroPadding(_Spatial):
    def __init__(self, padding: Any = 1, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(data_format, **kwargs)
        self.padding = self._margins(padding, "padding")

    def call(self, inputs: Any) -> Any:
        return ops.pad(inputs, arranged(self.data_format, (0, 0), self.padding, (0, 0)))


class _Cropping(_Spatial):
    def __init__(self, cropping: Any = (1, 1), data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(data_format, **kwargs)
        self.cropping = self._margins(cropping, "cropping")

    def call(self, inputs: Any) -> Any:
        kept = [slice(before, -after or None) for before, after in self.cropping]
        return inputs[tuple(arranged(self.data_format, slice(None), kept, slice(None)))]


class ZeroPadding1D(_ZeroPadding):
    """Put zeros around sequences."""

    rank = 1
    __init__ = variant(_ZeroPadding.__init__, ["data_format"])


class ZeroPadding2D(_ZeroPadding):
    """Put zeros around images."""

    rank = 2
    __init__ = variant(_ZeroPadding.__init__, padding=(1, 1))


class ZeroPadding3D(_ZeroPadding):
    """Put zeros around volumes."""

    rank = 3
    __init__ = variant(_ZeroPadding.__init__, padding=(1, 1, 1))


class Cropping1D(_Cropping):
    """Cut the edges off sequences."""

    rank = 1
    __init__ = variant(_Cropping.__init__, ["data_format"])


class Cropping2D(_Cropping):
    """Cut the edges off images."""

    rank = 2
    __init__ = variant(_Cropping.__init__, cropping=((0, 0), (0, 0)))


class Cropping3D(_Cropping):
    """Cut the edges off volumes."""

    rank = 3
    __init__ = variant(_Cropping.__init__, cropping=((1, 1), (1, 1), (1, 1)))
