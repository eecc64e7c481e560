"""`tf.py_function`: eager code as a differentiable node of a graph."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tf1compat import ops
from tf1compat.eager.context import eager_mode
from tf1compat.eager.tensors import EagerTensor
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import executing_eagerly
from tf1compat.graph.dtypes import DType
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.kernels.backend import Array


class _RecordedCall(NamedTuple):
    tape: Any
    inputs: list[Any]
    outputs: list[Any]


class _EagerFunction:
    """The Python function of one node. Once it has a gradient node, it keeps the tape of its latest call."""

    def __init__(self, func: Callable[..., Any], output_dtypes: list[DType]) -> None:
        self._func, self._output_dtypes = func, output_dtypes
        self.input_dtypes: list[DType] = []
        self._has_gradient = False
        self._latest_call: _RecordedCall | None = None

    def call(self, inputs: Sequence[Tensor]) -> list[Any]:
        """Call the function on eager tensors, and convert its results."""
        result = self._func(*inputs)
        values = list(result) if isinstance(result, list | tuple) else [] if result is None else [result]
        if self._output_dtypes and len(values) != len(self._output_dtypes):
            raise ValueError(f"The function returned {len(values)} values, but Tout has {len(self._output_dtypes)}.")
        return [ops.convert_to_tensor(value, dtype) for value, dtype in zip(values, self._output_dtypes)]

    def _to_tensors(self, arrays: Sequence[Array]) -> list[EagerTensor]:
        return list(map(EagerTensor.from_fetched, arrays, self.input_dtypes))

    def _record_call(self, inputs: list[Any]) -> _RecordedCall:
        with ops.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(inputs)
            return _RecordedCall(tape, inputs, self.call(inputs))

    def run_forward(self, *arrays: Array) -> list[Array]:
        with eager_mode():
            if not self._has_gradient:
                return [output.numpy() for output in self.call(self._to_tensors(arrays))]
            self._latest_call = call = self._record_call(self._to_tensors(arrays))
            return [output.numpy() for output in call.outputs]

    def _run_backward(self, indices: list[int], *arrays: Array) -> list[Array]:
        count = len(self.input_dtypes)
        call, self._latest_call = self._latest_call, None
        with eager_mode():
            # Inside a loop, the latest call is not the one being differentiated.
            if call is None or not all(map(np.array_equal, call.inputs, arrays[:count])):
                call = self._record_call(self._to_tensors(arrays[:count]))
            targets = [output for output in call.outputs if _is_differentiable(output)]
            sources = [call.inputs[index] for index in indices]
            gradients = call.tape.gradient(targets, sources, arrays[count:], unconnected_gradients="zero")
            return [ops.convert_to_tensor(gradient).numpy() for gradient in gradients]  # type: ignore[attr-defined]

    def build_gradient(self, op: Operation, *output_gradients: Any) -> list[Tensor | None]:
        """Add the node that differentiates the function."""
        self._has_gradient = True
        indices = [index for index, tensor in enumerate(op.inputs) if _is_differentiable(tensor)]
        weights = [g for g, output in zip(output_gradients, op.outputs) if _is_differentiable(output)]
        with op.graph.control_dependencies([] if op.context else [op]):
            gradients = ops.py_func(
                lambda *arrays: self._run_backward(indices, *arrays),
                [*op.inputs, *weights],
                [self.input_dtypes[index] for index in indices],
            )
        by_index = dict(zip(indices, gradients))
        return [by_index.get(index) for index in range(len(op.inputs))]


def _is_differentiable(tensor: Tensor) -> bool:
    return tensor.dtype.is_floating or tensor.dtype.is_complex


def py_function(func: Callable[..., Any], inp: Any, Tout: Any, name: str | None = None) -> Any:
    """Call `func` on eager tensors when the node runs, and convert its results to `Tout`."""
    if not callable(func):
        raise ValueError(f"func must be callable, not {type(func).__name__}.")
    function = _EagerFunction(func, [dtypes.as_dtype(dtype) for dtype in nest.flatten(Tout)])
    inputs = [ops.convert_to_tensor(value) for value in inp]
    if executing_eagerly():
        outputs = function.call(inputs)
        return (outputs or None) if isinstance(Tout, list | tuple) else outputs[0]
    function.input_dtypes = [tensor.dtype.base_dtype for tensor in inputs]
    result = ops.py_func(function.run_forward, inputs, Tout, name=name or "EagerPyFunc")
    if not isinstance(result, Operation):
        nest.flatten(result)[0].op.gradient = function.build_gradient
    return result
