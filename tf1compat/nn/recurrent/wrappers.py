"""Cells made of other cells: stacks, dropout, residual connections and devices."""

import hashlib
import itertools
import numbers
from collections.abc import Callable
from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import nest
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import get_default_graph, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.nn.recurrent.cell_base import LSTMStateTuple, RNNCell, assert_like_rnncell


class CellWrapper(RNNCell):
    """A cell with the sizes and zero state of another."""

    def __init__(self, cell: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        assert_like_rnncell("cell", cell)
        self.cell = self._cell = cell

    @property
    def state_size(self) -> Any:
        return self._cell.state_size

    @property
    def output_size(self) -> Any:
        return self._cell.output_size

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with name_scope(type(self).__name__ + "ZeroState", values=[batch_size]):
            return self._cell.zero_state(batch_size, dtype)


def _spares_memory(substate: Any) -> Any:
    if isinstance(substate, LSTMStateTuple):
        return LSTMStateTuple(c=False, h=True)
    return not isinstance(substate, ops.TensorArray)


def _keep_probability(value: Any, label: str) -> Any:
    tensor = ops.convert_to_tensor(value)
    known = constant_value(tensor)
    if known is not None and not 0 <= known <= 1:
        raise ValueError(f"{label} must be between 0 and 1, not {known}.")
    return tensor if known is None else float(known)


class DropoutWrapper(CellWrapper):
    """Applies dropout to a cell's input, output and state. An LSTM's memory is spared."""

    def __init__(
        self,
        cell: Any,
        input_keep_prob: Any = 1.0,
        output_keep_prob: Any = 1.0,
        state_keep_prob: Any = 1.0,
        variational_recurrent: bool = False,
        input_size: Any = None,
        dtype: Any = None,
        seed: Any = None,
        dropout_state_filter_visitor: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(cell, dtype=dtype, **kwargs)
        if not (dropout_state_filter_visitor is None or callable(dropout_state_filter_visitor)):
            raise TypeError("dropout_state_filter_visitor must be callable.")
        self._state_filter, self._seed = dropout_state_filter_visitor or _spares_memory, seed
        with name_scope("DropoutWrapperInit"):
            self._input_keep_prob = _keep_probability(input_keep_prob, "input_keep_prob")
            self._state_keep_prob = _keep_probability(state_keep_prob, "state_keep_prob")
            self._output_keep_prob = _keep_probability(output_keep_prob, "output_keep_prob")
        self._noise: dict[str, list[Tensor]] = {}  # drawn once per run, for every step and every item of the batch
        if variational_recurrent:
            if dtype is None:
                raise ValueError("variational_recurrent=True needs a dtype.")
            if self._drops(self._input_keep_prob):
                if input_size is None:
                    raise ValueError("variational_recurrent=True with input_keep_prob below 1 needs input_size.")
                self._draw_noise("input", input_size, dtype)
            self._draw_noise("state", cell.state_size, dtype)
            self._draw_noise("output", cell.output_size, dtype)

    @property
    def wrapped_cell(self) -> Any:
        return self._cell

    @staticmethod
    def _drops(keep: Any) -> bool:
        return not isinstance(keep, numbers.Real) or keep < 1

    def _seed_for(self, role: str, index: int) -> int | None:
        if self._seed is None:
            return None
        digest = hashlib.md5(f"{self._seed}{role}_{index}".encode(), usedforsecurity=False).hexdigest()
        return int(digest[:8], 16) & 0x7FFFFFFF

    def _draw_noise(self, role: str, sizes: Any, dtype: Any) -> None:
        self._noise[role] = [
            ops.random_uniform(
                ops.concat(([1], TensorShape(size).as_list()), 0), dtype=dtype, seed=self._seed_for(role, index)
            )
            for index, size in enumerate(nest.flatten(sizes))
        ]

    def _dropout(self, values: Any, role: str, keep: Any, choose: Callable[[Any], Any] | None = None) -> Any:
        if not self._drops(keep):
            return values
        chosen = nest.get_traverse_shallow_structure(choose or (lambda _: True), values)
        counter = itertools.count()

        def drop(wanted: bool, value: Any) -> Any:
            index = next(counter)
            if not wanted:
                return value
            if role not in self._noise:
                return nn.dropout(value, rate=1.0 - keep, seed=self._seed_for(role, index))
            mask = ops.floor(keep + self._noise[role][index])
            result = ops.div(value, keep) * mask
            result.set_shape(value.shape)
            return result

        return nest.map_structure_up_to(chosen, drop, chosen, values)

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        output, state = self._cell(self._dropout(inputs, "input", self._input_keep_prob), state, scope=scope)
        state = self._dropout(state, "state", self._state_keep_prob, self._state_filter)
        return self._dropout(output, "output", self._output_keep_prob), state


def combine_alike(function: Callable[..., Any], inputs: Any, outputs: Any) -> Any:
    """Apply a function to each matching pair of a cell's inputs and outputs, which must have the same shapes."""
    nest.map_structure(lambda x, y: x.shape.assert_is_compatible_with(y.shape), inputs, outputs)
    return nest.map_structure(function, inputs, outputs)


class ResidualWrapper(CellWrapper):
    """Adds a cell's input to its output."""

    def __init__(self, cell: Any, residual_fn: Any = None, **kwargs: Any) -> None:
        super().__init__(cell, **kwargs)
        self._residual_fn = residual_fn

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        outputs, state = self._cell(inputs, state, scope=scope)
        if self._residual_fn:
            return self._residual_fn(inputs, outputs), state
        return combine_alike(lambda x, y: x + y, inputs, outputs), state


class DeviceWrapper(CellWrapper):
    """Builds a cell's nodes on one device."""

    def __init__(self, cell: Any, device: Any, **kwargs: Any) -> None:
        super().__init__(cell, **kwargs)
        self._device = device

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with get_default_graph().device(self._device):
            return super().zero_state(batch_size, dtype)

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        with get_default_graph().device(self._device):
            return self._cell(inputs, state, scope=scope)


class MultiRNNCell(RNNCell):
    """A stack of cells, each fed by the one before."""

    def __init__(self, cells: Any, state_is_tuple: bool = True) -> None:
        super().__init__()
        if not cells:
            raise ValueError("MultiRNNCell needs at least one cell.")
        if not nest.is_sequence(cells):
            raise TypeError(f"cells must be a list or tuple, not {cells!r}.")
        self._cells, self._state_is_tuple = cells, state_is_tuple
        if not state_is_tuple and any(nest.is_sequence(cell.state_size) for cell in cells):
            raise ValueError("A cell has a tuple as its state, so MultiRNNCell needs state_is_tuple=True.")

    @property
    def state_size(self) -> Any:
        sizes = tuple(cell.state_size for cell in self._cells)
        return sizes if self._state_is_tuple else sum(sizes)

    @property
    def output_size(self) -> Any:
        return self._cells[-1].output_size

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        with name_scope(type(self).__name__ + "ZeroState", values=[batch_size]):
            if self._state_is_tuple:
                return tuple(cell.zero_state(batch_size, dtype) for cell in self._cells)
            return super().zero_state(batch_size, dtype)

    def call(self, inputs: Any, state: Any) -> Any:  # type: ignore[override]
        if self._state_is_tuple and not nest.is_sequence(state):
            raise ValueError(f"The state must be a tuple with {len(self._cells)} parts, not {state}.")
        states, offset = [], 0
        for index, cell in enumerate(self._cells):
            with ops.variable_scope(f"cell_{index}"):
                if self._state_is_tuple:
                    own = state[index]
                else:
                    own, offset = ops.slice(state, [0, offset], [-1, cell.state_size]), offset + cell.state_size
                inputs, own = cell(inputs, own)
                states.append(own)
        return inputs, tuple(states) if self._state_is_tuple else ops.concat(states, 1)
