"""Layers that run a cell over sequences."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.backend import values
from tf1compat.keras.backend.stepping import rnn
from tf1compat.keras.engine import naming
from tf1compat.keras.engine.base_layer import Layer, is_shape_list
from tf1compat.keras.engine.calls import get_call
from tf1compat.keras.engine.variants import edited_signature, with_signature
from tf1compat.keras.layers.cells import (
    GRUCell,
    LSTMCell,
    SimpleRNNCell,
    StackedRNNCells,
    TwoBiasGRUCell,
    TwoBiasLSTMCell,
    run_cell,
    zero_states,
)


class SequenceLayer(Layer):
    """A layer whose `initial_state` and `constants` count as inputs where they come from other layers."""

    supports_masking = True
    _num_constants = 0

    def __call__(self, inputs: Any, initial_state: Any = None, constants: Any = None, **kwargs: Any) -> Any:
        extras = {"initial_state": initial_state, "constants": constants}
        extras = {key: nest.flatten(value) for key, value in extras.items() if value is not None}
        if extras and all(map(get_call, nest.flatten(extras))):
            self._num_constants = len(extras.get("constants", ()))
            return super().__call__([inputs, *extras.get("initial_state", ()), *extras.get("constants", ())], **kwargs)
        return super().__call__(inputs, **extras, **kwargs)

    def _split_inputs(self, inputs: Any, initial_state: Any, constants: Any) -> tuple[Any, Any, Any]:
        if not isinstance(inputs, list | tuple):
            return inputs, initial_state, constants
        boundary = len(inputs) - self._num_constants
        return inputs[0], list(inputs[1:boundary]) or initial_state, list(inputs[boundary:]) or constants

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | ({"num_constants": self._num_constants} if self._num_constants else {})

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        with naming.custom_object_scope(custom_objects or {}):
            layer = super().from_config({key: value for key, value in config.items() if key != "num_constants"})
        layer._num_constants = config.get("num_constants") or 0
        return layer


class RNN(SequenceLayer):
    """Run a cell over the steps of a batch of sequences."""

    _layer_config_keys = ("cell",)
    _extra_config_keys = ("return_state", "unroll", "time_major")

    def __init__(
        self,
        cell: Any,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        time_major: bool = False,
        **kwargs: Any,
    ) -> None:
        self.cell: Any = self._adapt_class(StackedRNNCells)(cell) if isinstance(cell, list | tuple) else cell
        self.zero_output_for_mask = kwargs.pop("zero_output_for_mask", False)
        if "input_dim" in kwargs or "input_length" in kwargs:
            kwargs.setdefault("input_shape", (kwargs.pop("input_length", None), kwargs.pop("input_dim", None)))
        super().__init__(**kwargs)
        self.return_sequences, self.return_state, self.go_backwards = return_sequences, return_state, go_backwards
        self.stateful, self.unroll, self.time_major = stateful, unroll, time_major
        self.states: Any = None

    def build(self, input_shape: Any) -> None:
        shapes = input_shape if isinstance(input_shape, list) or is_shape_list(input_shape) else [input_shape]
        shape = TensorShape(shapes[0]).with_rank_at_least(3)
        batch = shape[1 if self.time_major else 0].value
        if isinstance(self.cell, Layer) and not self.cell.built:
            step_shape = self.cell._present_shape(TensorShape([batch]).concatenate(shape[2:]))
            constant_shapes = shapes[len(shapes) - self._num_constants :]
            self.cell._dtype = self.cell._dtype or self._dtype
            self.cell.build([step_shape, *constant_shapes] if constant_shapes else step_shape)
            self.cell.built = True
        if self.stateful:
            if batch is None:
                raise ValueError(f"The stateful layer {self.name} needs a known batch size.")
            self.states = [
                values.zeros([batch, *TensorShape(size).as_list()], self.dtype)
                for size in nest.flatten(self.cell.state_size)
            ]
        self.built = True

    def _list_own_weights(self, trainable: bool) -> list[Any]:
        return [v for v in super()._list_own_weights(trainable) if all(v is not state for state in self.states or ())]

    def reset_states(self, states: Any = None) -> None:
        """Set a stateful layer's states, by default to zeros."""
        if not self.stateful:
            raise AttributeError(f"Layer {self.name} is not stateful.")
        given = [np.zeros(state.shape.as_list()) for state in self.states] if states is None else nest.flatten(states)
        values.batch_set_value(zip(self.states, given, strict=True))

    def get_initial_state(self, inputs: Any) -> list[Any]:
        """Return states of zeros for the batch of `inputs`."""
        axis = 1 if self.time_major else 0
        batch = inputs.shape[axis].value or ops.shape(inputs)[axis]
        if hasattr(self.cell, "get_initial_state") and not isinstance(self.cell, StackedRNNCells):
            return nest.flatten(self.cell.get_initial_state(inputs=None, batch_size=batch, dtype=inputs.dtype))
        return nest.flatten(zero_states(self.cell.state_size, None, batch, inputs.dtype))

    def call(
        self, inputs: Any, mask: Any = None, training: Any = None, initial_state: Any = None, constants: Any = None
    ) -> Any:
        inputs, initial_state, constants = self._split_inputs(inputs, initial_state, constants)
        if initial_state is None:
            initial_state = self.states or self.get_initial_state(inputs)
        start, sizes = nest.flatten(initial_state), self.cell.state_size
        if len(start) != len(nest.flatten(sizes)):
            raise ValueError(f"Layer {self.name} has {len(nest.flatten(sizes))} states, but was given {len(start)}.")
        for cell in self._list_family():
            if hasattr(cell, "reset_dropout_mask"):
                cell.reset_dropout_mask()

        def step(x: Any, states: Any) -> Any:
            return run_cell(self.cell, x, states, training=training, constants=constants)

        mask = nest.flatten(mask)[0]
        last, outputs, states = rnn(
            step,
            inputs,
            start,
            self.go_backwards,
            mask,
            None,
            self.unroll,
            None,
            self.time_major,
            self.zero_output_for_mask,
        )
        if self.stateful:
            self.add_update([ops.assign(variable, state) for variable, state in zip(self.states, states)])
        result = outputs if self.return_sequences else last
        return [result, *states] if self.return_state else result

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return nest.flatten(mask)[0] if self.return_sequences else None

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | ({"zero_output_for_mask": True} if self.zero_output_for_mask else {})


