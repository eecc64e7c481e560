"""`tf.contrib.util`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops import get_static_value as constant_value
    from tf1compat.ops import make_ndarray, make_tensor_proto

__getattr__, __dir__ = lazy(__name__)
