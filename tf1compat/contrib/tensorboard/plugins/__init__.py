"""`tf.contrib.tensorboard.plugins`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.tensorboard.plugins import projector

__getattr__, __dir__ = lazy(__name__)
