"""`tf.keras.preprocessing`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.keras.preprocessing import image, sequence, text

__getattr__, __dir__ = lazy(__name__)
