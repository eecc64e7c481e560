"""Relatives of the LSTM."""

import functools
from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib import layers
from tf1compat.contrib.rnn.projecting import Projecting
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.nn.recurrent.cell_base import LayerRNNCell, LSTMSizes, LSTMStateTuple, RNNCell, input_depth
from tf1compat.nn.recurrent.cells import clipped

_ZEROS = ops.constant_initializer(0.0)


def _normalised(gain: float, shift: float, x: Tensor, scope: str) -> Tensor:
    with ops.variable_scope(scope):
        for name, start in ("gamma", gain), ("beta", shift):
            ops.get_variable(name, x.shape[-1:], x.dtype, ops.constant_initializer(start))
    return layers.layer_norm(x, reuse=True, scope=scope)


def sharded_matrix(name: str, shape: list[int], dtype: Any, shards: int) -> Any:
    """Return a matrix whose rows are spread over the variables `name_0`, `name_1` and so on."""
    if shards > shape[0]:
        raise ValueError(f"A matrix of {shape[0]} rows cannot have {shards} shards.")
    rows = [len(range(index, shape[0], shards)) for index in range(shards)]
    parts = [ops.get_variable(f"{name}_{index}", [count, shape[1]], dtype) for index, count in enumerate(rows)]
    return parts[0] if shards == 1 else ops.concat(parts, 0)


