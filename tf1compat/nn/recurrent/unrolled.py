"""Recurrent nets with one copy of the cell per step."""

import functools
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.nn.recurrent.cell_base import assert_like_rnncell, batch_shape, set_batch_shape
from tf1compat.nn.recurrent.stepping import first_state, masked_step, output_dtype, stepper


def check_steps(inputs: Any) -> None:
    """Raise unless `inputs` is a list with at least one step."""
    if not nest.is_sequence(inputs):
        raise TypeError(f"inputs must be a list with one entry per step, not {inputs!r}.")
    if not inputs:
        raise ValueError("inputs must not be empty.")


def _known_batch_size(parts: list[Tensor]) -> int | None:
    if parts[0].shape.ndims == 1:
        return parts[0].shape[0].value
    known = TensorShape([None])
    for part in parts:
        shape = part.shape.with_rank_at_least(2)
        known = known.merge_with(shape[:1])
        if not shape[1:].is_fully_defined():
            raise ValueError(f"An input's sizes after the batch must be known, but its shape is {shape}.")
    return known[0].value


def static_rnn(
    cell: Any,
    inputs: Any,
    initial_state: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    """Run a cell along a list of inputs, and return the list of its outputs and its last state."""
    step = stepper(cell)
    check_steps(inputs)
    with ops.variable_scope(scope or "rnn") as own:
        parts = nest.flatten(inputs)
        known = _known_batch_size(parts)
        batch_size = known or ops.shape(parts[0])[0]
        state = first_state(cell, initial_state, batch_size, dtype)

        def zeros(size: Any) -> Tensor:
            tensor = ops.zeros(batch_shape(batch_size, size), output_dtype(dtype, state))
            set_batch_shape(tensor, known, size)
            return tensor

        if sequence_length is not None:
            lengths = ops.convert_to_tensor(sequence_length, name="sequence_length")
            if lengths.shape.ndims not in (None, 1):
                raise ValueError(f"sequence_length must be a vector, but has the shape {lengths.shape}.")
            zero_output = nest.map_structure(zeros, cell.output_size)
            lengths = ops.cast(lengths, dtypes.int32)
            bounds = ops.reduce_min(lengths), ops.reduce_max(lengths)
        outputs = []
        for time, current in enumerate(inputs):
            if time:
                own.reuse_variables()
            move = functools.partial(step, current, state)
            if sequence_length is None:
                output, state = move()
            else:
                output, state = masked_step(move, time, lengths, zero_output, state, bounds)
            outputs.append(output)
        return outputs, state


def static_state_saving_rnn(
    cell: Any, inputs: Any, state_saver: Any, state_name: Any, sequence_length: Any = None, scope: Any = None
) -> tuple[list[Any], Any]:
    """Run `static_rnn` from the state that `state_saver` holds, and save the last state back to it."""
    names = nest.flatten(state_name)
    if nest.is_sequence(state_name) != nest.is_sequence(cell.state_size):
        raise ValueError(f"state_name, {state_name}, must be nested like the cell's state, {cell.state_size}.")
    first = nest.pack_sequence_as(cell.state_size, [state_saver.state(name) for name in names])
    outputs, state = static_rnn(cell, inputs, first, sequence_length=sequence_length, scope=scope)
    with control_dependencies([state_saver.save_state(name, x) for name, x in zip(names, nest.flatten(state))]):
        outputs[-1], state = nest.map_structure(ops.identity, (outputs[-1], state))
    return outputs, state


def _reversed_steps(steps: Any, lengths: Any) -> list[Any]:
    if lengths is None:
        return list(reversed(steps))
    columns = []
    for column in zip(*map(nest.flatten, steps)):
        joined = ops.stack(column)
        lengths = ops.convert_to_tensor(lengths)
        columns.append(ops.unstack(ops.reverse_sequence(joined, lengths, 0, 1)))
    return [nest.pack_sequence_as(like, parts) for like, parts in zip(steps, zip(*columns))]


def static_bidirectional_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[Any, Any, Any]:
    """Run one cell forwards and one backwards along a list. Return their joined outputs and both last states."""
    assert_like_rnncell("cell_fw", cell_fw)
    assert_like_rnncell("cell_bw", cell_bw)
    check_steps(inputs)
    with ops.variable_scope(scope or "bidirectional_rnn"):
        with ops.variable_scope("fw") as own:
            forward, state_fw = static_rnn(cell_fw, inputs, initial_state_fw, dtype, sequence_length, own)
        with ops.variable_scope("bw") as own:
            mirrored = _reversed_steps(inputs, sequence_length)
            backward, state_bw = static_rnn(cell_bw, mirrored, initial_state_bw, dtype, sequence_length, own)
    backward = _reversed_steps(backward, sequence_length)
    return nest.map_structure(lambda a, b: ops.concat([a, b], 1), forward, backward), state_fw, state_bw
