"""Converting a recurrent or convolutional layer's saved weights from another layout: Keras 1's, or cuDNN's."""

from typing import Any

import numpy as np

_GATE_COUNTS = {"LSTM": 4, "CuDNNLSTM": 4, "GRU": 3, "CuDNNGRU": 3}


def _transpose_gates(kernel: np.ndarray, gate_count: int, from_cudnn: bool) -> np.ndarray:
    """cuDNN reads the memory of each gate's [inputs, units] block as a [units, inputs] matrix."""
    blocks = np.hsplit(kernel, gate_count)
    return np.hstack([b.reshape(b.shape[::-1]).T if from_cudnn else b.T.reshape(b.shape) for b in blocks])


def _convert_recurrent(kind: str, values: list[np.ndarray]) -> list[np.ndarray]:
    gate_count = _GATE_COUNTS[kind]
    if len(values) == 3 * gate_count:  # Keras 1 has a kernel, a recurrent kernel and a bias for each gate.
        order = (0, 2, 1, 3) if gate_count == 4 else (0, 1, 2)
        values = [np.concatenate([values[3 * gate + part] for gate in order], -1) for part in range(3)]
    if len(values) != 3:
        return values
    *kernels, bias = values
    width = kernels[1].shape[-1]
    from_cudnn = bias.shape == (2 * width,)
    if from_cudnn == kind.startswith("CuDNN"):
        return values
    if gate_count == 3:
        bias = bias.reshape(2, -1) if from_cudnn else bias.reshape(-1)
    else:
        bias = bias[:width] + bias[width:] if from_cudnn else np.tile(bias / 2, 2)
    return [*(_transpose_gates(kernel, gate_count, from_cudnn) for kernel in kernels), bias]


def convert_weights(layer: Any, values: list[np.ndarray]) -> list[np.ndarray]:
    """Return saved values in the layout that `layer` has."""
    kind = type(layer).__name__
    if kind in _GATE_COUNTS:
        return _convert_recurrent(kind, values)
    if kind == "Bidirectional":
        half = len(values) // 2
        return convert_weights(layer.forward_layer, values[:half]) + convert_weights(
            layer.backward_layer, values[half:]
        )
    if kind == "TimeDistributed":
        return convert_weights(layer.layer, values)
    if kind == "Conv1D" and values and values[0].ndim == 4 and values[0].shape[1] == 1:
        return [values[0][:, 0], *values[1:]]
    return values
