"""Cells whose step is one op, and nets that take a whole sequence at once."""

import abc
from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.layers.base import InputSpec, Layer
from tf1compat.nn.recurrent.cell_base import LayerRNNCell, LSTMSizes, LSTMStateTuple, UnitSizes, input_depth
from tf1compat.ops.raw_ops import raw


class _BlockWeights(Layer):
    """The variables and attributes of the LSTM ops."""

    def _configure(self, units: Any, forget_bias: float, cell_clip: Any, use_peephole: bool) -> None:
        self._num_units, self._use_peephole = units, use_peephole
        clip = -1 if cell_clip is None else cell_clip
        self._op_options = {"forget_bias": forget_bias, "cell_clip": clip, "use_peephole": use_peephole}

    def build(self, inputs_shape: Any) -> None:
        units = self._num_units
        depth = input_depth(inputs_shape[0] if isinstance(inputs_shape, list) else inputs_shape)
        self._kernel = self.add_weight("kernel", [depth + units, 4 * units])
        self._bias = self.add_weight("bias", [4 * units], initializer=ops.constant_initializer(0.0))
        self._peepholes = [self.add_weight(f"w_{gate}_diag", [units]) for gate in "ifo" if self._use_peephole]
        self.built = True

    def _op_weights(self) -> list[Any]:
        return [self._kernel, *(self._peepholes or [ops.zeros([self._num_units], self.dtype)] * 3), self._bias]


class LSTMBlockCell(LSTMSizes, _BlockWeights, LayerRNNCell):
    """An LSTM with the variables of `LSTMCell`."""

    def __init__(
        self,
        num_units: Any,
        forget_bias: float = 1.0,
        cell_clip: Any = None,
        use_peephole: bool = False,
        dtype: Any = None,
        reuse: Any = None,
        name: Any = "lstm_cell",
    ) -> None:
        super().__init__(_reuse=reuse, dtype=dtype, name=name)
        self._configure(num_units, forget_bias, cell_clip, use_peephole)
        self.input_spec = InputSpec(ndim=2)

    def call(self, inputs: Any, state: Any) -> Any:
        c, h = state
        step = raw.LSTMBlockCell(inputs, c, h, *self._op_weights(), **self._op_options)
        return step.h, LSTMStateTuple(step.cs, step.h)


class GRUBlockCell(UnitSizes, LayerRNNCell):
    """A GRU whose variables are `w_ru`, `b_ru`, `w_c` and `b_c`."""

    _variable_names = ("w_ru", "b_ru"), ("w_c", "b_c")

    def __init__(self, num_units: Any = None, cell_size: Any = None, reuse: Any = None, name: Any = "gru_cell") -> None:
        super().__init__(_reuse=reuse, name=name)
        if (num_units is None) == (cell_size is None):
            raise ValueError("Give num_units or its old name cell_size, but not both.")
        self._num_units, self.input_spec = num_units or cell_size, InputSpec(ndim=2)

    def build(self, input_shape: Any) -> None:
        depth, units = input_depth(input_shape) + self._num_units, self._num_units
        self._kernels, self._biases = [], []
        for (kernel, bias), width, start in zip(self._variable_names, (2 * units, units), (1.0, 0.0)):
            self._kernels.append(self.add_weight(kernel, [depth, width]))
            self._biases.append(self.add_weight(bias, [width], initializer=ops.constant_initializer(start)))
        self.built = True

    def call(self, inputs: Any, h_prev: Any) -> Any:
        h_prev.shape.assert_is_compatible_with([None, self._num_units])
        output = raw.GRUBlockCell(inputs, h_prev, *self._kernels, *self._biases).h
        return output, output


class GRUBlockCellV2(GRUBlockCell):
    """A GRU with the variables of `GRUCell`."""

    _variable_names = ("gates/kernel", "gates/bias"), ("candidate/kernel", "candidate/bias")


