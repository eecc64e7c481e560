"""`tf.lookup.experimental`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.lookup.mutable import DenseHashTable

__getattr__, __dir__ = lazy(__name__)
