"""A loop along the first axis, in either tier."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tf1compat.kernels.backend import Array, Namespace, lax


def scan(
    xp: Namespace, step: Callable[..., Any], carry: Any, rows: Sequence[Array], reverse: bool = False
) -> tuple[Any, list[Array]]:
    """Repeat `carry, outputs = step(carry, *row)`, and return the last carry and each output stacked."""
    if xp is not np:
        carry, stacks = lax.scan(lambda held, row: step(held, *row), carry, tuple(rows), reverse=reverse)
        return carry, list(stacks)
    if not len(rows[0]):
        _, example = step(carry, *(np.zeros(x.shape[1:], x.dtype) for x in rows))
        return carry, [np.zeros((0, *x.shape), x.dtype) for x in example]
    direction, found = -1 if reverse else 1, []
    for row in zip(*(x[::direction] for x in rows)):
        carry, outputs = step(carry, *row)
        found.append(outputs)
    return carry, [np.stack(column) for column in zip(*found[::direction])]
