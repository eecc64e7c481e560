"""`tf.keras.wrappers`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.keras.wrappers import scikit_learn

__getattr__, __dir__ = lazy(__name__)
