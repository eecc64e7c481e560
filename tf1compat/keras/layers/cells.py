"""One step of each of Keras's recurrent layers."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import nest
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.backend import values
from tf1compat.keras.engine import naming
from tf1compat.keras.engine.base_layer import Layer, call_parameters
from tf1compat.keras.engine.configured import configure, configured_weight, known_size


class AbstractRNNCell(Layer):
    """The base of cells. A subclass defines `state_size`, `output_size` and `call`."""

    state_size: Any

    def get_initial_state(self, inputs: Any = None, batch_size: Any = None, dtype: Any = None) -> Any:
        """Return states of zeros."""
        return zero_states(self.state_size, inputs, batch_size, dtype)


class _Cell(AbstractRNNCell):
    gates = 1
    implementation = 1
    units: int
    use_bias: bool
    dropout: float
    recurrent_dropout: float
    activation: Any
    recurrent_activation: Any
    bias_initializer: Any

    def _start(self, given: dict[str, Any]) -> None:
        super().__init__(**given["kwargs"])
        configure(self, given)
        self.units = int(self.units)
        self.state_size = self.units
        self.output_size = self.units
        self.implementation = self.implementation or 1
        self._masks: dict[str, list[Any]] = {}

    def build(self, input_shape: Any) -> None:
        width = self.gates * self.units
        self.kernel = configured_weight(self, "kernel", [known_size(input_shape, -1, self), width])
        self.recurrent_kernel = configured_weight(self, "recurrent_kernel", [self.units, width], "recurrent")
        self.bias = self._add_bias(width) if self.use_bias else None
        self.built = True

    def _add_bias(self, width: int) -> Any:
        return configured_weight(self, "bias", [width])

    def _step_bias(self) -> Any:
        return self.bias

    def reset_dropout_mask(self) -> None:
        """Draw new masks at the next step. Otherwise all steps share them."""
        self._masks = {}

    def _dropped(self, x: Any, kind: str, training: Any) -> list[Any]:
        """Return `x` as each gate sees it under the dropout `kind`."""
        rate = getattr(self, kind)
        if not 0 < rate < 1 or (self.implementation == 2 and kind == "recurrent_dropout"):
            return [x] * self.gates
        if kind not in self._masks:
            ones = ops.ones_like(x)
            self._masks[kind] = [
                values.in_train_phase(lambda: values.dropout(ones, rate), ones, training) for _ in range(self.gates)
            ]
        masks = self._masks[kind]
        return [x * masks[0]] * self.gates if self.implementation == 2 else [x * mask for mask in masks]

    def _project(self, xs: list[Any], kernel: Any, bias: Any = None) -> list[Any]:
        """Multiply each gate's input by its columns of `kernel`: in one product where the inputs are the same."""
        if all(x is xs[0] for x in xs):
            joined = ops.matmul(xs[0], kernel)
        else:
            joined = ops.concat([ops.matmul(x, part) for x, part in zip(xs, ops.split(kernel, len(xs), 1))], 1)
        return ops.split(joined if bias is None else nn.bias_add(joined, bias), len(xs), 1)

    def _gate_inputs(self, inputs: Any, h: Any, training: Any) -> list[Any]:
        fresh = self._project(self._dropped(inputs, "dropout", training), self.kernel, self._step_bias())
        carried = self._project(self._dropped(h, "recurrent_dropout", training), self.recurrent_kernel)
        return [x + y for x, y in zip(fresh, carried)]


def zero_states(sizes: Any, inputs: Any, batch_size: Any, dtype: Any) -> Any:
    """Return zeros of each size, for the batch of `inputs` or else of `batch_size`."""
    if inputs is not None:
        batch_size, dtype = inputs.shape[0].value or ops.shape(inputs)[0], inputs.dtype
    return nest.map_structure(lambda size: ops.zeros([batch_size, *TensorShape(size).as_list()], dtype), sizes)


class SimpleRNNCell(_Cell):
    """A step of a fully connected recurrent net."""

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        self._start(locals())

    def call(self, inputs: Any, states: Any, training: Any = None) -> Any:
        h = self.activation(*self._gate_inputs(inputs, nest.flatten(states)[0], training))
        return h, [h]


class LSTMCell(_Cell):
    """A step of a long short-term memory. Its states are the output and the memory."""

    gates = 4
    _before_forget_gate = 1
    unit_forget_bias: bool

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        recurrent_activation: Any = "hard_sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        unit_forget_bias: bool = True,
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        implementation: int = 1,
        **kwargs: Any,
    ) -> None:
        self._start(locals())
        self.state_size = [self.units, self.units]

    def _add_bias(self, width: int) -> Any:
        def with_open_forget_gate(_: Any, **options: Any) -> Any:
            parts = (
                (self.bias_initializer, self._before_forget_gate),
                (ops.ones_initializer(), 1),
                (self.bias_initializer, 2),
            )
            return ops.concat([fill((gates * self.units,), **options) for fill, gates in parts], 0)

        return configured_weight(
            self, "bias", [width], initializer=with_open_forget_gate if self.unit_forget_bias else self.bias_initializer
        )

    def call(self, inputs: Any, states: Any, training: Any = None) -> Any:
        enter, forget, candidate, leave = self._gate_inputs(inputs, states[0], training)
        gate = self.recurrent_activation
        c = gate(forget) * states[1] + gate(enter) * self.activation(candidate)
        h = gate(leave) * self.activation(c)
        return h, [h, c]


