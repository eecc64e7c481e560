"""Unrolled decoders, which take and return lists with one tensor per step."""

from collections.abc import Callable
from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib.rnn.projecting import attend
from tf1compat.graph import nest
from tf1compat.graph.nodes import Tensor
from tf1compat.nn.recurrent.cell_base import input_depth
from tf1compat.nn.recurrent.linear import linear


def embed_best_symbol(embedding: Any, output_projection: Any = None, update_embedding: bool = True) -> Any:
    """Return the loop function that feeds a decoder the embedding of its last best symbol."""

    def loop_function(output: Tensor, _: int) -> Tensor:
        logits = output if output_projection is None else nn.xw_plus_b(output, *output_projection)
        embedded = nn.embedding_lookup(embedding, ops.argmax(logits, 1))
        return embedded if update_embedding else ops.stop_gradient(embedded)

    return loop_function


def check_projection(output_projection: Any, num_symbols: int, dtype: Any) -> None:
    """Raise unless the weights and biases, if given, yield one logit per symbol."""
    for value, shape in zip(output_projection or (), ([None, num_symbols], [num_symbols])):
        ops.convert_to_tensor(value, dtype).shape.assert_is_compatible_with(shape)


def _unroll(step: Callable[[Any, Any], Any], inputs: Any, state: Any, loop_function: Any) -> tuple[list[Any], Any]:
    outputs: list[Any] = []
    for time, current in enumerate(inputs):
        if time:
            ops.get_variable_scope().reuse_variables()
        if time and loop_function is not None:
            with ops.variable_scope("loop_function", reuse=True):
                current = loop_function(outputs[-1], time)
        output, state = step(current, state)
        outputs.append(output)
    return outputs, state


def rnn_decoder(
    decoder_inputs: Any, initial_state: Any, cell: Any, loop_function: Any = None, scope: Any = None
) -> tuple[list[Any], Any]:
    """Run a cell along a list. `loop_function(output, time)`, if given, makes every input but the first."""
    with ops.variable_scope(scope or "rnn_decoder"):
        return _unroll(cell, decoder_inputs, initial_state, loop_function)


def embedding_rnn_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    scope: Any = None,
) -> tuple[list[Any], Any]:
    """Run `rnn_decoder` on the embeddings of symbols: those given, or with `feed_previous` its own choices."""
    with ops.variable_scope(scope or "embedding_rnn_decoder") as own:
        check_projection(output_projection, num_symbols, own.dtype)
        table = ops.get_variable("embedding", [num_symbols, embedding_size])
        feed = embed_best_symbol(table, output_projection, update_embedding_for_previous) if feed_previous else None
        return rnn_decoder((nn.embedding_lookup(table, ids) for ids in decoder_inputs), initial_state, cell, feed)


def attention_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    attention_states: Any,
    cell: Any,
    output_size: Any = None,
    num_heads: int = 1,
    loop_function: Any = None,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> tuple[list[Any], Any]:
    """Run a decoder that attends, by its state, to `attention_states` of shape [batch, length, size]."""
    if not decoder_inputs or num_heads < 1:
        raise ValueError("An attention decoder needs at least one input and one head.")
    size = input_depth(attention_states.shape.with_rank(3))
    with ops.variable_scope(scope or "attention_decoder", dtype=dtype) as own:
        batch = ops.shape(decoder_inputs[0])[0]
        length = attention_states.shape[1].value or ops.shape(attention_states)[1]
        values, heads = ops.reshape(attention_states, [-1, length, 1, size]), []
        for head in range(num_heads):
            keys = nn.conv2d(values, ops.get_variable(f"AttnW_{head}", [1, 1, size, size]), [1, 1, 1, 1], "SAME")
            heads.append((keys, ops.get_variable(f"AttnV_{head}", [size])))

        def recall(state: Any, reuse: Any = None) -> list[Tensor]:
            query, found = ops.concat(nest.flatten(state), 1) if nest.is_sequence(state) else state, []
            for head, (keys, weights) in enumerate(heads):
                with ops.variable_scope(f"Attention_{head}", reuse=reuse):
                    found.append(attend(linear(query, size, True), keys, values, weights, length))
            return found

        def step(current: Tensor, state: Any) -> Any:
            output, state = cell(linear([current, *recalled], input_depth(current.shape), True), state)
            recalled[:] = recall(state, initial_state_attention or None)
            with ops.variable_scope("AttnOutputProjection"):
                return linear([output, *recalled], output_size or cell.output_size, True), state

        shape = ops.stack([batch, size])
        recalled = [ops.zeros(shape, own.dtype) for _ in heads]
        if initial_state_attention:
            recalled = recall(initial_state)
        return _unroll(step, decoder_inputs, initial_state, loop_function)


def embedding_attention_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    attention_states: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_size: Any = None,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> tuple[list[Any], Any]:
    """Run `attention_decoder` on the embeddings of symbols: those given, or with `feed_previous` its own choices."""
    check_projection(output_projection, num_symbols, dtype)
    with ops.variable_scope(scope or "embedding_attention_decoder", dtype=dtype):
        table = ops.get_variable("embedding", [num_symbols, embedding_size])
        return attention_decoder(
            [nn.embedding_lookup(table, ids) for ids in decoder_inputs],
            initial_state,
            attention_states,
            cell,
            output_size,
            num_heads,
            embed_best_symbol(table, output_projection, update_embedding_for_previous) if feed_previous else None,
            initial_state_attention=initial_state_attention,
        )
