"""`tf.bitwise`: operations on the bits of integers."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.math.binary import bitwise_and, bitwise_or, bitwise_xor, left_shift, right_shift
    from tf1compat.ops.math.unary import invert

__getattr__, __dir__ = lazy(__name__)