class PeepholeLSTMCell(LSTMCell):
    """An LSTM step whose gates also see the memory."""

    kernel_initializer: Any

    def build(self, input_shape: Any) -> None:
        super().build(input_shape)
        self.input_gate_peephole_weights, self.forget_gate_peephole_weights, self.output_gate_peephole_weights = (
            self.add_weight(f"{gate}_gate_peephole_weights", [self.units], initializer=self.kernel_initializer)
            for gate in ("input", "forget", "output")
        )

    def call(self, inputs: Any, states: Any, training: Any = None) -> Any:
        enter, forget, candidate, leave = self._gate_inputs(inputs, states[0], training)
        gate, previous = self.recurrent_activation, states[1]
        c = gate(forget + self.forget_gate_peephole_weights * previous) * previous
        c += gate(enter + self.input_gate_peephole_weights * previous) * self.activation(candidate)
        h = gate(leave + self.output_gate_peephole_weights * c) * self.activation(c)
        return h, [h, c]


class GRUCell(_Cell):
    """A step of a gated recurrent unit."""

    gates = 3
    reset_after: bool

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        recurrent_activation: Any = "hard_sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        implementation: int = 1,
        reset_after: bool = False,
        **kwargs: Any,
    ) -> None:
        self._start(locals())

    def _add_bias(self, width: int) -> Any:
        return configured_weight(self, "bias", [2, width] if self.reset_after else [width])

    def call(self, inputs: Any, states: Any, training: Any = None) -> Any:
        previous = nest.flatten(states)[0]
        bias, carried_bias = ops.unstack(self._step_bias()) if self.use_bias and self.reset_after else (self.bias, None)
        fresh = self._project(self._dropped(inputs, "dropout", training), self.kernel, bias)
        hs = self._dropped(previous, "recurrent_dropout", training)
        if self.reset_after:
            carried = self._project(hs, self.recurrent_kernel, carried_bias)
        else:
            carried = self._project(hs[:2], self.recurrent_kernel[:, : 2 * self.units])
        keep, reset = (self.recurrent_activation(x + y) for x, y in zip(fresh, carried[:2]))
        recalled = (
            reset * carried[2]
            if self.reset_after
            else ops.matmul(reset * hs[2], self.recurrent_kernel[:, 2 * self.units :])
        )
        h = keep * previous + (1 - keep) * self.activation(fresh[2] + recalled)
        return h, [h]


class _CuDNNLayout(_Cell):
    def _project(self, xs: list[Any], kernel: Any, bias: Any = None) -> list[Any]:
        # cuDNN reads the memory of each gate's [inputs, units] block as a [units, inputs] matrix.
        blocks = ops.transpose(ops.reshape(kernel, [-1, self.gates, self.units]), [1, 0, 2])
        return super()._project(xs, ops.transpose(ops.reshape(blocks, [self.gates * self.units, -1])), bias)


class TwoBiasLSTMCell(_CuDNNLayout, LSTMCell):
    """An LSTM step with cuDNN's weights: the bias vector holds the input's biases, and then the state's."""

    _before_forget_gate = 5

    def _add_bias(self, width: int) -> Any:
        return super()._add_bias(2 * width)

    def _step_bias(self) -> Any:
        return ops.add_n(ops.split(self.bias, 2))


class TwoBiasGRUCell(_CuDNNLayout, GRUCell):
    """A GRU step with cuDNN's weights, whose two biases are one vector."""

    def _add_bias(self, width: int) -> Any:
        return configured_weight(self, "bias", [2 * width])

    def _step_bias(self) -> Any:
        return ops.reshape(self.bias, [2, -1])


class StackedRNNCells(Layer):
    """Cells that act as one, each feeding the next."""

    _layer_config_keys = ("cells",)

    def __init__(self, cells: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.cells = list(cells)

    @property
    def state_size(self) -> tuple[Any, ...]:
        return tuple(cell.state_size for cell in self.cells)

    @property
    def output_size(self) -> Any:
        return _get_output_size(self.cells[-1])

    def build(self, input_shape: Any) -> None:
        for cell in self.cells:
            if isinstance(cell, Layer) and not cell.built:
                cell.build(input_shape)
                cell.built = True
            input_shape = cell._present_shape(TensorShape([None]).concatenate(_get_output_size(cell)))
        self.built = True

    def call(self, inputs: Any, states: Any, constants: Any = None, training: Any = None) -> Any:
        new = []
        for cell, state in zip(self.cells, nest.pack_sequence_as(self.state_size, nest.flatten(states))):
            inputs, state = run_cell(cell, inputs, nest.flatten(state), training=training, constants=constants)
            new.append(state)
        return inputs, nest.pack_sequence_as(self.state_size, nest.flatten(new))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"cells": [naming.serialize(cell) for cell in self.cells]}


def _get_output_size(cell: Any) -> Any:
    return getattr(cell, "output_size", None) or nest.flatten(cell.state_size)[0]


def run_cell(cell: Any, inputs: Any, states: Any, **options: Any) -> Any:
    """Take one step, giving the cell those `options` that it has parameters for."""
    if hasattr(cell, "zero_state"):  # One of tf.nn's cells, which take their state in its own structure.
        return cell(inputs, nest.pack_sequence_as(cell.state_size, list(states)))
    return cell.call(inputs, states, **{key: value for key, value in options.items() if key in call_parameters(cell)})
