"""Rounding floats to a grid of few bits, with gradients that pass straight through."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


def fake_quant_with_min_max_args(
    inputs: Any,
    min: float = -6,
    max: float = 6,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Tensor:
    """Clamp and round to `num_bits`, over a fixed range."""
    return raw.FakeQuantWithMinMaxArgs(inputs, min, max, num_bits, narrow_range, name=name)


def fake_quant_with_min_max_args_gradient(
    gradients: Any,
    inputs: Any,
    min: float = -6,
    max: float = 6,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Any:
    """Return the gradients of `fake_quant_with_min_max_args`."""
    return raw.FakeQuantWithMinMaxArgsGradient(gradients, inputs, min, max, num_bits, narrow_range, name=name)


def fake_quant_with_min_max_vars(
    inputs: Any, min: Any, max: Any, num_bits: int = 8, narrow_range: bool = False, name: str | None = None
) -> Tensor:
    """Clamp and round to `num_bits`, over a range given by scalar tensors."""
    return raw.FakeQuantWithMinMaxVars(inputs, min, max, num_bits, narrow_range, name=name)


def fake_quant_with_min_max_vars_gradient(
    gradients: Any,
    inputs: Any,
    min: Any,
    max: Any,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Any:
    """Return the gradients of `fake_quant_with_min_max_vars`."""
    return raw.FakeQuantWithMinMaxVarsGradient(gradients, inputs, min, max, num_bits, narrow_range, name=name)


def fake_quant_with_min_max_vars_per_channel(
    inputs: Any, min: Any, max: Any, num_bits: int = 8, narrow_range: bool = False, name: str | None = None
) -> Tensor:
    """Clamp and round to `num_bits`, over a range for each index of the last axis."""
    return raw.FakeQuantWithMinMaxVarsPerChannel(inputs, min, max, num_bits, narrow_range, name=name)


def fake_quant_with_min_max_vars_per_channel_gradient(
    gradients: Any,
    inputs: Any,
    min: Any,
    max: Any,
    num_bits: int = 8,
    narrow_range: bool = False,
    name: str | None = None,
) -> Any:
    """Return the gradients of `fake_quant_with_min_max_vars_per_channel`."""
    return raw.FakeQuantWithMinMaxVarsPerChannelGradient(gradients, inputs, min, max, num_bits, narrow_range, name=name)


def quantize_and_dequantize(
    input: Any,
    input_min: Any,
    input_max: Any,
    signed_input: bool = True,
    num_bits: int = 8,
    range_given: bool = False,
    round_mode: str = "HALF_TO_EVEN",
    name: str | None = None,
    narrow_range: bool = False,
) -> Tensor:
    """Round to `num_bits` bits over the input's own range or, with `range_given`, over the given one."""
    return raw.QuantizeAndDequantizeV2(**locals())
