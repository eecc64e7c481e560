"""`tf.contrib.compiler`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.compiler import jit
    from tf1compat.xla import experimental as xla

__getattr__, __dir__ = lazy(__name__)
