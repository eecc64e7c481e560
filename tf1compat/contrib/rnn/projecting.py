"""Cells around other cells: projections, embeddings, attention over past outputs, and highways."""

import math
from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import nest
from tf1compat.graph.nodes import Tensor
from tf1compat.nn.recurrent.cell_base import RNNCell, input_depth
from tf1compat.nn.recurrent.linear import Linear
from tf1compat.nn.recurrent.wrappers import CellWrapper, combine_alike


class Projecting(RNNCell):
    """A cell with linear maps that are made on first use."""

    def _project(self, key: Any, args: Any, size: Any, bias: bool = True) -> Tensor:
        made = vars(self).setdefault("_projections", {})
        if key not in made:
            made[key] = Linear(args, size, bias)
        return made[key](args)


class OutputProjectionWrapper(CellWrapper, Projecting):
    """Maps a cell's output to another size."""

    def __init__(self, cell: Any, output_size: Any, activation: Any = None, reuse: Any = None) -> None:
        super().__init__(cell, _reuse=reuse)
        if output_size < 1:
            raise ValueError(f"output_size must be positive, not {output_size}.")
        self._output_size, self._activation = output_size, activation

    @property
    def output_size(self) -> Any:
        return self._output_size

    def call(self, inputs: Any, state: Any) -> Any:
        output, state = self._cell(inputs, state)
        output = self._project("output", output, self._output_size)
        return self._activation(output) if self._activation else output, state


class InputProjectionWrapper(CellWrapper, Projecting):
    """Maps a cell's input to another size. `input_size` is unused, as in TF."""

    def __init__(
        self, cell: Any, num_proj: Any, activation: Any = None, input_size: Any = None, reuse: Any = None
    ) -> None:
        super().__init__(cell, _reuse=reuse)
        self._num_proj, self._activation = num_proj, activation

    def call(self, inputs: Any, state: Any) -> Any:
        inputs = self._project("input", inputs, self._num_proj)
        return self._cell(self._activation(inputs) if self._activation else inputs, state)


class EmbeddingWrapper(CellWrapper):
    """Gives a cell the embeddings of integer inputs."""

    def __init__(
        self, cell: Any, embedding_classes: int, embedding_size: int, initializer: Any = None, reuse: Any = None
    ) -> None:
        super().__init__(cell, _reuse=reuse)
        if embedding_classes <= 0 or embedding_size <= 0:
            raise ValueError(f"An embedding's sizes must be positive, not {embedding_classes} and {embedding_size}.")
        self._shape, self._initializer = [embedding_classes, embedding_size], initializer

    def call(self, inputs: Any, state: Any) -> Any:
        unit_variance = ops.random_uniform_initializer(-math.sqrt(3), math.sqrt(3))
        fill = self._initializer or ops.get_variable_scope().initializer or unit_variance
        table = ops.get_variable("embedding", self._shape, nest.flatten(state)[0].dtype, fill)
        return self._cell(nn.embedding_lookup(table, ops.reshape(inputs, [-1])), state)


def attend(query: Tensor, keys: Tensor, values: Tensor, weights: Any, length: Any) -> Tensor:
    """Return the additive attention of a query over keys and values of shape [batch, length, 1, size]."""
    query = ops.reshape(query, [-1, 1, 1, input_depth(keys.shape)])
    shares = nn.softmax(ops.reduce_sum(weights * ops.tanh(keys + query), [2, 3]))
    mean = ops.reduce_sum(ops.reshape(shares, [-1, length, 1, 1]) * values, [1, 2])
    return ops.reshape(mean, [-1, input_depth(values.shape)])


class AttentionCellWrapper(CellWrapper, Projecting):
    """Lets a cell attend to its last `attn_length` outputs."""

    zero_state = RNNCell.zero_state

    def __init__(
        self,
        cell: Any,
        attn_length: int,
        attn_size: Any = None,
        attn_vec_size: Any = None,
        input_size: Any = None,
        state_is_tuple: bool = True,
        reuse: Any = None,
    ) -> None:
        super().__init__(cell, _reuse=reuse)
        if nest.is_sequence(cell.state_size) and not state_is_tuple:
            raise ValueError("The cell has a tuple as its state, so its wrapper needs state_is_tuple=True.")
        if attn_length <= 0:
            raise ValueError(f"attn_length must be positive, not {attn_length}.")
        self._length, self._size = attn_length, attn_size or cell.output_size
        self._key_size, self._input_size, self._state_is_tuple = attn_vec_size or self._size, input_size, state_is_tuple
        self._sizes = cell.state_size, self._size, self._size * attn_length

    @property
    def state_size(self) -> Any:
        return self._sizes if self._state_is_tuple else sum(self._sizes)

    @property
    def output_size(self) -> Any:
        return self._size

    def _recall(self, query: Tensor, window: Tensor) -> Tensor:
        with ops.variable_scope("attention"):
            kernel = ops.get_variable("attn_w", [1, 1, self._size, self._key_size])
            weights = ops.get_variable("attn_v", [self._key_size])
            values = ops.reshape(window, [-1, self._length, 1, self._size])
            keys = nn.conv2d(values, kernel, [1, 1, 1, 1], "SAME")
            return attend(self._project("query", query, self._key_size), keys, values, weights, self._length)

    def call(self, inputs: Any, state: Any) -> Any:
        if not self._state_is_tuple:
            state = [ops.slice(state, [0, sum(self._sizes[:i])], [-1, size]) for i, size in enumerate(self._sizes)]
        inner, recalled, window = state
        window = ops.reshape(window, [-1, self._length, self._size])
        inputs = self._project("input", [inputs, recalled], self._input_size or input_depth(inputs.shape))
        output, inner = self._cell(inputs, inner)
        recalled = self._recall(ops.concat(nest.flatten(inner), 1) if self._state_is_tuple else inner, window)
        window = ops.slice(window, [0, 1, 0], [-1, -1, -1])
        with ops.variable_scope("attn_output_projection"):
            output = self._project("output", [output, recalled], self._size)
        window = ops.reshape(ops.concat([window, ops.expand_dims(output, 1)], 1), [-1, self._sizes[2]])
        state = inner, recalled, window
        return output, state if self._state_is_tuple else ops.concat(state, 1)


class HighwayWrapper(CellWrapper):
    """Mixes a cell's input into its output through a learnt gate."""

    def __init__(self, cell: Any, couple_carry_transform_gates: bool = True, carry_bias_init: float = 1.0) -> None:
        super().__init__(cell)
        self._coupled, self._bias = couple_carry_transform_gates, carry_bias_init

    def _mix(self, given: Tensor, made: Tensor) -> Tensor:
        size = input_depth(given.shape)

        def gate(name: str, start: float) -> Tensor:
            kernel = ops.get_variable(f"{name}_w", [size, size])
            bias = ops.get_variable(f"{name}_b", [size], initializer=ops.constant_initializer(start))
            return ops.sigmoid(nn.xw_plus_b(given, kernel, bias))

        carry = gate("carry", self._bias)
        transform = 1 - carry if self._coupled else gate("transform", -self._bias)
        return given * carry + made * transform

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        outputs, state = self._cell(inputs, state, scope=scope)
        return combine_alike(self._mix, inputs, outputs), state


class CompiledWrapper(CellWrapper):
    """The cell itself: here every cell is compiled."""

    def __init__(self, cell: Any, compile_stateful: bool = False) -> None:
        super().__init__(cell)

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        return self._cell(inputs, state, scope=scope)
