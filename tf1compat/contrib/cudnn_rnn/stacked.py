"""cuDNN's stacked recurrent layers, on any device.

TF keeps their weights in one opaque vector, and saves it as the variables of the compatible cells. Here those are the
variables, except that where cuDNN adds two biases, both are trained, and only their sum is saved.
"""

import functools
from typing import Any

from tf1compat import layers, nn, ops
from tf1compat.contrib.cudnn_rnn.compatible import CudnnCompatibleGRUCell, CudnnCompatibleLSTMCell
from tf1compat.graph import dtypes
from tf1compat.graph.shapes import TensorShape
from tf1compat.nn.recurrent.cell_base import LSTMStateTuple, input_depth
from tf1compat.nn.recurrent.cells import BasicRNNCell
from tf1compat.train.saving.variable_sums import VariableSum


class _Stack(layers.Layer):
    rnn_mode: str
    _cell_name: str
    _states = 1

    def __init__(
        self,
        num_layers: int,
        num_units: int,
        input_mode: str = "linear_input",
        direction: str = "unidirectional",
        dropout: float = 0.0,
        seed: int | None = None,
        dtype: Any = dtypes.float32,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: Any = None,
    ) -> None:
        super().__init__(dtype=dtype, name=name)
        if direction not in ("unidirectional", "bidirectional"):
            raise ValueError(f"direction is 'unidirectional' or 'bidirectional', not {direction!r}.")
        if input_mode not in ("linear_input", "skip_input", "auto_select"):
            raise ValueError(f"input_mode is 'linear_input', 'skip_input' or 'auto_select', not {input_mode!r}.")
        if dtype not in (dtypes.float16, dtypes.float32, dtypes.float64):
            raise ValueError(f"dtype must be float16, float32 or float64, not {dtype!r}.")
        self.num_layers, self.num_units, self.input_mode, self.direction = num_layers, num_units, input_mode, direction
        self.num_dirs, self._dropout, self._seed = 1 + (direction == "bidirectional"), dropout, seed
        self._kernel_initializer = kernel_initializer or ops.glorot_uniform_initializer(seed)
        self._bias_initializer = bias_initializer or ops.zeros_initializer()
        self._bias_sums: list[VariableSum] = []

    def _cell(self) -> Any:
        raise NotImplementedError

    def state_shape(self, batch_size: Any) -> tuple[list[Any], ...]:
        """Return the shape of each state: the output, and for an LSTM then the memory."""
        return ([self.num_layers * self.num_dirs, batch_size, self.num_units],) * self._states

    def _layer_scope(self, layer: int) -> str:
        if self.num_dirs == 1:
            return f"rnn/multi_rnn_cell/cell_{layer}"
        return f"stack_bidirectional_rnn/cell_{layer}/bidirectional_rnn"

    def _first_kernel(self, rows: list[int], gates: int, *_: Any, **__: Any) -> Any:
        """Draw each of cuDNN's matrices by itself, since an initializer's scale depends on the shape."""
        draw = functools.partial(self._kernel_initializer, dtype=dtypes.as_dtype(self.dtype))
        return ops.transpose(
            ops.concat([ops.concat([draw((self.num_units, n)) for n in rows], 1) for _ in range(gates)], 0)
        )

    def _first_bias(self, gates: int, *_: Any, **__: Any) -> Any:
        draw = functools.partial(self._bias_initializer, [self.num_units], dtype=dtypes.as_dtype(self.dtype))
        return ops.concat([draw() for _ in range(gates)], 0)

    def _affine_maps(self, depth: int) -> dict[str, tuple[list[int], int]]:
        """Return, by the prefix of its variables, the widths of each map's inputs and its number of gates."""
        return {"": ([depth, self.num_units], 1)}

    def build(self, input_shape: Any) -> None:
        if self.built:
            return
        self.input_size = input_depth(TensorShape(input_shape).with_rank(3)[1:])
        if self.input_mode == "skip_input" or (self.input_mode == "auto_select" and self.input_size == self.num_units):
            raise NotImplementedError(
                f"tf1compat always projects the input, and input_mode={self.input_mode!r} doesn't."
            )
        self.input_spec = layers.InputSpec(ndim=3, axes={-1: self.input_size})
        for layer in range(self.num_layers):
            maps = self._affine_maps(self.num_dirs * self.num_units if layer else self.input_size)
            for way in [""] if self.num_dirs == 1 else ["fw/", "bw/"]:
                for prefix, (rows, gates) in maps.items():
                    path, width = f"{self._layer_scope(layer)}/{way}{self._cell_name}/{prefix}", gates * self.num_units
                    kernel = functools.partial(self._first_kernel, rows, gates)
                    self.add_weight(path + "kernel", [sum(rows), width], initializer=kernel)
                    bias = functools.partial(self._first_bias, gates)
                    names = ["bias", "recurrent_bias"][: len(rows)]
                    biases = [self.add_weight(path + name, [width], initializer=bias) for name in names]
                    if len(biases) > 1:
                        self._bias_sums.append(VariableSum(*biases))
        self.built = True

    def call(
        self,
        inputs: Any,
        initial_state: Any = None,
        sequence_lengths: Any = None,
        time_major: bool = True,
        training: Any = True,
    ) -> tuple[Any, tuple[Any, ...]]:
        if initial_state is None:
            axis = int(time_major)
            batch = inputs.shape[axis].value or ops.shape(inputs)[axis]
            initial_state = tuple(ops.zeros(shape, self.dtype) for shape in self.state_shape(batch))
        if not isinstance(initial_state, tuple) or len(initial_state) != self._states:
            raise TypeError(f"initial_state must be a tuple of {self._states}, not {initial_state!r}.")
        count, paired = self.num_layers * self.num_dirs, self._states == 2
        parts = [ops.unstack(ops.convert_to_tensor(state, self.dtype), count) for state in initial_state]
        firsts = iter([LSTMStateTuple(c, h) for h, c in zip(*parts)] if paired else parts[0])
        lasts: list[Any] = []
        totals = {each.members[0].name: ops.add(*each.members) for each in self._bias_sums}

        def get_summed_variable(getter: Any, *args: Any, **kwargs: Any) -> Any:
            variable = getter(*args, **kwargs)
            return totals.get(variable.name, variable)

        for layer in range(self.num_layers):
            if layer and self._dropout:
                inputs = layers.dropout(
                    inputs, self._dropout, seed=self._seed and self._seed + layer, training=training
                )
            with ops.variable_scope(self._layer_scope(layer), reuse=True, custom_getter=get_summed_variable) as scope:
                options: dict[str, Any] = {"time_major": time_major, "scope": scope}
                if self.num_dirs == 1:
                    inputs, last = nn.dynamic_rnn(self._cell(), inputs, sequence_lengths, next(firsts), **options)
                    lasts.append(last)
                else:
                    both, last = nn.bidirectional_dynamic_rnn(
                        self._cell(), self._cell(), inputs, sequence_lengths, next(firsts), next(firsts), **options
                    )
                    inputs = ops.concat(both, 2)
                    lasts += last
        kinds = [[last.h for last in lasts], [last.c for last in lasts]] if paired else [lasts]
        return inputs, tuple(ops.stack(kind) for kind in kinds)


