"""The calling convention of TF 2's loops, on the same nodes as `tf.while_loop`."""

from collections.abc import Callable, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import nest


def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Sequence[Any],
    shape_invariants: object = None,
    parallel_iterations: int = 10,
    maximum_iterations: object = None,
    name: str | None = None,
    return_same_structure: bool = True,
    back_prop: bool = True,
) -> Any:
    """Build a loop whose `body` returns the same tensors as `loop_vars`, in any nesting."""

    def unflatten(tensors: Sequence[Any]) -> Any:
        return nest.pack_sequence_as(loop_vars, tensors)

    results = ops.while_loop(
        lambda *tensors: cond(*unflatten(tensors)),
        lambda *tensors: nest.flatten(body(*unflatten(tensors))),
        nest.flatten(loop_vars),
        shape_invariants and nest.flatten(shape_invariants),
        parallel_iterations,
        back_prop,
        name=name,
        maximum_iterations=maximum_iterations,
        return_same_structure=True,
    )
    return unflatten(results) if return_same_structure or len(results) > 1 else results[0]
