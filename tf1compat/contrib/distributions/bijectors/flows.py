"""Normalizing flows, whose shifts and scales come from neural networks."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tf1compat import layers, nn, ops
from tf1compat.contrib.distributions.bijectors.transforms import Bijector
from tf1compat.distributions.family import last_size
from tf1compat.graph.nodes import Tensor

type ShiftAndLogScale = tuple[Tensor | None, Tensor | None]


def _apply_affine(x: Tensor, shift: Tensor | None, log_scale: Tensor | None) -> Tensor:
    scaled = x if log_scale is None else x * ops.exp(log_scale)
    return scaled if shift is None else scaled + shift


def _invert_affine(y: Tensor, shift: Tensor | None, log_scale: Tensor | None) -> Tensor:
    return _apply_affine(y if shift is None else y - shift, None, None if log_scale is None else -log_scale)


def _sum_log_scale(log_scale: Tensor | None, like: Tensor) -> Tensor:
    return ops.zeros([], like.dtype.base_dtype) if log_scale is None else ops.reduce_sum(log_scale, -1)


class MaskedAutoregressiveFlow(Bijector):
    """Scales and shifts each element by a function of the outputs before it."""

    def __init__(
        self,
        shift_and_log_scale_fn: Callable[[Tensor], ShiftAndLogScale],
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        unroll_loop: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(None, is_constant_jacobian, validate_args, None, 1, 1, name or "masked_autoregressive_flow")
        self._shift_and_log_scale_fn, self._unroll_loop = shift_and_log_scale_fn, unroll_loop

    def _forward(self, x: Tensor) -> Tensor:
        # Each pass makes one more element final. The first is outside the loop, since it may create variables.
        def refine(y: Tensor) -> Tensor:
            return _apply_affine(x, *self._shift_and_log_scale_fn(y))

        y, size = refine(ops.zeros_like(x)), last_size(x)
        if not self._unroll_loop:
            return ops.while_loop(lambda i, _: i < size, lambda i, y: (i + 1, refine(y)), (1, y))[1]
        if not isinstance(size, int):
            raise ValueError("unroll_loop requires a statically known size of the last axis.")
        for _ in range(size - 1):
            y = refine(y)
        return y

    def _inverse(self, y: Tensor) -> Tensor:
        return _invert_affine(y, *self._shift_and_log_scale_fn(y))

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return -_sum_log_scale(self._shift_and_log_scale_fn(y)[1], y)


class RealNVP(Bijector):
    """Keeps the first `num_masked` elements, and scales and shifts the others by a function of those."""

    def __init__(
        self,
        num_masked: int,
        shift_and_log_scale_fn: Callable[[Tensor, int], ShiftAndLogScale],
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        if num_masked <= 0:
            raise ValueError(f"num_masked must be positive, got {num_masked}.")
        super().__init__(None, is_constant_jacobian, validate_args, None, 1, 1, name or "real_nvp")
        self._num_masked, self._shift_and_log_scale_fn = num_masked, shift_and_log_scale_fn

    def _compute_parameters(self, x: Tensor) -> ShiftAndLogScale:
        if not isinstance(size := last_size(x), int) or size <= self._num_masked:
            raise ValueError(f"The last axis must have a known size above num_masked, got shape {x.shape}.")
        return self._shift_and_log_scale_fn(x[..., : self._num_masked], size - self._num_masked)

    def _transform(self, x: Tensor, affine: Callable[..., Tensor]) -> Tensor:
        transformed = affine(x[..., self._num_masked :], *self._compute_parameters(x))
        return ops.concat([x[..., : self._num_masked], transformed], -1)

    def _forward(self, x: Tensor) -> Tensor:
        return self._transform(x, _apply_affine)

    def _inverse(self, y: Tensor) -> Tensor:
        return self._transform(y, _invert_affine)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return _sum_log_scale(self._compute_parameters(x)[1], x)

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return -self._forward_log_det_jacobian(y)


def masked_dense(
    inputs: Tensor,
    units: int,
    num_blocks: Any = None,
    exclusive: bool = False,
    kernel_initializer: Callable[..., Tensor] | None = None,
    reuse: bool | None = None,
    name: str | None = None,
    *args: Any,
    **kwargs: Any,
) -> Tensor:
    """Apply a dense layer whose output block i sees the input blocks up to i, or before i if `exclusive`."""
    if not isinstance(depth := last_size(inputs), int):
        raise NotImplementedError("The last axis of inputs must have a statically known size.")
    mask, height, width = np.zeros([depth, units], inputs.dtype.numpy), depth // num_blocks, units // num_blocks
    for block in range(num_blocks):
        mask[block * height : (block + 1) * height, (block + exclusive) * width :] = 1
    initializer = kernel_initializer or ops.glorot_normal_initializer()
    options: dict[str, Any] = {
        "kernel_initializer": lambda shape, dtype=None, partition_info=None: mask * initializer(shape, dtype),
        "kernel_constraint": lambda kernel: mask * kernel,
    }
    return layers.dense(inputs, units, *args, **options, **kwargs, name=name, reuse=reuse)


def masked_autoregressive_default_template(
    hidden_layers: Sequence[int],
    shift_only: bool = False,
    activation: Callable[[Tensor], Tensor] | None = nn.relu,
    log_scale_min_clip: float = -5.0,
    log_scale_max_clip: float = 3.0,
    log_scale_clip_gradient: bool = False,
    name: str | None = None,
    *args: Any,
    **kwargs: Any,
) -> Callable[[Tensor], ShiftAndLogScale]:
    """Return a MADE network for a MaskedAutoregressiveFlow. All its calls share variables."""

    def compute_parameters(x: Tensor) -> ShiftAndLogScale:
        depth, hidden = last_size(x), x
        for index, units in enumerate(hidden_layers):
            hidden = masked_dense(hidden, units, depth, index == 0, *args, activation=activation, **kwargs)
        outputs = masked_dense(hidden, depth if shift_only else 2 * depth, depth, *args, **kwargs)
        if shift_only:
            return outputs, None
        shift, log_scale = outputs[..., 0::2], outputs[..., 1::2]
        clipped = ops.clip_by_value(log_scale, log_scale_min_clip, log_scale_max_clip)
        return shift, clipped if log_scale_clip_gradient else log_scale + ops.stop_gradient(clipped - log_scale)

    return ops.make_template(name or "masked_autoregressive_default_template", compute_parameters)


def real_nvp_default_template(
    hidden_layers: Sequence[int],
    shift_only: bool = False,
    activation: Callable[[Tensor], Tensor] | None = nn.relu,
    name: str | None = None,
    *args: Any,
    **kwargs: Any,
) -> Callable[[Tensor, int], ShiftAndLogScale]:
    """Return a multilayer perceptron for a RealNVP. All its calls share variables."""

    def compute_parameters(x: Tensor, output_units: int) -> ShiftAndLogScale:
        for units in hidden_layers:
            x = layers.dense(x, units, activation, *args, **kwargs)
        outputs = layers.dense(x, output_units if shift_only else 2 * output_units, None, *args, **kwargs)
        return (outputs, None) if shift_only else (outputs[..., :output_units], outputs[..., output_units:])

    return ops.make_template("real_nvp_default_template", compute_parameters)
