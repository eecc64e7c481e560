"""`tf.nn`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.nn.feedforward import *
    from tf1compat.nn.recurrent import *

__getattr__, __dir__ = lazy(__name__)
