"""Unrolled encoders joined to decoders."""

import copy
import functools
from collections.abc import Callable
from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib.legacy_seq2seq import decoders
from tf1compat.contrib.rnn.projecting import EmbeddingWrapper, OutputProjectionWrapper
from tf1compat.graph import dtypes


def _by_feeding(feed_previous: Any, decode: Callable[..., Any], update_in_branches: bool = False) -> Any:
    """Build a decoder that is fed its own choices or one that is not; or both, if only a run can tell which."""
    if isinstance(feed_previous, bool):
        return decode(feed_previous=feed_previous, update_embedding_for_previous=True)

    def branch(feed: bool) -> Any:
        with ops.variable_scope(ops.get_variable_scope(), reuse=None if feed else True):
            return decode(feed_previous=feed, update_embedding_for_previous=update_in_branches)

    return ops.cond(feed_previous, lambda: branch(True), lambda: branch(False))


def _encode(cell: Any, inputs: Any, num_symbols: int, embedding_size: int) -> Any:
    return nn.static_rnn(
        EmbeddingWrapper(cell, num_symbols, embedding_size), inputs, dtype=ops.get_variable_scope().dtype
    )


def basic_rnn_seq2seq(
    encoder_inputs: Any, decoder_inputs: Any, cell: Any, dtype: Any = dtypes.float32, scope: Any = None
) -> Any:
    """Decode from the state in which a copy of the cell ends on the encoder's inputs."""
    with ops.variable_scope(scope or "basic_rnn_seq2seq"):
        _, state = nn.static_rnn(copy.deepcopy(cell), encoder_inputs, dtype=dtype)
        return decoders.rnn_decoder(decoder_inputs, state, cell)


def tied_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    loop_function: Any = None,
    dtype: Any = dtypes.float32,
    scope: Any = None,
) -> Any:
    """Encode and decode with the same variables."""
    scope = scope or "tied_rnn_seq2seq"
    with ops.variable_scope("combined_tied_rnn_seq2seq") as both:
        _, state = nn.static_rnn(cell, encoder_inputs, dtype=dtype, scope=scope)
        both.reuse_variables()
        return decoders.rnn_decoder(decoder_inputs, state, cell, loop_function, scope)


def embedding_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> Any:
    """Encode and decode symbols. Without an `output_projection`, the outputs are logits."""
    with ops.variable_scope(scope or "embedding_rnn_seq2seq", dtype=dtype):
        _, state = _encode(copy.deepcopy(cell), encoder_inputs, num_encoder_symbols, embedding_size)
        if output_projection is None:
            cell = OutputProjectionWrapper(cell, num_decoder_symbols)
        arguments = decoder_inputs, state, cell, num_decoder_symbols, embedding_size, output_projection
        return _by_feeding(feed_previous, functools.partial(decoders.embedding_rnn_decoder, *arguments))


def embedding_tied_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    num_decoder_symbols: int | None = None,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> Any:
    """Encode and decode symbols with the same embedding and variables."""
    with ops.variable_scope(scope or "embedding_tied_rnn_seq2seq", dtype=dtype) as own:
        decoders.check_projection(output_projection, num_symbols, own.dtype)
        table = ops.get_variable("embedding", [num_symbols, embedding_size])
        sources, targets = ([nn.embedding_lookup(table, x) for x in side] for side in (encoder_inputs, decoder_inputs))
        if output_projection is None:
            cell = OutputProjectionWrapper(cell, num_decoder_symbols or num_symbols)

        def decode(feed_previous: bool, update_embedding_for_previous: bool) -> Any:
            feed = decoders.embed_best_symbol(table, output_projection, update_embedding_for_previous)
            return tied_rnn_seq2seq(sources, targets, cell, feed if feed_previous else None, own.dtype)

        return _by_feeding(feed_previous, decode)


def embedding_attention_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> Any:
    """Encode and decode symbols, with attention to the encoder's outputs."""
    with ops.variable_scope(scope or "embedding_attention_seq2seq", dtype=dtype):
        outputs, state = _encode(copy.deepcopy(cell), encoder_inputs, num_encoder_symbols, embedding_size)
        memory = ops.concat([ops.reshape(output, [-1, 1, cell.output_size]) for output in outputs], 1)
        if output_projection is None:
            cell = OutputProjectionWrapper(cell, num_decoder_symbols)
        decode = functools.partial(
            decoders.embedding_attention_decoder,
            *(decoder_inputs, state, memory, cell, num_decoder_symbols, embedding_size, num_heads),
            output_projection=output_projection,
            initial_state_attention=initial_state_attention,
        )
        return _by_feeding(feed_previous, decode)


def one2many_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs_dict: Any,
    enc_cell: Any,
    dec_cells_dict: Any,
    num_encoder_symbols: int,
    num_decoder_symbols_dict: Any,
    embedding_size: int,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """Run several named decoders from one encoder. Return their outputs and their last states, by name."""
    if set(dec_cells_dict) != set(decoder_inputs_dict):
        raise ValueError("dec_cells_dict and decoder_inputs_dict must have the same keys.")
    outputs, states = {}, {}
    with ops.variable_scope(scope or "one2many_rnn_seq2seq", dtype=dtype):
        _, state = _encode(enc_cell, encoder_inputs, num_encoder_symbols, embedding_size)
        for name, inputs in decoder_inputs_dict.items():
            count = num_decoder_symbols_dict[name]
            with ops.variable_scope(f"one2many_decoder_{name}"):
                cell = OutputProjectionWrapper(dec_cells_dict[name], count)
                decode = functools.partial(decoders.embedding_rnn_decoder, inputs, state, cell, count, embedding_size)
                outputs[name], states[name] = _by_feeding(feed_previous, decode, update_in_branches=True)
    return outputs, states
