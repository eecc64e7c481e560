"""Decoding step by step in a while loop."""

import abc
import collections
import contextlib
from typing import Any

from tf1compat import ops
from tf1compat.contrib.seq2seq.helpers import Helper, TrainingHelper
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.nn.recurrent.cell_base import assert_like_rnncell, known_size, zero_state_tensors
from tf1compat.nn.recurrent.stepping import swap_batch_and_time, unless_finished

BasicDecoderOutput = collections.namedtuple("BasicDecoderOutput", "rnn_output sample_id")


class Decoder(abc.ABC):
    """What `dynamic_decode` runs."""

    @property
    def batch_size(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define batch_size.")

    @property
    def output_size(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define output_size.")

    @property
    def output_dtype(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define output_dtype.")

    @property
    def tracks_own_finished(self) -> bool:
        """Whether a finished entry can become unfinished, as when beams change places."""
        return False

    @abc.abstractmethod
    def initialize(self, name: str | None = None) -> Any:
        """Return which sequences are finished already, the first inputs and the first state."""

    @abc.abstractmethod
    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> Any:
        """Return the outputs, the next state, the next inputs, and which sequences have finished."""

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> Any:
        """Return the outputs and state to hand to the caller."""
        raise NotImplementedError


def check_cell_and_layer(cell: Any, output_layer: Any) -> None:
    """Raise TypeError unless these are a cell and a layer, or no layer."""
    assert_like_rnncell("cell", cell)
    if not (output_layer is None or isinstance(output_layer, Layer)):
        raise TypeError(f"output_layer must be a Layer, not {output_layer!r}.")


def layer_output_size(layer: Any, sizes: Any) -> Any:
    """Return the sizes, without the batch, to which a layer maps inputs of these sizes."""
    shapes = layer.compute_output_shape(nest.map_structure(TensorShape([None]).concatenate, sizes))
    return nest.map_structure(lambda shape: shape[1:], shapes)


class BasicDecoder(Decoder):
    """Runs a cell on the inputs that a helper chooses."""

    def __init__(self, cell: Any, helper: Any, initial_state: Any, output_layer: Any = None) -> None:
        check_cell_and_layer(cell, output_layer)
        if not isinstance(helper, Helper):
            raise TypeError(f"helper must be a Helper, not {helper!r}.")
        self._cell, self._helper, self._initial_state, self._output_layer = cell, helper, initial_state, output_layer

    @property
    def batch_size(self) -> Any:
        return self._helper.batch_size

    def _rnn_output_size(self) -> Any:
        size = self._cell.output_size
        return size if self._output_layer is None else layer_output_size(self._output_layer, size)

    @property
    def output_size(self) -> Any:
        return BasicDecoderOutput(self._rnn_output_size(), self._helper.sample_ids_shape)

    @property
    def output_dtype(self) -> Any:
        dtype = nest.flatten(self._initial_state)[0].dtype
        return BasicDecoderOutput(
            nest.map_structure(lambda _: dtype, self._rnn_output_size()), self._helper.sample_ids_dtype
        )

    def initialize(self, name: str | None = None) -> Any:
        return *self._helper.initialize(), self._initial_state

    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> Any:
        with name_scope(name, "BasicDecoderStep"):
            outputs, state = self._cell(inputs, state)
            if self._output_layer is not None:
                outputs = self._output_layer(outputs)
            ids = self._helper.sample(time=time, outputs=outputs, state=state)
            finished, inputs, state = self._helper.next_inputs(time=time, outputs=outputs, state=state, sample_ids=ids)
        return BasicDecoderOutput(outputs, ids), state, inputs, finished


def _output_array(batch_size: Any, size: Any, dtype: Any) -> Any:
    shape = None
    if isinstance(size, TensorShape) and size.ndims != 0:
        shape = known_size(ops.convert_to_tensor(batch_size, name="batch_size"))
        shape = (TensorShape([None]) if shape.ndims is None else shape).concatenate(size)
    return ops.TensorArray(dtype, 0, dynamic_size=True, element_shape=shape)


def _within_given_steps(decoder: Any, time: Tensor, going: Tensor) -> Tensor:
    """Add to a loop's condition that it ends with the given inputs, as it must. Only a bounded loop is compiled."""
    helper = decoder._helper if type(decoder) is BasicDecoder else None
    # A subclass from elsewhere may go on past its inputs.
    if not isinstance(helper, TrainingHelper) or type(helper).__module__ != TrainingHelper.__module__:
        return going
    graph, before = time.graph, time.graph.version
    with name_scope("bound"):
        going = ops.logical_and(going, time < helper._given_steps)
    graph.extra_nodes += graph.version - before
    return going


def dynamic_decode(
    decoder: Any,
    output_time_major: bool = False,
    impute_finished: bool = False,
    maximum_iterations: Any = None,
    parallel_iterations: int = 32,
    swap_memory: bool = False,
    scope: Any = None,
    **kwargs: Any,
) -> tuple[Any, Any, Tensor]:
    """Run a decoder until every sequence has finished. Return its outputs, its last state and the lengths."""
    if not isinstance(decoder, Decoder):
        raise TypeError(f"decoder must be a Decoder, not {decoder!r}.")
    with ops.variable_scope(scope, "decoder"):
        limit = maximum_iterations
        if limit is not None:
            limit = ops.convert_to_tensor(limit, dtypes.int32, "maximum_iterations")
            limit.shape.assert_has_rank(0)
        finished, inputs, state = decoder.initialize()
        kinds, batch_size = (decoder.output_size, decoder.output_dtype), decoder.batch_size
        zeros = nest.map_structure(lambda size, dtype: zero_state_tensors(size, batch_size, dtype), *kinds)
        if limit is not None:
            finished = ops.logical_or(finished, limit <= 0)
        lengths, start = ops.zeros_like(finished, dtypes.int32), ops.constant(0)
        arrays = nest.map_structure(lambda size, dtype: _output_array(batch_size, size, dtype), *kinds)

        def cond(time: Tensor, *carried: Any) -> Tensor:
            going = ops.logical_not(ops.reduce_all(carried[3]))
            return _within_given_steps(decoder, time, going) if limit is None else going

        def body(time: Tensor, arrays: Any, state: Any, inputs: Any, finished: Tensor, lengths: Tensor) -> Any:
            def impute(held: Any, new: Any) -> Any:
                if isinstance(held, Tensor):
                    new.set_shape(held.shape)
                return unless_finished(finished, held, new)

            outputs, moved, inputs, ended = decoder.step(time, inputs, state)
            if not decoder.tracks_own_finished:
                ended = ops.logical_or(ended, finished)
            lengths = ops.where(ops.logical_not(finished), ops.fill(ops.shape(lengths), time + 1), lengths)
            nest.assert_same_structure(state, moved)
            if impute_finished:
                outputs = nest.map_structure(lambda zero, new: ops.where(finished, zero, new), zeros, outputs)
                moved = nest.map_structure(impute, state, moved)
            arrays = nest.map_structure(lambda array, output: array.write(time, output), arrays, outputs)
            return time + 1, arrays, moved, inputs, ended, lengths

        _, arrays, state, _, _, lengths = ops.while_loop(
            cond,
            body,
            (start, arrays, state, inputs, finished, lengths),
            parallel_iterations=parallel_iterations,
            swap_memory=swap_memory,
            maximum_iterations=limit,
        )
        outputs = nest.map_structure(lambda array: array.stack(), arrays)
        with contextlib.suppress(NotImplementedError):
            outputs, state = decoder.finalize(outputs, state, lengths)
        return outputs if output_time_major else nest.map_structure(swap_batch_and_time, outputs), state, lengths
