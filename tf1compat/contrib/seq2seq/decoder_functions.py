"""TF 1.0's decoders, which later versions dropped.

A decoder function maps `(time, cell_state, cell_input, cell_output, context_state)` to `(done, next_state, next_input,
emitted, context_state)`. Its first call has no state and no output.
"""

from collections.abc import Callable
from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib import layers
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.nn.recurrent.stepping import swap_batch_and_time

DecoderFunction = Callable[[Any, Any, Any, Any, Any], Any]


def dynamic_rnn_decoder(
    cell: Any,
    decoder_fn: DecoderFunction,
    inputs: Any = None,
    sequence_length: Any = None,
    parallel_iterations: int | None = None,
    swap_memory: bool = False,
    time_major: bool = False,
    scope: Any = None,
    name: str | None = None,
) -> tuple[Tensor, Any, Any]:
    """Run a cell under a decoder function. Return what it emitted, the last state and the last context."""
    with name_scope(name, "dynamic_rnn_decoder"):
        if inputs is not None:
            steps = ops.convert_to_tensor(inputs)
            steps = steps if time_major else swap_batch_and_time(steps)
            steps = ops.concat([steps, ops.zeros_like(steps[:1])], 0)  # The last step asks for an input too.

        def loop_fn(time: Tensor, output: Any, state: Any, context: Any) -> Any:
            given = None if inputs is None else ops.gather(steps, time)
            done, state, following, emitted, context = decoder_fn(time, state, given, output, context)
            return time >= sequence_length if done is None else done, following, state, emitted, context

        array, state, context = nn.raw_rnn(cell, loop_fn, parallel_iterations, swap_memory, scope)
        return array.stack() if time_major else swap_batch_and_time(array.stack()), state, context


def simple_decoder_fn_train(encoder_state: Any, name: str | None = None) -> DecoderFunction:
    """Return the function that feeds the given inputs."""
    return lambda _, state, given, output, context: (
        None,
        encoder_state if state is None else state,
        given,
        output,
        context,
    )


def simple_decoder_fn_inference(
    output_fn: Any,
    encoder_state: Any,
    embeddings: Any,
    start_of_sequence_id: Any,
    end_of_sequence_id: Any,
    maximum_length: Any,
    num_decoder_symbols: Any,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> DecoderFunction:
    """Return the function that feeds the embedding of the best symbol, and emits logits."""
    first = nest.flatten(encoder_state)[0]
    batch = first.shape[0].value or ops.shape(first)[0]

    def decoder_fn(time: Tensor, state: Any, given: Any, output: Any, context: Any) -> Any:
        if given is not None:
            raise ValueError("A decoder for inference makes its own inputs, so it takes none.")
        if output is None:
            ids, done = ops.ones([batch], dtype) * start_of_sequence_id, ops.zeros([batch], dtypes.bool)
            state, logits = encoder_state, ops.zeros([num_decoder_symbols])
        else:
            logits = output if output_fn is None else output_fn(output)
            ids = ops.cast(ops.argmax(logits, 1), dtype)
            done = ops.equal(ids, end_of_sequence_id)
        return done | (time > maximum_length), state, ops.gather(embeddings, ids), logits, context

    return decoder_fn


def prepare_attention(attention_states: Any, attention_option: str, num_units: int, reuse: bool = False) -> Any:
    """Return the keys, the values, and the functions that make a context and an attention vector from a query."""
    if attention_option not in ("bahdanau", "luong"):
        raise ValueError(f"attention_option must be 'bahdanau' or 'luong', not {attention_option!r}.")
    additive = attention_option == "bahdanau"
    with ops.variable_scope("attention_keys", reuse=reuse) as scope:
        projected = layers.linear(attention_states, num_units, biases_initializer=None, scope=scope)
    if additive:
        with ops.variable_scope("attention_score", reuse=reuse):
            kernel, direction = ops.get_variable("attnW", [num_units] * 2), ops.get_variable("attnV", [num_units])

    def score_fn(query: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        terms = direction * ops.tanh(keys + ops.matmul(query, kernel)[:, None]) if additive else keys * query[:, None]
        return ops.reduce_sum(nn.softmax(ops.reduce_sum(terms, 2))[:, :, None] * values, 1)

    with ops.variable_scope("attention_construct", reuse=reuse or ops.AUTO_REUSE) as joining:

        def construct_fn(query: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            joined = ops.concat([query, score_fn(query, keys, values)], 1)
            return layers.linear(joined, num_units, biases_initializer=None, scope=joining)

    return projected, attention_states, score_fn, construct_fn


def _attending(inner: DecoderFunction, construct_fn: Any, keys: Any, values: Any) -> DecoderFunction:
    """Return a function that shows `inner` the attention in place of the output, and joins it to each input."""

    def decoder_fn(time: Tensor, state: Any, given: Any, output: Any, context: Any) -> Any:
        attention = None if output is None else construct_fn(output, keys, values)
        done, state, following, emitted, context = inner(time, state, given, attention, context)
        attention = ops.zeros_like(nest.flatten(state)[-1]) if attention is None else attention
        return done, state, ops.concat([following, attention], 1), emitted, context

    return decoder_fn


def attention_decoder_fn_train(
    encoder_state: Any,
    attention_keys: Any,
    attention_values: Any,
    attention_score_fn: Any,
    attention_construct_fn: Any,
    name: str | None = None,
) -> DecoderFunction:
    """Return the function that feeds the given inputs, with attention."""
    return _attending(simple_decoder_fn_train(encoder_state), attention_construct_fn, attention_keys, attention_values)


def attention_decoder_fn_inference(
    output_fn: Any,
    encoder_state: Any,
    attention_keys: Any,
    attention_values: Any,
    attention_score_fn: Any,
    attention_construct_fn: Any,
    embeddings: Any,
    start_of_sequence_id: Any,
    end_of_sequence_id: Any,
    maximum_length: Any,
    num_decoder_symbols: Any,
    dtype: Any = dtypes.int32,
    name: str | None = None,
) -> DecoderFunction:
    """Return the function that feeds the embedding of the best symbol, with attention."""
    symbols = embeddings, start_of_sequence_id, end_of_sequence_id, maximum_length, num_decoder_symbols, dtype
    greedy = simple_decoder_fn_inference(output_fn, encoder_state, *symbols)
    return _attending(greedy, attention_construct_fn, attention_keys, attention_values)
