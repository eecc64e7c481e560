"""Bidirectional layers, each fed by both directions of the one before."""

from collections.abc import Callable
from typing import Any

from tf1compat import nn, ops


def _stack(layer: Callable[..., Any], inputs: Any, scope: Any, cells: tuple[Any, Any], firsts: tuple[Any, Any]) -> Any:
    if not all(isinstance(side, list) and side for side in cells) or len(cells[0]) != len(cells[1]):
        raise ValueError("cells_fw and cells_bw must be lists of one length, with at least one cell.")
    if any(side is not None and (not isinstance(side, list) or len(side) != len(cells[0])) for side in firsts):
        raise ValueError("The initial states must be lists with one state per layer.")
    states = []
    with ops.variable_scope(scope or "stack_bidirectional_rnn"):
        for index, pair in enumerate(zip(*cells)):
            with ops.variable_scope(f"cell_{index}") as own:
                inputs, *last = layer(pair, inputs, tuple(side and side[index] for side in firsts), own)
            states.append(last)
    return inputs, *zip(*states)


def stack_bidirectional_rnn(
    cells_fw: Any,
    cells_bw: Any,
    inputs: Any,
    initial_states_fw: Any = None,
    initial_states_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> Any:
    """Run unrolled layers. Return the top outputs, and the last forward and backward states of each layer."""

    def layer(cells: tuple[Any, Any], x: Any, firsts: tuple[Any, Any], own: Any) -> Any:
        return nn.static_bidirectional_rnn(*cells, x, *firsts, dtype, sequence_length, own)

    return _stack(layer, inputs, scope, (cells_fw, cells_bw), (initial_states_fw, initial_states_bw))


def stack_bidirectional_dynamic_rnn(
    cells_fw: Any,
    cells_bw: Any,
    inputs: Any,
    initial_states_fw: Any = None,
    initial_states_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    parallel_iterations: int | None = None,
    time_major: bool = False,
    scope: Any = None,
    swap_memory: bool = False,
) -> Any:
    """Run layers as loops. Return the top outputs, and the last forward and backward states of each layer."""
    options: Any = dtype, parallel_iterations, swap_memory, time_major

    def layer(cells: tuple[Any, Any], x: Any, firsts: tuple[Any, Any], _: Any) -> Any:
        outputs, last = nn.bidirectional_dynamic_rnn(*cells, x, sequence_length, *firsts, *options)
        return ops.concat(outputs, 2), *last

    return _stack(layer, inputs, scope, (cells_fw, cells_bw), (initial_states_fw, initial_states_bw))
