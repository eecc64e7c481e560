"""`tf.contrib.keras`, the older home of `tf.keras`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    # Programs also import it as `contrib.keras.api.keras` and `contrib.keras.python.keras`.
    from tf1compat import contrib as api
    from tf1compat import contrib as python
    from tf1compat.keras import *

__getattr__, __dir__ = lazy(__name__)
