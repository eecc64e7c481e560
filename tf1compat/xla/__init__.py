"""`tf.xla`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.xla import experimental

__getattr__, __dir__ = lazy(__name__)
