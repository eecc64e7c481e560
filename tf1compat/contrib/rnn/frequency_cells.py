"""LSTMs that recur along windows of their input's frequencies as well as along time.

Each takes an `initializer` and does not use it, as in TF.
"""

import collections
from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib.rnn.lstm_variants import sharded_matrix
from tf1compat.graph.nodes import Tensor
from tf1compat.nn.recurrent.cell_base import RNNCell, input_depth
from tf1compat.nn.recurrent.cells import clipped


def _peeping(gate: Tensor, weights: Any, memories: Any) -> Tensor:
    return ops.sigmoid(sum((weight * memory for weight, memory in zip(weights, memories)), gate))


class TimeFreqLSTMCell(RNNCell):
    """An LSTM whose step at each window also sees its output at the window before."""

    def __init__(
        self,
        num_units: Any,
        use_peepholes: bool = False,
        cell_clip: Any = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: Any = None,
        frequency_skip: Any = 1,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self._num_units, self._use_peepholes, self._cell_clip = num_units, use_peepholes, cell_clip
        self._shards, self._forget_bias = num_unit_shards, forget_bias
        self._width, self._stride = feature_size, frequency_skip

    @property
    def state_size(self) -> Any:
        return 2 * self._num_units

    @property
    def output_size(self) -> Any:
        return self._num_units

    def _windows(self, inputs: Any, start: int, end: int) -> list[Tensor]:
        starts = range(start, end - self._width + 1, self._stride)
        return [ops.slice(inputs, [0, first], [-1, self._width]) for first in starts]

    def _weights(self, suffix: str, gates: int, dtype: Any) -> tuple[Any, Any]:
        shape = [self._width + 2 * self._num_units, gates * self._num_units]
        kernel = sharded_matrix(f"W{suffix}", shape, dtype, self._shards)
        return kernel, ops.get_variable(f"B{suffix}", shape[1:], dtype, ops.zeros_initializer())

    def _peepholes(self, gate: str, suffixes: list[str], dtype: Any) -> list[Any]:
        names = [f"W_{gate}_diag{suffix}" for suffix in suffixes if self._use_peepholes]
        return [ops.get_variable(name, [self._num_units], dtype) for name in names]

    def _state_at(self, state: Tensor, window: int) -> list[Tensor]:
        return [ops.slice(state, [0, (2 * window + i) * self._num_units], [-1, self._num_units]) for i in (0, 1)]

    def call(self, inputs: Any, state: Any) -> Any:
        windows = self._windows(inputs, 0, input_depth(inputs.shape))
        kernel, bias = self._weights("", 4, inputs.dtype)
        peeps = {gate: self._peepholes(gate, [""], inputs.dtype) for gate in "FIO"}
        below = ops.zeros([inputs.shape[0].value or ops.shape(inputs)[0], self._num_units], inputs.dtype)
        states: list[Tensor] = []
        for index, window in enumerate(windows):
            c, h = self._state_at(state, index)
            mixed = nn.bias_add(ops.matmul(ops.concat([window, h, below], 1), kernel), bias)
            write, candidate, keep, show = ops.split(mixed, 4, 1)
            kept = _peeping(keep + self._forget_bias, peeps["F"], [c]) * c
            c = clipped(kept + _peeping(write, peeps["I"], [c]) * ops.tanh(candidate), self._cell_clip)
            below = _peeping(show, peeps["O"], [c]) * ops.tanh(c)
            states += c, below
        return ops.concat(states[1::2], 1), ops.concat(states, 1)


class GridLSTMCell(TimeFreqLSTMCell):
    """An LSTM with one memory along frequency and one along time, for each block of windows."""

    _prefixes: tuple[str, ...] = ("state",)

    def __init__(
        self,
        num_units: Any,
        use_peepholes: bool = False,
        share_time_frequency_weights: bool = False,
        cell_clip: Any = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: Any = None,
        frequency_skip: Any = None,
        num_frequency_blocks: Any = None,
        start_freqindex_list: Any = None,
        end_freqindex_list: Any = None,
        couple_input_forget_gates: bool = False,
        state_is_tuple: bool = True,
        reuse: Any = None,
    ) -> None:
        options = num_unit_shards, forget_bias, feature_size, frequency_skip, reuse
        super().__init__(num_units, use_peepholes, cell_clip, initializer, *options)
        if num_frequency_blocks is None:
            raise ValueError("num_frequency_blocks must list the number of windows in each block.")
        self._axes = ["freq"] if share_time_frequency_weights else ["freq", "time"]
        self._counts, self._coupled = list(num_frequency_blocks), couple_input_forget_gates
        self._spans = start_freqindex_list and list(zip(start_freqindex_list, end_freqindex_list, strict=True))
        self._fields = [
            f"{prefix}_f{window:02d}_b{block:02d}_{part}"
            for prefix in self._prefixes
            for block, count in enumerate(self._counts)
            for window in range(count)
            for part in "cm"
        ]
        make_type: Any = collections.namedtuple
        name = type(self).__name__.removesuffix("Cell") + "StateTuple"
        self.state_tuple_type = make_type(name, self._fields) if state_is_tuple else None

    @property
    def output_size(self) -> Any:
        return self._num_units * len(self._fields)

    @property
    def state_size(self) -> Any:
        kind = self.state_tuple_type
        return kind(*[self._num_units] * len(self._fields)) if kind else self.output_size

    def _blocks(self, inputs: Tensor, offset: int = 0) -> list[list[Tensor]]:
        spans, shift = self._spans or [(0, input_depth(inputs.shape))], max(offset, 0)
        inputs = ops.pad(inputs, [[0, 0], [shift - offset, shift]]) if offset else inputs
        blocks = [self._windows(inputs, start + shift, end + shift) for start, end in spans]
        if (found := [len(block) for block in blocks]) != self._counts:
            raise ValueError(f"num_frequency_blocks is {self._counts}, but the input has {found} windows.")
        return blocks

    def _memory(self, gates: list[Tensor], peeps: Any, memories: list[Tensor], own: Tensor) -> Tensor:
        write = _peeping(gates[0], peeps["I"], memories)
        keep = 1.0 - write if self._coupled else _peeping(gates[2] + self._forget_bias, peeps["F"], memories)
        return clipped(keep * own + write * ops.tanh(gates[1]), self._cell_clip)

    def _sweep(self, windows: list[Tensor], block: int, state: Any, prefix: str, batch: Any) -> list[tuple[Any, Any]]:
        """Return the outputs and the new state at each window of one block."""
        letters, dtype, found = "IO" if self._coupled else "FIO", windows[0].dtype, []
        weights = [self._weights(f"_{axis[0]}_{block}", len(letters) + 1, dtype) for axis in self._axes]
        peeps = [
            {gate: self._peepholes(gate, [f"_{axis}{side}_{block}" for side in "ft"], dtype) for gate in letters}
            for axis in self._axes
        ]
        h_below, c_below = (ops.zeros([batch, self._num_units], dtype) for _ in "hc")
        for index, window in enumerate(windows):
            names = [f"{prefix}_f{index:02d}_b{block:02d}_{part}" for part in "cm"]
            c, h = [getattr(state, name) for name in names] if self.state_tuple_type else self._state_at(state, index)
            joined, before = ops.concat([window, h, h_below], 1), [c_below, c]
            gates = [ops.split(nn.bias_add(ops.matmul(joined, w), b), len(letters) + 1, 1) for w, b in weights]
            after = c_below, c = [self._memory(gates[axis], peeps[axis], before, before[axis]) for axis in (0, -1)]
            h_below, h = (_peeping(gates[a][-1], peeps[a]["O"], after) * ops.tanh(after[a]) for a in (0, -1))
            found.append(((h, h_below), (c, h)))
        return found

    def _sweep_all(self, blocks: list[list[Tensor]], state: Any, prefix: str) -> list[tuple[Any, Any]]:
        batch = blocks[0][0].shape[0].value or ops.shape(blocks[0][0])[0]
        return [each for index, block in enumerate(blocks) for each in self._sweep(block, index, state, prefix, batch)]

    def _joined(self, found: list[tuple[Any, Any]]) -> Any:
        outputs, states = ([part for pair in column for part in pair] for column in zip(*found))
        state = self.state_tuple_type(*states) if self.state_tuple_type else ops.concat(states, 1)
        return ops.concat(outputs, 1), state

    def call(self, inputs: Any, state: Any) -> Any:
        return self._joined(self._sweep_all(self._blocks(inputs), state, "state"))


class BidirectionalGridLSTMCell(GridLSTMCell):
    """A grid LSTM that goes both up and down the frequencies."""

    _prefixes = "fwd_state", "bwd_state"

    def __init__(
        self,
        num_units: Any,
        use_peepholes: bool = False,
        share_time_frequency_weights: bool = False,
        cell_clip: Any = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: Any = None,
        frequency_skip: Any = None,
        num_frequency_blocks: Any = None,
        start_freqindex_list: Any = None,
        end_freqindex_list: Any = None,
        couple_input_forget_gates: bool = False,
        backward_slice_offset: int = 0,
        reuse: Any = None,
    ) -> None:
        gates = use_peepholes, share_time_frequency_weights, cell_clip, initializer, num_unit_shards, forget_bias
        windows = feature_size, frequency_skip, num_frequency_blocks, start_freqindex_list, end_freqindex_list
        super().__init__(num_units, *gates, *windows, couple_input_forget_gates, True, reuse)
        self._offset = int(backward_slice_offset)

    def call(self, inputs: Any, state: Any) -> Any:
        up = self._blocks(inputs)
        down = [block[::-1] for block in (self._blocks(inputs, self._offset) if self._offset else up)]
        found = []
        for scope, blocks in ("fwd", up), ("bwd", down):
            with ops.variable_scope(scope):
                found += self._sweep_all(blocks, state, f"{scope}_state")
        return self._joined(found)
