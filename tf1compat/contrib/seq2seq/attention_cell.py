"""A cell that attends to memories at each step."""

import collections
from typing import Any

from tf1compat import ops
from tf1compat.contrib.seq2seq.attention import AttentionMechanism, projection
from tf1compat.contrib.seq2seq.decoding import layer_output_size
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.nn.recurrent.cell_base import RNNCell, assert_like_rnncell, input_depth, zero_state_tensors

_State = collections.namedtuple("_State", "cell_state attention time alignments alignment_history attention_state")


class AttentionWrapperState(_State):
    """The state of an `AttentionWrapper`."""

    def clone(self, **kwargs: Any) -> AttentionWrapperState:
        """Return the state with some fields replaced by values of the same shapes."""

        def alike(old: Any, new: Any) -> Any:
            if isinstance(old, Tensor) and isinstance(new, Tensor):
                new.set_shape(old.shape)
            return new

        return nest.map_structure(alike, self, self._replace(**kwargs))


def compute_attention(attention_mechanism: Any, cell_output: Any, attention_state: Any, attention_layer: Any) -> Any:
    """Return one mechanism's attention, alignments and next state."""
    alignments, state = attention_mechanism(cell_output, state=attention_state)
    context = ops.squeeze(ops.matmul(ops.expand_dims(alignments, 1), attention_mechanism.values), [1])
    attention = context if attention_layer is None else attention_layer(ops.concat([cell_output, context], 1))
    return attention, alignments, state


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def _batch_size(tensor: Tensor) -> Any:
    return tensor.shape[0].value or ops.shape(tensor)[0]


class AttentionWrapper(RNNCell):
    """Feeds a cell its input joined to the last attention, and attends by the cell's output."""

    def __init__(
        self,
        cell: Any,
        attention_mechanism: Any,
        attention_layer_size: Any = None,
        alignment_history: bool = False,
        cell_input_fn: Any = None,
        output_attention: bool = True,
        initial_cell_state: Any = None,
        name: Any = None,
        attention_layer: Any = None,
        attention_fn: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(name=name, dtype=dtype)
        assert_like_rnncell("cell", cell)
        self._cell, self._is_multi = cell, isinstance(attention_mechanism, list | tuple)
        self._attention_mechanisms = _as_tuple(attention_mechanism)
        if not all(isinstance(mechanism, AttentionMechanism) for mechanism in self._attention_mechanisms):
            raise TypeError(
                f"attention_mechanism must be one or more AttentionMechanisms, not {attention_mechanism!r}."
            )
        if not (cell_input_fn is None or callable(cell_input_fn)):
            raise TypeError("cell_input_fn must be callable.")
        self._cell_input_fn = cell_input_fn or (lambda inputs, attention: ops.concat([inputs, attention], -1))
        self._attention_fn = attention_fn or compute_attention
        self._output_attention, self._alignment_history = output_attention, alignment_history
        self._set_layers(attention_layer_size, attention_layer)
        self._initial_cell_state = initial_cell_state
        if initial_cell_state is not None:
            with name_scope(name, "AttentionWrapperInit"):
                self._initial_cell_state = self._checked(
                    initial_cell_state, _batch_size(nest.flatten(initial_cell_state)[-1])
                )

    def _set_layers(self, sizes: Any, given: Any) -> None:
        if sizes is not None and given is not None:
            raise ValueError("Give attention_layer_size or attention_layer, but not both.")
        if sizes is not None:
            given = [projection("attention", size, self._attention_mechanisms[0].dtype) for size in _as_tuple(sizes)]
        self._attention_layers = None if given is None else _as_tuple(given)
        widths = [input_depth(mechanism.values.shape) for mechanism in self._attention_mechanisms]
        if self._attention_layers is not None:
            if len(self._attention_layers) != len(widths):
                raise ValueError(f"There must be one attention layer for each of the {len(widths)} mechanisms.")
            widths = [
                input_depth(layer_output_size(layer, self._cell.output_size + width))
                for layer, width in zip(self._attention_layers, widths)
            ]
        self._attention_layer_size = sum(widths)

    def _checked(self, value: Any, batch_size: Any, name: str = "checked_cell_state") -> Any:
        message = "The batch size differs from that of the memory. For beam search, apply tile_batch to the memory."
        checks = [ops.assert_equal(batch_size, each.batch_size, message=message) for each in self._attention_mechanisms]
        with control_dependencies(checks):
            return nest.map_structure(lambda x: ops.identity(x, name=name), value)

    def _item_or_tuple(self, seq: Any) -> Any:
        items = tuple(seq)
        return items if self._is_multi else items[0]

    @property
    def output_size(self) -> Any:
        return self._attention_layer_size if self._output_attention else self._cell.output_size

    @property
    def state_size(self) -> Any:
        lengths = [mechanism.alignments_size for mechanism in self._attention_mechanisms]
        return AttentionWrapperState(
            cell_state=self._cell.state_size,
            attention=self._attention_layer_size,
            time=TensorShape([]),
            alignments=self._item_or_tuple(lengths),
            alignment_history=self._item_or_tuple(length if self._alignment_history else () for length in lengths),
            attention_state=self._item_or_tuple(mechanism.state_size for mechanism in self._attention_mechanisms),
        )

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with name_scope(type(self).__name__ + "ZeroState", values=[batch_size]):
            inner = self._initial_cell_state
            inner = self._checked(self._cell.zero_state(batch_size, dtype) if inner is None else inner, batch_size)
            alignments = [mechanism.initial_alignments(batch_size, dtype) for mechanism in self._attention_mechanisms]
            return AttentionWrapperState(
                cell_state=inner,
                time=ops.zeros([], dtypes.int32),
                attention=zero_state_tensors(self._attention_layer_size, batch_size, dtype),
                alignments=self._item_or_tuple(alignments),
                attention_state=self._item_or_tuple(
                    m.initial_state(batch_size, dtype) for m in self._attention_mechanisms
                ),
                alignment_history=self._item_or_tuple(
                    ops.TensorArray(dtype, 0, True, element_shape=first.shape) if self._alignment_history else ()
                    for first in alignments
                ),
            )

    def call(self, inputs: Any, state: Any) -> Any:
        if not isinstance(state, AttentionWrapperState):
            raise TypeError(f"The state must be an AttentionWrapperState, such as zero_state's, not {state!r}.")
        output, inner = self._cell(self._cell_input_fn(inputs, state.attention), state.cell_state)
        output, found = self._checked(output, _batch_size(output), "checked_cell_output"), []
        lasts, histories = (x if self._is_multi else [x] for x in (state.attention_state, state.alignment_history))
        for index, mechanism in enumerate(self._attention_mechanisms):
            layer = self._attention_layers[index] if self._attention_layers else None
            attention, alignments, own = self._attention_fn(mechanism, output, lasts[index], layer)
            history = histories[index].write(state.time, alignments) if self._alignment_history else ()
            found.append((attention, alignments, history, own))
        attentions, *rest = zip(*found)
        attention = ops.concat(attentions, 1)
        following = AttentionWrapperState(inner, attention, state.time + 1, *map(self._item_or_tuple, rest))
        return attention if self._output_attention else output, following
