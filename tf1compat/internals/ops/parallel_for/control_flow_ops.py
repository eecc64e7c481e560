"""Loops whose iterations are independent, and whose results are stacked."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.nodes import Operation, Tensor


def pfor(loop_fn: Callable[[Tensor], Any], iters: object, parallel_iterations: int | None = None) -> Any:
    """Stack `loop_fn(i)` for each `i` below `iters`. A result that is None stays None."""
    if parallel_iterations is not None and parallel_iterations < 2:
        raise ValueError(f"parallel_iterations must be None or at least 2, got {parallel_iterations}.")
    structure: Any = None

    def compute_tensors(index: Tensor) -> list[Any]:
        nonlocal structure
        structure = loop_fn(index)
        return [
            ops.tuple([index], control_inputs=[leaf])[0] if isinstance(leaf, Operation) else leaf
            for leaf in nest.flatten(structure)
            if leaf is not None
        ]

    stacked = iter(ops.vectorized_map(compute_tensors, ops.range(iters)))
    leaves = [
        None if leaf is None else next(stacked).op if isinstance(leaf, Operation) else next(stacked)
        for leaf in nest.flatten(structure)
    ]
    return nest.pack_sequence_as(structure, leaves)


def for_loop(
    loop_fn: Callable[[Tensor], Any], loop_fn_dtypes: object, iters: object, parallel_iterations: int | None = None
) -> Any:
    """Like `pfor`, with the results arranged like `loop_fn_dtypes`."""
    return nest.pack_sequence_as(loop_fn_dtypes, nest.flatten(pfor(loop_fn, iters)))
