"""`tf.compat.v2.keras`."""

from tf1compat import keras as _v1
from tf1compat.compat.v2 import initializers
from tf1compat.compat.v2.adapters import inherit_names
from tf1compat.compat.v2.keras import layers

__getattr__, __dir__ = inherit_names(globals(), _v1)
