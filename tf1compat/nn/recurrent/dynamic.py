"""Recurrent nets as while loops."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.nn.recurrent.cell_base import (
    assert_like_rnncell,
    batch_shape,
    known_size,
    set_batch_shape,
)
from tf1compat.nn.recurrent.stepping import (
    first_state,
    masked_step,
    output_dtype,
    stepper,
    swap_batch_and_time,
    unless_finished,
)


def input_batch_size(flat_input: list[Tensor]) -> Any:
    """Return the batch size of sequences whose first axis is time: a number if it is known."""
    sizes = (x.shape.with_rank_at_least(2)[1].value for x in flat_input)
    known = next((size for size in sizes if size is not None), None)
    return ops.shape(flat_input[0])[1] if known is None else known


def _checked_lengths(lengths: Tensor, batch_size: Any) -> Tensor:
    actual, wanted = ops.shape(lengths), ops.stack([batch_size])
    message = ["sequence_length needs one entry per sequence, the shape ", wanted, ", but has the shape ", actual]
    with control_dependencies([ops.Assert(ops.reduce_all(ops.equal(actual, wanted)), message)]):
        return ops.identity(lengths, name="CheckSeqLen")


def _leading_sizes(sequences: list[Tensor]) -> list[Any]:
    """Return the numbers of steps and of sequences, as far as they are known."""
    shapes = [x.shape.with_rank_at_least(3) for x in sequences]
    leading = shapes[0].as_list()[:2]
    for shape in shapes:
        if not shape[2:].is_fully_defined():
            raise ValueError(f"An input's sizes after batch and time must be known, but its shape is {shape}.")
        if shape.as_list()[:2] != leading:
            raise ValueError(f"All inputs need the same batch size and number of steps: {shapes}")
    return leading


def _loop(cell: Any, inputs: Any, state: Any, lengths: Any, dtype: Any, **options: Any) -> tuple[Any, Any]:
    """Run a cell over inputs whose first axis is time."""
    sequences, sizes, step = nest.flatten(inputs), nest.flatten(cell.output_size), stepper(cell)
    steps = ops.shape(sequences[0])[0]
    batch_size, leading = input_batch_size(sequences), _leading_sizes(sequences)
    dtype = output_dtype(dtype, state)
    zero_output = nest.map_structure(lambda size: ops.zeros(batch_shape(batch_size, size), dtype), cell.output_size)
    longest = steps
    if lengths is not None:
        ops.reduce_min(lengths)  # Unused, but TF makes these nodes, and later seeds count them.
        longest = ops.reduce_max(lengths)
    start = ops.constant(0, name="time")
    written = tuple(
        ops.TensorArray(dtype, steps, element_shape=TensorShape(leading[1:]).concatenate(known_size(size)))
        for size in sizes
    )
    sources = [ops.TensorArray(x.dtype, steps, element_shape=x.shape[1:]) for x in sequences]
    sources = [array.unstack(x) for array, x in zip(sources, sequences)]

    def body(time: Tensor, written: Any, state: Any) -> Any:
        current = nest.pack_sequence_as(inputs, [array.read(time) for array in sources])
        if lengths is None:
            output, following = step(current, state)
        else:
            output, following = masked_step(lambda: step(current, state), time, lengths, zero_output, state)
        written = tuple(array.write(time, part) for array, part in zip(written, nest.flatten(output)))
        return time + 1, written, following

    bound = ops.minimum(steps, ops.maximum(1, longest))
    _, written, state = ops.while_loop(
        lambda time, *_: time < bound, body, (start, written, state), maximum_iterations=steps, **options
    )
    outputs = [array.stack() for array in written]
    for output, size in zip(outputs, sizes):
        set_batch_shape(output, leading, size)
    return nest.pack_sequence_as(cell.output_size, outputs), state


def dynamic_rnn(
    cell: Any,
    inputs: Any,
    sequence_length: Any = None,
    initial_state: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Any, Any]:
    """Run a cell along a batch of sequences, and return all its outputs and its last state."""
    assert_like_rnncell("cell", cell)
    with ops.variable_scope(scope or "rnn"):
        sequences = [ops.convert_to_tensor(x) for x in nest.flatten(inputs)]
        if not time_major:
            sequences = [swap_batch_and_time(x) for x in sequences]
        lengths = sequence_length
        if lengths is not None:
            lengths = ops.cast(lengths, dtypes.int32)
            if lengths.shape.ndims not in (None, 1):
                raise ValueError(f"sequence_length must be a vector, but has the shape {lengths.shape}.")
            lengths = ops.identity(lengths, name="sequence_length")
        batch_size = input_batch_size(sequences)
        state = first_state(cell, initial_state, batch_size, dtype)
        if lengths is not None:
            lengths = _checked_lengths(lengths, batch_size)
        options = {"parallel_iterations": parallel_iterations or 32, "swap_memory": swap_memory}
        outputs, state = _loop(cell, nest.pack_sequence_as(inputs, sequences), state, lengths, dtype, **options)
        return outputs if time_major else nest.map_structure(swap_batch_and_time, outputs), state


def bidirectional_dynamic_rnn(
    cell_fw: Any,
    cell_bw: Any,
    inputs: Any,
    sequence_length: Any = None,
    initial_state_fw: Any = None,
    initial_state_bw: Any = None,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
) -> tuple[Any, Any]:
    """Run one cell forwards and one backwards, and return the pair of outputs and the pair of last states."""
    assert_like_rnncell("cell_fw", cell_fw)
    assert_like_rnncell("cell_bw", cell_bw)
    time_axis = 0 if time_major else 1
    options = dtype, parallel_iterations, swap_memory, time_major

    def reverse(x: Tensor) -> Tensor:
        if sequence_length is None:
            return ops.reverse(x, [time_axis])
        return ops.reverse_sequence(x, sequence_length, time_axis, 1 - time_axis)

    with ops.variable_scope(scope or "bidirectional_rnn"):
        with ops.variable_scope("fw") as own:
            forward, state_fw = dynamic_rnn(cell_fw, inputs, sequence_length, initial_state_fw, *options, own)
        with ops.variable_scope("bw") as own:
            mirrored = nest.map_structure(reverse, inputs)
            backward, state_bw = dynamic_rnn(cell_bw, mirrored, sequence_length, initial_state_bw, *options, own)
    return (forward, nest.map_structure(reverse, backward)), (state_fw, state_bw)


def raw_rnn(
    cell: Any,
    loop_fn: Callable[..., Any],
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    scope: Any = None,
) -> tuple[Any, Any, Any]:
    """Run a cell while `loop_fn` chooses its inputs and what to emit. Return the emitted arrays and both states."""
    step = stepper(cell)
    if not callable(loop_fn):
        raise TypeError("loop_fn must be callable.")
    with ops.variable_scope(scope or "rnn"):
        start = ops.constant(0)
        finished, inputs, state, example, carried = loop_fn(start, None, None, None)
        carries = carried is not None
        carried = carried if carries else ops.constant(0)
        parts = nest.flatten(inputs)
        known = TensorShape([None])
        for part in parts:
            known = known.merge_with(part.shape[:1])
        batch_size = ops.shape(parts[0])[0] if known[0].value is None else known[0].value
        nest.assert_same_structure(state, cell.state_size)
        state = nest.map_structure(ops.convert_to_tensor, state)
        if example is None:
            example = cell.output_size
            kinds = [(size, nest.flatten(state)[0].dtype) for size in nest.flatten(example)]
        else:
            kinds = [(x.shape if x.shape.is_fully_defined() else ops.shape(x), x.dtype) for x in nest.flatten(example)]
        arrays = [
            ops.TensorArray(dtype, 0, True, element_shape=known.concatenate(known_size(size)), name=f"rnn_output_{i}")
            for i, (size, dtype) in enumerate(kinds)
        ]
        zeros = nest.pack_sequence_as(example, [ops.zeros(batch_shape(batch_size, size), t) for size, t in kinds])

        def body(time: Tensor, finished: Tensor, inputs: Any, arrays: Any, state: Any, carried: Any) -> Any:
            output, moved = step(inputs, state)
            nest.assert_same_structure(state, moved)
            nest.assert_same_structure(cell.output_size, output)
            later = time + 1
            ending, inputs, moved, emitted, updated = loop_fn(later, output, moved, carried)
            emitted, moved = (
                nest.map_structure(lambda held, new: unless_finished(finished, held, new), *pair)
                for pair in ((zeros, emitted), (state, moved))
            )
            arrays = nest.map_structure(lambda array, x: array.write(time, x), arrays, emitted)
            return (
                later,
                ops.logical_or(finished, ending),
                inputs,
                arrays,
                moved,
                carried if updated is None else updated,
            )

        *_, arrays, state, carried = ops.while_loop(
            lambda _, finished, *__: ops.logical_not(ops.reduce_all(finished)),
            body,
            [start, finished, inputs, nest.pack_sequence_as(example, arrays), state, carried],
            parallel_iterations=parallel_iterations or 32,
            swap_memory=swap_memory,
        )
        return arrays, state, carried if carries else None