class LayerNormBasicLSTMCell(LSTMSizes, RNNCell):
    """An LSTM with layer normalisation, and dropout on its candidate. `input_size` is unused, as in TF."""

    def __init__(
        self,
        num_units: Any,
        forget_bias: float = 1.0,
        input_size: Any = None,
        activation: Any = ops.tanh,
        layer_norm: bool = True,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
        dropout_keep_prob: Any = 1.0,
        dropout_prob_seed: Any = None,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._forget_bias, self._activation = num_units, forget_bias, activation
        self._keep_prob, self._seed = dropout_keep_prob, dropout_prob_seed
        self._norm = functools.partial(_normalised, norm_gain, norm_shift) if layer_norm else None

    def call(self, inputs: Any, state: Any) -> Any:
        c, joined, width = state[0], ops.concat([inputs, state[1]], 1), 4 * self._num_units
        mixed = ops.matmul(joined, ops.get_variable("kernel", [input_depth(joined.shape), width], joined.dtype))
        if self._norm:
            gates = list(map(self._norm, ops.split(mixed, 4, 1), ("input", "transform", "forget", "output")))
        else:
            gates = ops.split(nn.bias_add(mixed, ops.get_variable("bias", [width], joined.dtype)), 4, 1)
        write, candidate, keep, show = gates
        candidate = self._activation(candidate)
        if not isinstance(self._keep_prob, float) or self._keep_prob < 1:
            candidate = nn.dropout(candidate, self._keep_prob, seed=self._seed)
        c = c * ops.sigmoid(keep + self._forget_bias) + ops.sigmoid(write) * candidate
        c = self._norm(c, "state") if self._norm else c
        h = self._activation(c) * ops.sigmoid(show)
        return h, LSTMStateTuple(c, h)


class CoupledInputForgetGateLSTMCell(LSTMSizes, RNNCell):
    """An LSTM that writes as much as it forgets. `initializer` is unused, as in TF."""

    def __init__(
        self,
        num_units: Any,
        use_peepholes: bool = False,
        initializer: Any = None,
        num_proj: Any = None,
        proj_clip: Any = None,
        num_unit_shards: int = 1,
        num_proj_shards: int = 1,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = ops.tanh,
        reuse: Any = None,
        layer_norm: bool = False,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._num_proj, self._state_is_tuple = num_units, num_proj, state_is_tuple
        self._use_peepholes, self._proj_clip, self._shards = (
            use_peepholes,
            proj_clip,
            (num_unit_shards, num_proj_shards),
        )
        self._forget_bias, self._activation = forget_bias, activation
        self._norm = functools.partial(_normalised, norm_gain, norm_shift) if layer_norm else None

    def call(self, inputs: Any, state: Any) -> Any:
        (c, h), units, dtype = self._split_state(state), self._num_units, inputs.dtype
        kernel = sharded_matrix("W", [input_depth(inputs.shape) + self.output_size, 3 * units], dtype, self._shards[0])
        bias = ops.get_variable("B", [3 * units], dtype, ops.zeros_initializer())
        mixed = ops.matmul(ops.concat([inputs, h], 1), kernel)
        if self._norm:
            candidate, keep, show = map(self._norm, ops.split(mixed, 3, 1), ("transform", "forget", "output"))
        else:
            candidate, keep, show = ops.split(nn.bias_add(mixed, bias), 3, 1)
        peeps = [ops.get_variable(f"W_{gate}_diag", [units], dtype) for gate in "FO" if self._use_peepholes]
        keep += self._forget_bias
        keep = ops.sigmoid(keep + peeps[0] * c if peeps else keep)
        c = keep * c + (1 - keep) * self._activation(candidate)
        c = self._norm(c, "state") if self._norm else c
        h = ops.sigmoid(show + peeps[1] * c if peeps else show) * self._activation(c)
        if self._num_proj is not None:
            projection = sharded_matrix("W_P", [units, self._num_proj], dtype, self._shards[1])
            h = clipped(ops.matmul(h, projection), self._proj_clip)
        return h, self._join_state(c, h)


class NASCell(LSTMSizes, LayerRNNCell):
    """The cell that Zoph and Le found by architecture search."""

    def __init__(
        self, num_units: Any, num_proj: Any = None, use_bias: bool = False, reuse: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(_reuse=reuse, **kwargs)
        self._num_units, self._num_proj, self._use_bias = num_units, num_proj, use_bias

    def build(self, inputs_shape: Any) -> None:
        width = 8 * self._num_units
        self.recurrent_kernel = self.add_weight("recurrent_kernel", [self.output_size, width])
        self.kernel = self.add_weight("kernel", [input_depth(inputs_shape), width])
        if self._use_bias:
            self.bias = self.add_weight("bias", [width], initializer=ops.zeros_initializer())
        if self._num_proj is not None:
            self.projection_weights = self.add_weight("projection_weights", [self._num_units, self._num_proj])
        self.built = True

    def call(self, inputs: Any, state: Any) -> Any:
        sigmoid, tanh, relu = ops.sigmoid, ops.tanh, nn.relu
        old, new = ops.matmul(state[1], self.recurrent_kernel), ops.matmul(inputs, self.kernel)
        pairs = zip(ops.split(nn.bias_add(old, self.bias) if self._use_bias else old, 8, 1), ops.split(new, 8, 1))
        squashes = sigmoid, relu, sigmoid, relu, tanh, sigmoid, tanh, sigmoid
        x = [squash(b * a if i == 3 else b + a) for i, (squash, (a, b)) in enumerate(zip(squashes, pairs))]
        x = [tanh(x[0] * x[1]), tanh(x[2] + x[3]), tanh(x[4] * x[5]), sigmoid(x[6] + x[7])]
        c = tanh(x[0] + state[0]) * x[1]
        h = tanh(c * tanh(x[2] + x[3]))
        h = h if self._num_proj is None else ops.matmul(h, self.projection_weights)
        return h, LSTMStateTuple(c, h)


class GLSTMCell(LSTMSizes, Projecting):
    """An LSTM whose units fall into groups, each of which sees its own share of the input."""

    def __init__(
        self,
        num_units: Any,
        initializer: Any = None,
        num_proj: Any = None,
        number_of_groups: int = 1,
        forget_bias: float = 1.0,
        activation: Any = ops.tanh,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._num_proj, self._groups = num_units, num_proj, number_of_groups
        self._initializer, self._forget_bias, self._activation = initializer, forget_bias, activation
        self._group_units, self._group_outputs = self._share(num_units), self._share(self.output_size)

    def _share(self, size: int) -> int:
        if size % self._groups:
            raise ValueError(f"The size {size} cannot be shared among {self._groups} groups.")
        return size // self._groups

    def call(self, inputs: Any, state: Any) -> Any:
        batch, groups = inputs.shape[0].value or ops.shape(inputs)[0], []
        sources = (inputs, self._share(input_depth(inputs.shape))), (state[1], self._group_outputs)
        with ops.variable_scope(ops.get_variable_scope(), initializer=self._initializer):
            for group in range(self._groups):
                with ops.variable_scope(f"group{group}"):
                    own = ops.concat([ops.slice(x, [0, group * size], [batch, size]) for x, size in sources], 1)
                    groups.append(ops.split(self._project(str(group), own, 4 * self._group_units, bias=False), 4, 1))
            biases = [ops.get_variable(f"bias_{gate}", [self._num_units], inputs.dtype, _ZEROS) for gate in "ijfo"]
            write, candidate, keep, show = (nn.bias_add(ops.concat(x, 1), b) for x, b in zip(zip(*groups), biases))
        c = ops.sigmoid(keep + self._forget_bias) * state[0] + ops.sigmoid(write) * ops.tanh(candidate)
        h = ops.sigmoid(show) * self._activation(c)
        if self._num_proj is not None:
            with ops.variable_scope("projection"):
                h = self._project("output", h, self._num_proj, bias=False)
        return h, LSTMStateTuple(c, h)


class PhasedLSTMCell(LSTMSizes, Projecting):
    """An LSTM whose units each wake for part of a learnt period. Its input is a pair of times and values."""

    def __init__(
        self,
        num_units: Any,
        use_peepholes: bool = False,
        leak: float = 0.001,
        ratio_on: float = 0.1,
        trainable_ratio_on: bool = True,
        period_init_min: float = 1.0,
        period_init_max: float = 1000.0,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._use_peepholes, self._leak = num_units, use_peepholes, leak
        self._ratio_on, self._trainable_ratio_on = ratio_on, trainable_ratio_on
        self._periods = period_init_min, period_init_max

    def _first_periods(self, shape: Any, dtype: Any, partition_info: Any = None) -> Tensor:
        low, high = map(ops.log, self._periods)
        return ops.exp(ops.random_uniform(shape, low, high, dtype))

    def _openness(self, time: Tensor) -> Tensor:
        variable = functools.partial(ops.get_variable, shape=[self._num_units])
        period = variable("period", initializer=self._first_periods)
        phase = variable("phase", initializer=ops.random_uniform_initializer(0.0, period.initial_value))
        awake = ops.constant_initializer(self._ratio_on)
        awake = variable("ratio_on", initializer=awake, trainable=self._trainable_ratio_on)
        phase, length = ops.cast(phase, time.dtype), ops.cast(period, time.dtype)
        since = time - phase
        cycle = ops.cast((ops.stop_gradient(ops.mod(since, length) - since) + since) / length, period.dtype.base_dtype)
        rising = 2 * cycle / awake
        falling, asleep = 2 - rising, self._leak * cycle
        later = ops.where(cycle < awake, falling, asleep)
        return ops.where(cycle < 0.5 * awake, rising, later)

    def call(self, inputs: Any, state: Any) -> Any:
        (time, x), (old_c, old_h) = inputs, state

        def mixed(scope: str, blocks: int, memory: Any = None) -> Tensor:
            parts = [x, old_h, memory] if self._use_peepholes and memory is not None else [x, old_h]
            with ops.variable_scope(scope):
                return self._project(scope, parts, blocks * self._num_units)

        write, keep = ops.split(ops.sigmoid(mixed("mask_gates", 2, old_c)), 2, 1)
        candidate = ops.tanh(mixed("new_input", 1))
        c = old_c * keep + write * candidate
        show = ops.sigmoid(mixed("output_gate", 1, c))
        h, share = ops.tanh(c) * show, self._openness(time)
        c, h = (share * new + (1 - share) * old for new, old in ((c, old_c), (h, old_h)))
        return h, LSTMStateTuple(c, h)


class ConvLSTMCell(RNNCell):
    """An LSTM over images or other grids, with convolutions for products. `initializers` is unused, as in TF."""

    def __init__(
        self,
        conv_ndims: int,
        input_shape: Any,
        output_channels: int,
        kernel_shape: Any,
        use_bias: bool = True,
        skip_connection: bool = False,
        forget_bias: float = 1.0,
        initializers: Any = None,
        name: Any = "conv_lstm_cell",
    ) -> None:
        super().__init__(name=name)
        if conv_ndims not in (1, 2, 3) or conv_ndims != len(input_shape) - 1:
            raise ValueError(f"input_shape {input_shape} must have conv_ndims, 1 to 3, sizes and then the channels.")
        *self._grid, depth = input_shape
        self._channels, self._skipped = output_channels, depth if skip_connection else 0
        self._kernel_shape, self._use_bias, self._forget_bias = list(kernel_shape), use_bias, forget_bias

    @property
    def state_size(self) -> Any:
        return LSTMStateTuple(*[TensorShape([*self._grid, self._channels])] * 2)

    @property
    def output_size(self) -> Any:
        return TensorShape([*self._grid, self._channels + self._skipped])

    def call(self, inputs: Any, state: Any, scope: Any = None) -> Any:
        (c, h), rank, width = state, len(self._grid), 4 * self._channels
        depth = input_depth(inputs.shape) + input_depth(h.shape)
        kernel = ops.get_variable("kernel", [*self._kernel_shape, depth, width], inputs.dtype)
        convolve, strides = getattr(nn, f"conv{rank}d"), 1 if rank == 1 else [1] * (rank + 2)
        mixed = convolve(ops.concat([inputs, h], rank + 1), kernel, strides, padding="SAME")
        if self._use_bias:
            mixed += ops.get_variable("biases", [width], inputs.dtype, _ZEROS)
        write, candidate, keep, show = ops.split(mixed, 4, rank + 1)
        c = ops.sigmoid(keep + self._forget_bias) * c + ops.sigmoid(write) * ops.tanh(candidate)
        h = ops.tanh(c) * ops.sigmoid(show)
        h = ops.concat([h, inputs], -1) if self._skipped else h
        return h, LSTMStateTuple(c, h)


class Conv1DLSTMCell(ConvLSTMCell):
    """A convolutional LSTM over lines."""

    def __init__(self, name: Any = "conv_1d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(1, name=name, **kwargs)


class Conv2DLSTMCell(ConvLSTMCell):
    """A convolutional LSTM over images."""

    def __init__(self, name: Any = "conv_2d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(2, name=name, **kwargs)


class Conv3DLSTMCell(ConvLSTMCell):
    """A convolutional LSTM over volumes."""

    def __init__(self, name: Any = "conv_3d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(3, name=name, **kwargs)
