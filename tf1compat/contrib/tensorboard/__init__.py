"""`tf.contrib.tensorboard`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.tensorboard import plugins

__getattr__, __dir__ = lazy(__name__)
