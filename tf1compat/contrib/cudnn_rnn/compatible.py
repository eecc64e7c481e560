"""Cells that read the checkpoints of cuDNN's recurrent layers."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib.rnn.fused import LSTMBlockCell
from tf1compat.nn.recurrent.cell_base import input_depth
from tf1compat.nn.recurrent.cells import GRUCell


class CudnnCompatibleLSTMCell(LSTMBlockCell):
    """An LSTM without a forget bias."""

    def __init__(self, num_units: Any, reuse: Any = None) -> None:
        super().__init__(num_units, forget_bias=0, reuse=reuse, name="cudnn_compatible_lstm_cell")


class CudnnCompatibleGRUCell(GRUCell):
    """A GRU that applies its reset gate after the product with the state."""

    def __init__(self, num_units: Any, reuse: Any = None, kernel_initializer: Any = None) -> None:
        super().__init__(num_units, reuse=reuse, kernel_initializer=kernel_initializer)

    def build(self, inputs_shape: Any) -> None:
        units, fill = self._num_units, self._kernel_initializer
        self._gates = self._add_affine("gates/", inputs_shape, 2, fill, ops.constant_initializer(1.0))
        depths = {"candidate/input_projection/": input_depth(inputs_shape), "candidate/hidden_projection/": units}
        self._kernels = [self.add_weight(name + "kernel", [n, units], initializer=fill) for name, n in depths.items()]
        self._biases = [self.add_weight(name + "bias", [units], initializer=ops.zeros_initializer()) for name in depths]
        self.built = True

    def call(self, inputs: Any, state: Any) -> Any:
        reset, update = ops.split(ops.sigmoid(self._affine(inputs, state, *self._gates)), 2, 1)
        new, old = map(nn.bias_add, map(ops.matmul, (inputs, state), self._kernels), self._biases)
        candidate = self._activation(new + reset * old)
        output = (1 - update) * candidate + update * state
        return output, output
