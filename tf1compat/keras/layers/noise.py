"""Layers that disturb their inputs during training."""

import math
from typing import Any

from tf1compat import nn, ops
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.keras.engine.configured import arranged
from tf1compat.keras.engine.input_spec import InputSpec
from tf1compat.keras.engine.phases import smart_cond
from tf1compat.keras.engine.state import checked_data_format, learning_phase
from tf1compat.keras.engine.variants import variant


class _Noise(Layer):
    supports_masking = True

    def _choose_seed(self, seed: int | None = None) -> int | None:
        return seed

    def _disturbed(self, inputs: Any) -> Any:
        raise NotImplementedError

    def _undisturbed(self, inputs: Any) -> Any:
        return inputs

    def call(self, inputs: Any, training: Any = None) -> Any:
        training = learning_phase() if training is None else training
        return smart_cond(training, lambda: self._disturbed(inputs), lambda: self._undisturbed(inputs))


class Dropout(_Noise):
    """Zero each value with probability `rate`, and scale up the rest."""

    def __init__(self, rate: Any, noise_shape: Any = None, seed: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rate, self.noise_shape, self.seed = rate, noise_shape, seed

    def _get_noise_shape(self, inputs: Any) -> Any:
        if self.noise_shape is None or ops.is_tensor(self.noise_shape):
            return self.noise_shape
        sizes = ops.shape(inputs)
        return ops.convert_to_tensor([sizes[i] if size is None else size for i, size in enumerate(self.noise_shape)])

    def _disturbed(self, inputs: Any) -> Any:
        return nn.dropout(
            inputs, noise_shape=self._get_noise_shape(inputs), seed=self._choose_seed(self.seed), rate=self.rate
        )

    def _undisturbed(self, inputs: Any) -> Any:
        return ops.identity(inputs)


class _SpatialDropout(Dropout):
    rank: int
    _extra_config_keys = ("noise_shape", "seed")

    def __init__(self, rate: Any, data_format: str | None = None, **kwargs: Any) -> None:
        super().__init__(rate, **kwargs)
        self.data_format = "channels_last" if self.rank == 1 else checked_data_format(data_format)
        self.input_spec = InputSpec(ndim=self.rank + 2)

    def _get_noise_shape(self, inputs: Any) -> Any:
        sizes = ops.shape(inputs)
        channel_axis = self.rank + 1 if self.data_format == "channels_last" else 1
        return arranged(self.data_format, sizes[0], [1] * self.rank, sizes[channel_axis])


class SpatialDropout1D(_SpatialDropout):
    """Drop whole channels of sequences."""

    rank = 1
    __init__ = variant(_SpatialDropout.__init__, ["data_format"])


class SpatialDropout2D(_SpatialDropout):
    """Drop whole channels of images."""

    rank = 2


class SpatialDropout3D(_SpatialDropout):
    """Drop whole channels of volumes."""

    rank = 3


class GaussianNoise(_Noise):
    """Add normal noise."""

    def __init__(self, stddev: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.stddev = stddev

    def _disturbed(self, inputs: Any) -> Any:
        return inputs + ops.random_normal(ops.shape(inputs), 0.0, self.stddev, inputs.dtype, self._choose_seed())


class GaussianDropout(_Noise):
    """Multiply by normal noise with the variance that dropout at `rate` has."""

    def __init__(self, rate: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.rate = rate

    def _disturbed(self, inputs: Any) -> Any:
        deviation = math.sqrt(self.rate / (1 - self.rate)) if 0 < self.rate < 1 else 0.0
        return inputs * ops.random_normal(ops.shape(inputs), 1.0, deviation, inputs.dtype, self._choose_seed())


class AlphaDropout(Dropout):
    """Dropout that keeps the mean and variance of SELU's outputs."""

    def _disturbed(self, inputs: Any) -> Any:
        floor = -1.7580993408473766  # SELU's limit towards minus infinity
        shape = ops.shape(inputs) if self.noise_shape is None else self._get_noise_shape(inputs)
        kept = ops.cast(ops.random_uniform(shape, seed=self._choose_seed(self.seed)) >= self.rate, inputs.dtype)
        scale = ((1 - self.rate) * (1 + self.rate * floor**2)) ** -0.5
        return scale * (inputs * kept + floor * (1 - kept)) - scale * floor * self.rate