def derive_constructor(cell_class: Any, **fixed: Any) -> Any:
    """Return the constructor that takes a cell's arguments, but for `fixed`, and those of the layer that runs it."""
    own = edited_signature(cell_class.__init__, ["self", "kwargs", *fixed]).parameters
    signature = edited_signature(
        cell_class.__init__,
        fixed,
        activity_regularizer=None,
        return_sequences=False,
        return_state=False,
        go_backwards=False,
        stateful=False,
        unroll=False,
    )
    order = [name for name in signature.parameters if name not in ("activity_regularizer", "reset_after")]
    order.insert(order.index("kernel_constraint"), "activity_regularizer")
    order[-1:-1] = {"reset_after"} & set(own)
    if "kernel_size" in own:  # ConvLSTM2D's parameters end in another order.
        last = ["dropout", "recurrent_dropout", "return_state", "unroll", "kwargs"]
        order = [name for name in order if name not in last] + last

    def construct(self: RNN, **given: Any) -> None:
        shared = {name: given[name] for name in ("dtype", "trainable") if name in given}
        settings = {name: given.pop(name) for name in own}
        RNN.__init__(self, self._adapt_class(cell_class)(**settings, **fixed, **shared), **given)
        vars(self).update({name: getattr(self.cell, name) for name in own})

    return with_signature(
        signature.replace(parameters=[signature.parameters[name] for name in order]), construct, "__init__", None
    )


class SimpleRNN(RNN):
    """A fully connected recurrent net."""

    __init__ = derive_constructor(SimpleRNNCell)


class LSTM(RNN):
    """A long short-term memory."""

    __init__ = derive_constructor(LSTMCell)


class GRU(RNN):
    """A gated recurrent unit."""

    __init__ = derive_constructor(GRUCell)


_CUDNN = {
    "activation": "tanh",
    "recurrent_activation": "sigmoid",
    "use_bias": True,
    "dropout": 0.0,
    "recurrent_dropout": 0.0,
    "implementation": 2,
}


class CuDNNLSTM(RNN):
    """A long short-term memory with cuDNN's formula and weights, on any device."""

    __init__ = derive_constructor(TwoBiasLSTMCell, **_CUDNN)


class CuDNNGRU(RNN):
    """A gated recurrent unit with cuDNN's formula and weights, on any device."""

    __init__ = derive_constructor(TwoBiasGRUCell, **_CUDNN, reset_after=True)
