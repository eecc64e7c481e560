"""What the loops over a cell share: first states, layouts, and steps past the end of a sequence."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.nodes import Tensor
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.nn.recurrent.cell_base import RNNCell, assert_like_rnncell


def swap_batch_and_time(x: Tensor) -> Tensor:
    """Return `x` with its first two axes exchanged, if it has two."""
    if x.shape.ndims is not None and x.shape.ndims < 2:
        return x
    rank = ops.rank(x)
    swapped = ops.transpose(x, ops.concat(([1, 0], ops.range(2, rank)), 0))
    swapped.set_shape(x.shape[1:2].concatenate(x.shape[:1]).concatenate(x.shape[2:]))
    return swapped


def first_state(cell: Any, given: Any, batch_size: Any, dtype: Any) -> Any:
    """Return the state that was given, or else the cell's zero state."""
    if given is not None:
        return given
    if not dtype:
        raise ValueError("Without an initial_state, a dtype is needed.")
    if getattr(cell, "get_initial_state", None) is not None:
        return cell.get_initial_state(inputs=None, batch_size=batch_size, dtype=dtype)
    return cell.zero_state(batch_size, dtype)


def output_dtype(dtype: Any, state: Any) -> Any:
    """Return the type of a cell's outputs: the one given, or else that of its state."""
    if dtype is not None:
        return dtype
    found = {part.dtype.base_dtype for part in nest.flatten(state)}
    if len(found) != 1:
        raise ValueError(f"The state does not have a single type, so a dtype is needed: {state}")
    return found.pop()


def stepper(cell: Any, label: str = "cell") -> Callable[[Any, Any], Any]:
    """Check a cell, and return its step. A Keras cell keeps even a single state in a list."""
    assert_like_rnncell(label, cell)
    if isinstance(cell, RNNCell) or not isinstance(cell, Layer) or hasattr(cell, "zero_state"):
        return cell

    def step(inputs: Any, state: Any) -> Any:
        if nest.is_sequence(state):
            output, following = cell(inputs, state)
            return output, nest.pack_sequence_as(state, nest.flatten(following))
        output, (following,) = cell(inputs, [state])
        return output, following

    return step


def unless_finished(finished: Tensor, held: Any, new: Any) -> Any:
    """Return `new`, but with the rows of `held` for finished sequences. Scalars and TensorArrays have no rows."""
    if isinstance(held, ops.TensorArray) or held.shape.ndims == 0:
        return new
    return ops.where(finished, held, new)


def masked_step(
    step: Callable[[], Any], time: Any, lengths: Tensor, zero_output: Any, state: Any, bounds: Any = None
) -> tuple[Any, Any]:
    """Take one step, in which finished sequences output zeros and keep their state.

    With `bounds`, the least and greatest lengths, branches skip the masking or the whole step where they can.
    """
    resting = nest.flatten((zero_output, state))
    finished = time >= lengths

    def masked(moved: list[Any]) -> list[Any]:
        return [unless_finished(finished, held, new) for held, new in zip(resting, moved)]

    def move() -> list[Any]:
        output, following = step()
        nest.assert_same_structure(zero_output, output)
        nest.assert_same_structure(state, following)
        moved = nest.flatten((output, following))
        return ops.cond(time < bounds[0], lambda: moved, lambda: masked(moved), True) if bounds else masked(moved)

    results = ops.cond(time >= bounds[1], lambda: resting, move, True) if bounds else move()
    for result, held in zip(results, resting):
        if not isinstance(result, ops.TensorArray):
            result.set_shape(held.shape)
    return nest.pack_sequence_as((zero_output, state), results)