class CudnnLSTM(_Stack):
    """Layers of LSTMs. The state is `(h, c)`."""

    rnn_mode, _cell_name, _states = "lstm", "cudnn_compatible_lstm_cell", 2

    def _cell(self) -> Any:
        return CudnnCompatibleLSTMCell(self.num_units, reuse=True)

    def _affine_maps(self, depth: int) -> dict[str, tuple[list[int], int]]:
        return {"": ([depth, self.num_units], 4)}


class CudnnGRU(_Stack):
    """Layers of GRUs. The state is `(h,)`."""

    rnn_mode, _cell_name = "gru", "cudnn_compatible_gru_cell"

    def _cell(self) -> Any:
        return CudnnCompatibleGRUCell(self.num_units, reuse=True)

    def _affine_maps(self, depth: int) -> dict[str, tuple[list[int], int]]:
        return {
            "gates/": ([depth, self.num_units], 2),
            "candidate/input_projection/": ([depth], 1),
            "candidate/hidden_projection/": ([self.num_units], 1),
        }


class CudnnRNNTanh(_Stack):
    """Layers of plain recurrent nets with tanh."""

    rnn_mode, _cell_name = "rnn_tanh", "basic_rnn_cell"

    def _cell(self) -> Any:
        return BasicRNNCell(self.num_units, ops.tanh, reuse=True)


class CudnnRNNRelu(_Stack):
    """Layers of plain recurrent nets with ReLU."""

    rnn_mode, _cell_name = "rnn_relu", "basic_rnn_cell"

    def _cell(self) -> Any:
        return BasicRNNCell(self.num_units, nn.relu, reuse=True)
