"""Cells with fewer gates than an LSTM, or whose units each see only their own state."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib.rnn.projecting import Projecting
from tf1compat.graph.nodes import Tensor
from tf1compat.nn.recurrent.cell_base import UnitSizes, input_depth
from tf1compat.nn.recurrent.cells import BasicLSTMCell, BasicRNNCell, GRUCell, StandardCell


def _blend(share: Tensor, old: Any, new: Any) -> Tensor:
    return share * old + (1.0 - share) * new


class UGRNNCell(UnitSizes, Projecting):
    """A plain cell with an update gate."""

    def __init__(
        self,
        num_units: Any,
        initializer: Any = None,
        forget_bias: float = 1.0,
        activation: Any = ops.tanh,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._initializer = num_units, initializer
        self._forget_bias, self._activation = forget_bias, activation

    def call(self, inputs: Any, state: Any) -> Any:
        with ops.variable_scope(ops.get_variable_scope(), initializer=self._initializer):
            keep, new = ops.split(self._project("gates", ops.concat([inputs, state], 1), 2 * self._num_units), 2, 1)
            new = self._activation(new)
            state = _blend(ops.sigmoid(keep + self._forget_bias), state, new)
        return state, state


class IntersectionRNNCell(UGRNNCell):
    """A cell with update gates along both time and depth."""

    def __init__(
        self,
        num_units: Any,
        num_in_proj: Any = None,
        initializer: Any = None,
        forget_bias: float = 1.0,
        y_activation: Any = nn.relu,
        reuse: Any = None,
    ) -> None:
        super().__init__(num_units, initializer, forget_bias, y_activation, reuse)
        self._projects_input = bool(num_in_proj)

    def call(self, inputs: Any, state: Any) -> Any:
        units = self._num_units
        with ops.variable_scope(ops.get_variable_scope(), initializer=self._initializer):
            if input_depth(inputs.shape) != units:
                if not self._projects_input:
                    raise ValueError(f"The input must have {units} columns, unless num_in_proj is set: {inputs}")
                with ops.variable_scope("in_projection"):
                    inputs = self._project("input", inputs, units)
            mixed = self._project("gates", ops.concat([inputs, state], 1), 4 * units)
            keep, new, carry, output = (mixed[:, start : start + units] for start in range(0, 4 * units, units))
            new, output = ops.tanh(new), self._activation(output)
            keep, carry = (ops.sigmoid(gate + self._forget_bias) for gate in (keep, carry))
            state = _blend(keep, state, new)
            return _blend(carry, inputs, output), state


class SRUCell(StandardCell):
    """The simple recurrent unit, whose gates depend on the input alone."""

    def __init__(
        self, num_units: Any, activation: Any = None, reuse: Any = None, name: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(num_units, activation, reuse, name, **kwargs)

    def build(self, inputs_shape: Any) -> None:
        self._kernel = self.add_weight("kernel", [input_depth(inputs_shape), 4 * self._num_units])
        self._bias = self.add_weight("bias", [2 * self._num_units], initializer=ops.zeros_initializer())
        self.built = True

    def call(self, inputs: Any, state: Any) -> Any:
        new, *gates, carried = ops.split(ops.matmul(inputs, self._kernel), 4, 1)
        keep, show = ops.split(ops.sigmoid(nn.bias_add(ops.concat(gates, 1), self._bias)), 2, 1)
        state = _blend(keep, state, new)
        return _blend(show, self._activation(state), carried), state


class _Independent(StandardCell):
    """Gives a standard cell one recurrent weight per unit and gate, in place of a matrix."""

    def _add_affine(
        self, prefix: str, inputs_shape: Any, blocks: int, kernel: Any = None, bias: Any = None, partitioner: Any = None
    ) -> tuple[Any, Any]:
        width = blocks * self._num_units
        name = prefix + ("kernel" if prefix == "candidate/" else "kernel_w")  # as in TF's checkpoints
        forward = self.add_weight(name, [input_depth(inputs_shape), width], initializer=kernel)
        recurrent = self.add_weight(prefix + "kernel_u", [1, width], initializer=ops.random_uniform_initializer(-1, 1))
        return (forward, recurrent), self.add_weight(
            prefix + "bias", [width], initializer=bias or ops.zeros_initializer()
        )

    def _affine(self, inputs: Any, state: Any, kernel: Any, bias: Any) -> Tensor:
        product, blocks = ops.matmul(inputs, kernel[0]), input_depth(bias.shape) // self._num_units
        return nn.bias_add(product + (state if blocks == 1 else ops.tile(state, [1, blocks])) * kernel[1], bias)


class IndRNNCell(_Independent, BasicRNNCell):
    """A plain cell with independent units."""


class IndyGRUCell(_Independent, GRUCell):
    """A GRU with independent units."""


class IndyLSTMCell(_Independent, BasicLSTMCell):
    """An LSTM with independent units."""

    def __init__(
        self,
        num_units: Any,
        forget_bias: float = 1.0,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: Any = None,
        dtype: Any = None,
    ) -> None:
        BasicLSTMCell.__init__(self, num_units, forget_bias, True, activation, reuse, name, dtype)
        self._initializers = kernel_initializer, bias_initializer

    def build(self, inputs_shape: Any) -> None:
        self._kernel, self._bias = self._add_affine("", inputs_shape, 4, *self._initializers)
        self.built = True
