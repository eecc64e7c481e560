"""`tf.compat.v2.initializers`."""

from tf1compat.compat.v2.adapters import inherit_names, override_defaults
from tf1compat.keras import initializers as _keras
from tf1compat.ops.random import initializers as _v1

RandomNormal = override_defaults(_v1.RandomNormal, stddev=0.05)
RandomUniform = override_defaults(_v1.RandomUniform, minval=-0.05, maxval=0.05)
TruncatedNormal = override_defaults(_v1.TruncatedNormal, stddev=0.05)
GlorotNormal, GlorotUniform = _v1.GlorotNormal, _v1.GlorotUniform

__getattr__, __dir__ = inherit_names(globals(), _keras)
