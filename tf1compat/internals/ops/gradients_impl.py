"""Products with second derivatives."""

from collections.abc import Sequence
from typing import Any

from tf1compat import ops


def _hessian_vector_product(ys: Any, xs: Sequence[Any], v: Sequence[Any]) -> list[Any]:
    """Return the Hessian of `ys` with respect to `xs` times `v`, which has one tensor for each of `xs`."""
    if len(v) != len(xs):
        raise ValueError(f"xs and v must have the same length, not {len(xs)} and {len(v)}.")
    pairs = zip(ops.gradients(ys, xs), v)
    return ops.gradients([ops.multiply(g, ops.stop_gradient(part)) for g, part in pairs if g is not None], xs)
