"""The loop over time that Keras's recurrent layers run."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import executing_eagerly


def _swap_time(x: Any) -> Any:
    return ops.transpose(x, [1, 0, *range(2, len(x.shape))])


def rnn(
    step_function: Callable[..., Any],
    inputs: Any,
    initial_states: Any,
    go_backwards: bool = False,
    mask: Any = None,
    constants: Any = None,
    unroll: bool = False,
    input_length: Any = None,
    time_major: bool = False,
    zero_output_for_mask: bool = False,
) -> tuple[Any, Any, list[Any]]:
    """Return the last output, all outputs and the last states. A masked step repeats the one before."""

    def by_step(x: Any) -> Any:
        x = x if time_major else _swap_time(x)
        return ops.reverse(x, [0]) if go_backwards else x

    steps, extra = by_step(ops.convert_to_tensor(inputs)), tuple(constants or ())
    live = None if mask is None else by_step(ops.cast(mask, dtypes.bool))
    states = [ops.convert_to_tensor(state) for state in nest.flatten(initial_states)]

    def advance(x: Any, alive: Any, previous: Any, old: list[Any]) -> tuple[Any, list[Any]]:
        output, new = step_function(x, tuple(nest.pack_sequence_as(initial_states, old)) + extra)
        new = nest.flatten(new)
        if alive is not None:
            rows = ops.reshape(alive, [-1])
            blank = previous is None or zero_output_for_mask
            output = ops.where(rows, output, ops.zeros_like(output) if blank else previous)
            new = [ops.where(rows, after, before) for after, before in zip(new, old)]
        for after, before in zip(new, old):
            after.set_shape(before.shape)
        return output, new

    if unroll or executing_eagerly():
        last, each = None, []
        for index, x in enumerate(ops.unstack(steps)):
            last, states = advance(x, None if live is None else live[index], last, states)
            each.append(last)
        outputs = ops.stack(each)
    else:
        last, outputs, states = _loop(advance, steps, live, states)
    return last, outputs if time_major else _swap_time(outputs), list(nest.pack_sequence_as(initial_states, states))


def _loop(advance: Callable[..., Any], steps: Any, live: Any, states: list[Any]) -> tuple[Any, Any, list[Any]]:
    count = ops.shape(steps)[0]
    # A trial step tells the output's dtype and shape, and lets a cell make its variables outside the loop.
    blank = ops.zeros_like(advance(steps[0], None, None, states)[0])
    xs, flags = (None if x is None else ops.TensorArray(x.dtype, count).unstack(x) for x in (steps, live))

    def body(time: Any, outputs: Any, previous: Any, *old: Any) -> tuple[Any, ...]:
        x = xs.read(time)  # type: ignore[union-attr]
        x.set_shape(steps.shape[1:])
        output, new = advance(x, None if flags is None else flags.read(time), previous, list(old))
        output.set_shape(blank.shape)
        return time + 1, outputs.write(time, output), output, *new

    start = (ops.constant(0), ops.TensorArray(blank.dtype, count, element_shape=blank.shape), blank, *states)
    _, written, last, *states = ops.while_loop(lambda time, *_: time < count, body, start)
    outputs = written.stack()
    outputs.set_shape(steps.shape[:1].concatenate(blank.shape))
    return last, outputs, states
