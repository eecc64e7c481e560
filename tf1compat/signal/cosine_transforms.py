"""Discrete cosine transforms, by way of the Fourier transform."""

import math
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.math.fourier import irfft, last_sizes, pad_last_axes, rfft

_INVERSE_TYPES = {1: 1, 2: 3, 3: 2}


def dct(
    input: Any, type: int = 2, n: int | None = None, axis: int = -1, norm: str | None = None, name: str | None = None
) -> Tensor:
    """Return the cosine transform of type 1, 2 or 3 of the last axis, cut or padded to `n` first."""
    if axis != -1:
        raise NotImplementedError(f"axis must be -1, not {axis}")
    if type not in _INVERSE_TYPES or norm not in (None, "ortho") or (type == 1 and norm):
        raise ValueError(f"There is no cosine transform of type {type} with norm {norm!r}")
    if n is not None and n < 1:
        raise ValueError(f"n must be positive, not {n}")
    with name_scope(name, "dct", [input]):
        x = ops.convert_to_tensor(input, dtypes.float32)
        if n is not None:
            x = pad_last_axes(x, [ops.maximum(0, n - last_sizes(x, 1)[0])])[..., :n]
        size = n or last_sizes(x, 1)[0]
        if type == 1:
            if isinstance(size, int) and size < 2:
                raise ValueError("A cosine transform of type 1 needs two or more points.")
            return ops.real(rfft(ops.concat([x, x[..., -2:0:-1]], -1)))
        points, steps = ops.to_float(size), ops.to_float(ops.range(size))
        twiddles = 2 * ops.exp(ops.complex(0.0, steps * (math.pi / 2) / points))
        # Under the "ortho" norm the constant term weighs less than the others, by the root of 2.
        doubled = ops.minimum(steps, 1.0) + 1
        if type == 2:
            result = ops.real(rfft(x, [2 * size])[..., :size] * ops.conj(twiddles))
            return result * ops.sqrt(doubled / (4 * points)) if norm else result
        x *= ops.sqrt(points / doubled) if norm else points
        return irfft(twiddles * ops.complex(x, 0.0), [2 * size])[..., :size]


def idct(
    input: Any, type: int = 2, n: int | None = None, axis: int = -1, norm: str | None = None, name: str | None = None
) -> Tensor:
    """Undo `dct` of this type: exactly under the "ortho" norm, and otherwise up to a factor."""
    return dct(input, _INVERSE_TYPES.get(type, type), n, axis, norm, name)
