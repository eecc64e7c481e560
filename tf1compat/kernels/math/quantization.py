"""Rounding floats to a grid of few bits, for training models that will be quantised."""

from typing import Any

import numpy as np

from tf1compat.graph.registry import kernel
from tf1compat.kernels.backend import Array, Namespace, check_condition, sum_to_shape
from tf1compat.kernels.shape_rules import same_shape


def _grid(xp: Namespace, low: Array, high: Array, num_bits: int, narrow_range: bool) -> tuple[Array, ...]:
    """Return the ends and the step of a grid, moved so that zero is on it."""
    if not 2 <= num_bits <= 16:
        raise ValueError(f"num_bits must be between 2 and 16, not {num_bits}")
    first, last = int(narrow_range), 2**num_bits - 1
    step = (high - low) / (last - first)
    # A range that starts as [0, 0] maps everything to 0.
    zero = xp.floor(xp.clip(first - low / xp.where(step == 0, 1, step), first, last) + 0.5)
    return (first - zero) * step, (last - zero) * step, step


def _variable_slopes(
    xp: Namespace, g: Array, x: Array, low: Array, high: Array, *, num_bits: int, narrow_range: bool
) -> list[Array]:
    start, end, step = _grid(xp, low, high, num_bits, narrow_range)
    below, above = (x < start) & (step != 0), (x > end) & (step != 0)
    to_ends = [sum_to_shape(xp, xp.where(outside, g, 0), low.shape) for outside in (below, above)]
    return [xp.where(below | above, 0, g), *to_ends]


@kernel("FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel", infer_shape=same_shape, pullback=_variable_slopes)
def fake_quant(xp: Namespace, x: Array, low: Array, high: Array, *, num_bits: int, narrow_range: bool) -> Array:
    start, end, step = _grid(xp, low, high, num_bits, narrow_range)
    return xp.floor((xp.clip(x, start, end) - start) * (1 / xp.where(step == 0, 1, step)) + 0.5) * step + start


kernel(
    "FakeQuantWithMinMaxVarsGradient FakeQuantWithMinMaxVarsPerChannelGradient",
    infer_shape=lambda node: list(node.shapes[1:]),
)(_variable_slopes)


def _fixed_range(attrs: dict[str, Any]) -> dict[str, Any]:
    check_condition(np.bool_(attrs["min"] < attrs["max"]), "min must be less than max")
    ends = {"low": np.float32(attrs["min"]), "high": np.float32(attrs["max"])}
    return ends | {key: attrs[key] for key in ("num_bits", "narrow_range")}


@kernel("FakeQuantWithMinMaxArgsGradient", infer_shape=same_shape)
def fixed_fake_quant_gradient(xp: Namespace, g: Array, x: Array, *, attrs: dict[str, Any]) -> Array:
    return _variable_slopes(xp, g, x, **_fixed_range(attrs))[0]


@kernel("FakeQuantWithMinMaxArgs", infer_shape=same_shape, pullback=(fixed_fake_quant_gradient,))
def fixed_fake_quant(xp: Namespace, x: Array, *, attrs: dict[str, Any]) -> Array:
    return fake_quant(xp, x, **_fixed_range(attrs))


@kernel("QuantizeAndDequantizeV2", infer_shape=same_shape, pullback=(lambda xp, g, _x, _low, _high: g, None, None))
def quantize_and_dequantize(
    xp: Namespace,
    x: Array,
    low: Array,
    high: Array,
    *,
    signed_input: bool,
    num_bits: int,
    range_given: bool,
    round_mode: str,
    narrow_range: bool,
) -> Array:
    if not 0 < num_bits < (62 if signed_input else 63):
        raise ValueError(f"num_bits is out of range: {num_bits}")
    if range_given:
        check_condition(low <= high, "input_min = {} exceeds input_max = {}", low, high)
    elif x.size:
        low, high = x.min(), x.max()
    first = narrow_range - 2.0 ** (num_bits - 1) if signed_input else 0.0
    last = 2.0 ** (num_bits - signed_input) - 1
    # Zero is a level, so the end of the range that needs the larger step fixes it.
    step = xp.maximum(*(bound / level if level else 0 * bound for bound, level in ((low, first), (high, last))))
    step = xp.maximum(step, np.finfo(np.float32).tiny)
    levels = xp.clip(x * (1 / step), first, last) if range_given else x * (1 / step)
    return (xp.floor(levels + 0.5) if round_mode == "HALF_UP" else xp.round(levels)) * step