class LSTMBlockWrapper(Layer):
    """An LSTM over a whole sequence whose first axis is time. Subclasses compute every step's memory and output."""

    @property
    @abc.abstractmethod
    def num_units(self) -> Any:
        """The size of the memory and of the output."""

    @abc.abstractmethod
    def _call_cell(self, inputs: Any, initial_cell_state: Any, initial_output: Any, dtype: Any, lengths: Any) -> Any:
        """Return the stacked memories and outputs."""

    def call(self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None) -> Any:
        listed = isinstance(inputs, list)
        inputs = ops.stack(inputs) if listed else inputs
        batch, steps = (inputs.shape.with_rank(3)[axis].value or ops.shape(inputs)[axis] for axis in (1, 0))
        if initial_state is None:
            if dtype is None:
                raise ValueError("Without an initial_state, a dtype is needed.")
            initial_state = [ops.zeros(ops.stack([batch, self.num_units]), dtype)] * 2
        (c, h), dtype = initial_state, dtype or initial_state[0].dtype
        lengths = None if sequence_length is None else ops.convert_to_tensor(sequence_length)
        memories, outputs = self._call_cell(inputs, c, h, dtype, lengths)
        if lengths is None:
            last = [memories[-1], outputs[-1]]
        else:
            mask = ops.transpose(ops.sequence_mask(lengths, steps, dtype), [1, 0])
            outputs *= ops.tile(ops.expand_dims(mask, -1), [1, 1, self.num_units])
            histories = [ops.concat([ops.expand_dims(a, 0), b], 0) for a, b in ((c, memories), (h, outputs))]
            last = [ops.gather_nd(x, ops.stack([lengths, ops.range(batch, dtype=lengths.dtype)], 1)) for x in histories]
        return ops.unstack(outputs) if listed else outputs, LSTMStateTuple(*last)


class LSTMBlockFusedCell(_BlockWeights, LSTMBlockWrapper):
    """An LSTM that runs a whole sequence as one op."""

    def __init__(
        self,
        num_units: Any,
        forget_bias: float = 1.0,
        cell_clip: Any = None,
        use_peephole: bool = False,
        reuse: Any = None,
        dtype: Any = None,
        name: Any = "lstm_fused_cell",
    ) -> None:
        super().__init__(_reuse=reuse, name=name, dtype=dtype)
        self._configure(num_units, forget_bias, cell_clip, use_peephole)

    @property
    def num_units(self) -> Any:
        return self._num_units

    def _call_cell(self, inputs: Any, initial_cell_state: Any, initial_output: Any, dtype: Any, lengths: Any) -> Any:
        steps, weights = inputs.shape[0].value or ops.shape(inputs)[0], self._op_weights()
        longest = ops.cast(steps if lengths is None else ops.reduce_max(lengths), dtypes.int64)
        result = raw.BlockLSTM(longest, inputs, initial_cell_state, initial_output, *weights, **self._op_options)
        return result.cs, result.h


class FusedRNNCell(abc.ABC):
    """A recurrent net that is called once, on a list of steps or a tensor whose first axis is time."""

    @abc.abstractmethod
    def __call__(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None, scope: Any = None
    ) -> Any:
        """Return the outputs, in the form of the inputs, and the last state."""


class FusedRNNCellAdaptor(FusedRNNCell):
    """An ordinary cell as a fused one."""

    def __init__(self, cell: Any, use_dynamic_rnn: bool = False) -> None:
        self._cell, self._dynamic = cell, use_dynamic_rnn

    def __call__(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None, scope: Any = None
    ) -> Any:
        listed = isinstance(inputs, list)
        options = {"initial_state": initial_state, "dtype": dtype, "sequence_length": sequence_length, "scope": scope}
        if self._dynamic:
            outputs, state = nn.dynamic_rnn(
                self._cell, ops.stack(inputs) if listed else inputs, time_major=True, **options
            )
            return ops.unstack(outputs) if listed else outputs, state
        outputs, state = nn.static_rnn(self._cell, inputs if listed else ops.unstack(inputs), **options)
        return outputs if listed else ops.stack(outputs), state


def _reversed(steps: Any, lengths: Any) -> list[Any] | Tensor:
    if isinstance(steps, list):
        return steps[::-1]
    return ops.reverse(steps, [0]) if lengths is None else ops.reverse_sequence(steps, lengths, 0, 1)


class TimeReversedFusedRNN(FusedRNNCell):
    """A fused cell run from the last step to the first."""

    def __init__(self, cell: Any) -> None:
        self._cell = cell

    def __call__(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None, scope: Any = None
    ) -> Any:
        options = {"initial_state": initial_state, "dtype": dtype, "sequence_length": sequence_length, "scope": scope}
        outputs, state = self._cell(_reversed(inputs, sequence_length), **options)
        return _reversed(outputs, sequence_length), state
