"""`tf.compat.v2.random`."""

from tf1compat import ops
from tf1compat import random as _v1
from tf1compat.compat.v2.adapters import inherit_names, reorder_parameters

poisson = reorder_parameters(_v1.poisson, "shape lam dtype seed name")
set_seed = ops.set_random_seed


__getattr__, __dir__ = inherit_names(globals(), _v1)
