"""What the planner makes of the gradients of a product whose weight many time steps share."""

from collections.abc import Sequence

import numpy as np

from tf1compat.graph.registry import kernel
from tf1compat.kernels.backend import Array, Namespace, lax, tracing
from tf1compat.kernels.core.tensor_lists import TensorList
from tf1compat.kernels.shape_rules import same_shape


def _product(xp: Namespace, a: Array, g: Array) -> Array:
    a, g = a.reshape(-1, a.shape[-1]), g.reshape(-1, g.shape[-1])
    return a.T @ g if xp is np else lax.dot_general(a, g, (((0,), (0,)), ((), ())))


def _joined(xp: Namespace, parts: Sequence[Array]) -> Array:
    alike = xp is not np and len({part.shape for part in parts}) == 1
    return tracing.effects.rows.stack_rows(parts) if alike else xp.concatenate(parts)


@kernel("SumOfProducts", flops=lambda *shapes: len(shapes) * shapes[0][0] * shapes[0][1] * shapes[-1][1])
def sum_of_products(xp: Namespace, *factors: Array) -> Array:
    lefts, rights = factors[: len(factors) // 2], factors[len(factors) // 2 :]
    (rows, m), n = lefts[0].shape, rights[0].shape[1]
    rolled = xp is not np and any(factor in tracing.effects.rows for factor in factors)
    if rolled or rows * (m + n) < 4 * m * n:  # Joining copies the factors; adding up passes over each product.
        return _product(xp, _joined(xp, lefts), _joined(xp, rights))
    return sum(_product(xp, a, g) for a, g in zip(lefts, rights))


def _rows(xp: Namespace, tape: TensorList) -> Array:
    if xp is not np:  # The entries past the end are zeros.
        tape = (tape.stacked() if tape.table else tape).flushed()
        return tape.buffers and tape.buffers[0]
    if tape.buffers and not tape.table:
        return tape.buffers[0][: tape.size]
    return np.concatenate([tape.entry(index) for index in range(tape.size)]) if tape.size else None


@kernel("TapeProduct", infer_shape=same_shape, uses_tensor_lists=True)
def tape_product(xp: Namespace, start: Array, lefts: TensorList, rights: TensorList) -> Array:
    a, g = _rows(xp, lefts), _rows(xp, rights)
    if a is None or g is None:
        return start
    return start + (_product(np, a, g) if xp is np else _product(xp, a[: len(g)], g[: len(a)]))


@kernel("TransposedRows")
def transposed_rows(xp: Namespace, weights: Array, *, start: int, stop: int | None) -> Array:
    # The barrier stops XLA from folding the transpose back into each product.
    return weights[start:stop].T if xp is np else lax.optimization_barrier(weights[start:stop].T)
