"""The plain, GRU and LSTM cells."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.keras import activations, initializers
from tf1compat.layers.base import InputSpec
from tf1compat.nn.recurrent.cell_base import LayerRNNCell, LSTMSizes, UnitSizes, input_depth


def clipped(x: Tensor, limit: Any) -> Tensor:
    """Return `x` within plus or minus `limit`, if there is one."""
    return x if limit is None else ops.clip_by_value(x, -limit, limit)


class StandardCell(UnitSizes, LayerRNNCell):
    """A cell made of affine maps of its input and last output, and an activation."""

    def __init__(
        self,
        num_units: Any,
        activation: Any = None,
        reuse: Any = None,
        name: Any = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(_reuse=reuse, name=name, dtype=dtype, **kwargs)
        self.input_spec = InputSpec(ndim=2)
        self._num_units = num_units
        self._activation = activations.get(activation) if activation else ops.tanh

    def _add_affine(
        self, prefix: str, inputs_shape: Any, blocks: int, kernel: Any = None, bias: Any = None, partitioner: Any = None
    ) -> tuple[Any, Any]:
        """Make the kernel and bias that map the input and the last output to `blocks` values per unit."""
        if self.dtype and not (dtypes.as_dtype(self.dtype).is_floating or dtypes.as_dtype(self.dtype).is_complex):
            raise ValueError(f"A recurrent cell needs floating-point inputs, not {self.dtype}.")
        shape = [input_depth(inputs_shape) + self.output_size, blocks * self._num_units]
        return (
            self.add_weight(prefix + "kernel", shape, initializer=kernel, partitioner=partitioner),
            self.add_weight(prefix + "bias", shape[1:], initializer=bias or ops.zeros_initializer()),
        )

    def _affine(self, inputs: Any, state: Any, kernel: Any, bias: Any) -> Tensor:
        return nn.bias_add(ops.matmul(ops.concat([inputs, state], 1), kernel), bias)


class BasicRNNCell(StandardCell):
    """Outputs, and keeps as its state, `activation([input, state] @ kernel + bias)`."""

    def build(self, inputs_shape: Any) -> None:
        self._kernel, self._bias = self._add_affine("", inputs_shape, 1)
        self.built = True

    def call(self, inputs: Any, state: Any) -> Any:
        output = self._activation(self._affine(inputs, state, self._kernel, self._bias))
        return output, output


class GRUCell(StandardCell):
    """The gated recurrent unit. Its gates are ordered reset, update."""

    def __init__(
        self,
        num_units: Any,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: Any = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype, **kwargs)
        self._kernel_initializer = initializers.get(kernel_initializer)
        self._bias_initializer = initializers.get(bias_initializer)

    def build(self, inputs_shape: Any) -> None:
        kernel, bias = self._kernel_initializer, self._bias_initializer
        open_gates = bias or ops.constant_initializer(1.0)
        self._gate_kernel, self._gate_bias = self._add_affine("gates/", inputs_shape, 2, kernel, open_gates)
        self._candidate_kernel, self._candidate_bias = self._add_affine("candidate/", inputs_shape, 1, kernel, bias)
        self.built = True

    def call(self, inputs: Any, state: Any) -> Any:
        reset, update = ops.split(ops.sigmoid(self._affine(inputs, state, self._gate_kernel, self._gate_bias)), 2, 1)
        candidate = self._activation(self._affine(inputs, reset * state, self._candidate_kernel, self._candidate_bias))
        output = update * state + (1 - update) * candidate
        return output, output


class BasicLSTMCell(LSTMSizes, StandardCell):
    """The LSTM without extras. Its gates are ordered input, candidate, forget, output."""

    def __init__(
        self,
        num_units: Any,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: Any = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype, **kwargs)
        self._forget_bias, self._state_is_tuple = forget_bias, state_is_tuple

    def build(self, inputs_shape: Any) -> None:
        self._kernel, self._bias = self._add_affine("", inputs_shape, 4)
        self.built = True

    def call(self, inputs: Any, state: Any) -> Any:
        axis = ops.constant(1)
        c, h = state if self._state_is_tuple else ops.split(state, 2, axis)
        write, candidate, keep, show = ops.split(self._affine(inputs, h, self._kernel, self._bias), 4, axis)
        kept = ops.multiply(c, ops.sigmoid(ops.add(keep, ops.constant(self._forget_bias, keep.dtype))))
        c = ops.add(kept, ops.multiply(ops.sigmoid(write), self._activation(candidate)))
        h = ops.multiply(self._activation(c), ops.sigmoid(show))
        return h, self._join_state(c, h)


class LSTMCell(LSTMSizes, StandardCell):
    """The LSTM with optional peepholes, clipping and a projection of its output."""

    def __init__(
        self,
        num_units: Any,
        use_peepholes: bool = False,
        cell_clip: Any = None,
        initializer: Any = None,
        num_proj: Any = None,
        proj_clip: Any = None,
        num_unit_shards: Any = None,
        num_proj_shards: Any = None,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: Any = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype, **kwargs)
        self._use_peepholes, self._initializer = use_peepholes, initializers.get(initializer)
        self._cell_clip, self._proj_clip, self._num_proj = cell_clip, proj_clip, num_proj
        self._num_unit_shards, self._num_proj_shards = num_unit_shards, num_proj_shards
        self._forget_bias, self._state_is_tuple = forget_bias, state_is_tuple

    def build(self, inputs_shape: Any) -> None:
        units, fill = self._num_units, self._initializer
        unit_parts, proj_parts = (
            None if count is None else ops.fixed_size_partitioner(count)
            for count in (self._num_unit_shards, self._num_proj_shards)
        )
        self._kernel, self._bias = self._add_affine("", inputs_shape, 4, fill, partitioner=unit_parts)
        if self._use_peepholes:
            self._w_f_diag, self._w_i_diag, self._w_o_diag = (
                self.add_weight(f"w_{gate}_diag", [units], initializer=fill) for gate in "fio"
            )
        if self._num_proj is not None:
            shape = [units, self._num_proj]
            self._proj_kernel = self.add_weight("projection/kernel", shape, initializer=fill, partitioner=proj_parts)
        self.built = True

    def call(self, inputs: Any, state: Any) -> Any:
        c, h = self._split_state(state)
        write, candidate, keep, show = ops.split(self._affine(inputs, h, self._kernel, self._bias), 4, 1)
        peeps = self._use_peepholes
        keep += self._forget_bias
        kept = ops.sigmoid(keep + self._w_f_diag * c if peeps else keep) * c
        written = ops.sigmoid(write + self._w_i_diag * c if peeps else write) * self._activation(candidate)
        c = clipped(kept + written, self._cell_clip)
        h = ops.sigmoid(show + self._w_o_diag * c if peeps else show) * self._activation(c)
        if self._num_proj is not None:
            h = clipped(ops.matmul(h, self._proj_kernel), self._proj_clip)
        return h, self._join_state(c, h)
