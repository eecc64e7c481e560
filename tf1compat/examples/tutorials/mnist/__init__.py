"""`tensorflow.examples.tutorials.mnist`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.examples.tutorials.mnist import input_data

__getattr__, __dir__ = lazy(__name__)
