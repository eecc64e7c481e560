"""`tf.quantization`: rounding to few bits."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops import dequantize, quantize
    from tf1compat.ops.math.quantization import (
        fake_quant_with_min_max_args,
        fake_quant_with_min_max_args_gradient,
        fake_quant_with_min_max_vars,
        fake_quant_with_min_max_vars_gradient,
        fake_quant_with_min_max_vars_per_channel,
        fake_quant_with_min_max_vars_per_channel_gradient,
        quantize_and_dequantize,
    )

__getattr__, __dir__ = lazy(__name__)
