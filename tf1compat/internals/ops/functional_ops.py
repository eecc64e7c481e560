"""Control flow over functions of flat lists of tensors, such as those that `Defun` makes."""

from collections.abc import Callable, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape

type Function = Callable[..., Any]


def If(cond: Any, inputs: Sequence[Any], then_branch: Function, else_branch: Function, name: str | None = None) -> Any:
    """Return the list of results of `then_branch(*inputs)` if the scalar `cond` is nonzero, else of `else_branch`."""
    predicate = ops.cast(cond, dtypes.bool)
    return nest.flatten(ops.cond(predicate, lambda: then_branch(*inputs), lambda: else_branch(*inputs), name=name))


def While(
    input_: Sequence[Any], cond: Function, body: Function, name: str | None = None, hostmem: Any = None
) -> list[Tensor]:
    """Replace the tensors by `body(*tensors)`, whose shapes may change, while `cond(*tensors)` is nonzero."""
    return ops.while_loop(
        lambda *tensors: ops.cast(cond(*tensors), dtypes.bool),
        lambda *tensors: nest.flatten(body(*tensors)),
        [ops.convert_to_tensor(value) for value in input_],
        shape_invariants=[TensorShape(None)] * len(input_),
        name=name,
        return_same_structure=True,
    )


def For(
    start: Any,
    limit: Any,
    delta: Any,
    inputs: Sequence[Any],
    body: Function,
    name: str | None = None,
    hostmem: Any = None,
    rewrite_with_while: bool | None = None,
) -> list[Tensor]:
    """Replace the tensors by `body(i, *tensors)` for each `i` in `range(start, limit, delta)`."""
    indices = ops.range(start, limit, delta)

    def run_iteration(count: Tensor, *tensors: Tensor) -> list[Tensor]:
        results = body(indices[count], *tensors)
        return [count + 1, *(nest.flatten(results) if tensors else ())]

    return While([0, *inputs], lambda count, *_: count < ops.size(indices), run_iteration, name)[1:]
