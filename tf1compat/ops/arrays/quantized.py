"""Converting between floats and the quantized dtypes."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


def quantize(
    input: Any,
    min_range: Any,
    max_range: Any,
    T: Any,
    mode: str = "MIN_COMBINED",
    round_mode: str = "HALF_AWAY_FROM_ZERO",
    name: str | None = None,
) -> Any:
    """Map a range of floats onto the quantized dtype `T`; return the levels and the range that was used."""
    return raw.QuantizeV2(input, min_range, max_range, T=T, mode=mode, round_mode=round_mode, name=name)


def quantize_v2(
    input: Any,
    min_range: Any,
    max_range: Any,
    T: Any,
    mode: str = "MIN_COMBINED",
    name: str | None = None,
    round_mode: str = "HALF_AWAY_FROM_ZERO",
) -> Any:
    """Call `quantize`, with the last arguments in their older order."""
    return quantize(input, min_range, max_range, T, mode, round_mode, name)


def dequantize(
    input: Any, min_range: Any, max_range: Any, mode: str = "MIN_COMBINED", name: str | None = None
) -> Tensor:
    """Return the floats that quantized levels stand for."""
    return raw.Dequantize(input, min_range, max_range, mode=mode, name=name)
