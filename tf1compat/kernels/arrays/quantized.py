"""Kernels that map a range of floats onto a quantized dtype, and back."""

import numpy as np

from tf1compat.graph.dtypes import DType
from tf1compat.graph.registry import NO_GRADIENT, kernel
from tf1compat.kernels.backend import Array, Namespace, check_condition
from tf1compat.kernels.shape_rules import same_shape


def _limits(dtype: np.dtype) -> tuple[float, float]:
    return float(np.iinfo(dtype).min), float(np.iinfo(dtype).max)


def _round_away(xp: Namespace, x: Array) -> Array:
    return xp.trunc(x + xp.copysign(0.5, x))


@kernel("QuantizeV2", infer_shape=lambda node: [node.shapes[0], (), ()], pullback=NO_GRADIENT)
def quantize(xp: Namespace, x: Array, low: Array, high: Array, *, T: DType, mode: str, round_mode: str) -> list[Array]:
    if round_mode == "HALF_TO_EVEN" and mode != "SCALED":
        raise ValueError(f"HALF_TO_EVEN rounding needs the mode SCALED, not {mode}")
    check_condition(low <= high, "min_range is {}, above max_range, {}", low, high)
    least, most = _limits(T.numpy)
    # TF widens the range until it holds zero and is not too narrow.
    narrowest = xp.maximum(1, xp.maximum(abs(low), abs(high))) / 100
    low = xp.minimum(low, 0)
    high = xp.maximum(xp.maximum(high, low + narrowest), 0)
    scale = (most - least) / (high - low)
    if mode == "MIN_COMBINED":
        levels = _round_away(xp, (xp.clip(x, low, high) - low) * scale + least)
    elif mode == "MIN_FIRST":
        levels = _round_away(xp, x * scale) - _round_away(xp, low * scale) + least
    else:
        scale = xp.minimum(least / -abs(low), most / high) if least else most / high
        low, high = least / scale, most / scale
        levels = xp.clip(x, low, high) * scale
        levels = xp.round(levels) if round_mode == "HALF_TO_EVEN" else _round_away(xp, levels)
    return [xp.clip(levels.astype(np.float64), least, most).astype(T.numpy), low, high]


@kernel("Dequantize", infer_shape=same_shape, pullback=NO_GRADIENT)
def dequantize(xp: Namespace, x: Array, low: Array, high: Array, *, mode: str) -> Array:
    (least, most), levels = _limits(x.dtype), x.astype(np.float32)
    if mode == "SCALED":
        return levels * (xp.maximum(low / least, high / most) if least else high / most)
    step = (high - low) / (most - least)
    if mode == "MIN_FIRST":
        low = xp.where(step == 0, low, _round_away(xp, low / step) * step)
    return (levels - least) * step + low
