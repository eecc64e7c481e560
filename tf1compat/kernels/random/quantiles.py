"""`Ndtri`, the normal distribution's quantile function, which TF gained after 1.15."""

import math

from tf1compat.graph.registry import kernel
from tf1compat.kernels.backend import Array, Namespace, special
from tf1compat.kernels.shape_rules import same_shape


@kernel(
    "Ndtri", infer_shape=same_shape, pullback=(lambda xp, g, _p, *, y: g * math.sqrt(2 * math.pi) * xp.exp(y * y / 2),)
)
def ndtri(xp: Namespace, p: Array) -> Array:
    return special(xp).ndtri(p)
