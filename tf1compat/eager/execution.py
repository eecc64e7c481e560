"""Runs one kernel on eager tensors: on NumPy, or through a one-op plan where XLA is necessary or faster."""

import functools
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from tf1compat.eager.recording import recording
from tf1compat.eager.state import get_eager_state
from tf1compat.eager.tensors import EagerOperation, EagerTensor, VariableHandle
from tf1compat.graph import dtypes, errors
from tf1compat.graph.attribute_binding import bind_attributes
from tf1compat.graph.dtypes import DType
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import find_kernel, get_keyword_names, resolve_input_indices
from tf1compat.graph.shapes import TensorShape
from tf1compat.kernels.backend import Array, tracing
from tf1compat.kernels.floating_point import kernel_floating_point
from tf1compat.kernels.invocation import ARGUMENT_ERRORS
from tf1compat.kernels.io.handles import box
from tf1compat.runtime.function import GraphFunction
from tf1compat.runtime.state import RunContext, is_unaliased

MAX_CHECKED_SHAPES = 256
MIN_COMPILED_UPDATE_ELEMENTS = 16_384
_WINDOW_ATTRIBUTES = {"strides", "ksize"}  # convolutions and pooling are several times slower on NumPy
_ignore_numpy_warnings = functools.partial(np.errstate, all="ignore")


class SharedAttributes(dict[str, Any]):
    """The attributes of a PreparedOp. Hashing by identity makes them a cheap part of a `Vjp` op's cache key."""

    __hash__ = object.__hash__  # type: ignore[assignment]


def _convert_result(value: Any, dtype: DType) -> Array:
    """Return a kernel's result as an array or NumPy scalar of `dtype`."""
    if isinstance(value, np.ndarray | np.generic) and not isinstance(value, bytes):
        return value if not dtype.is_numpy_compatible or value.dtype == dtype.numpy else value.astype(dtype.numpy)
    return np.asarray(value, dtype.numpy) if dtype.is_numpy_compatible else box(value)


class PreparedOp:
    """A kernel bound to one set of attributes, with its random state and the input shapes already validated."""

    def __init__(self, op_type: str, attrs: dict[str, Any], input_count: int, output_dtypes: Sequence[DType]) -> None:
        kernel = find_kernel(op_type, attrs)
        if kernel is None:
            raise errors.UnimplementedError(None, None, f"tf1compat has no kernel for the op type '{op_type}'.")
        self.type, self.attrs, self.kernel, self._output_dtypes = (
            op_type,
            SharedAttributes(attrs),
            kernel,
            output_dtypes,
        )
        self._compute = bind_attributes(kernel.compute, attrs, attrs=attrs)
        self._keywords = {"op", "run", "write_enabled"}.intersection(get_keyword_names(kernel.compute))
        self._static_indices = resolve_input_indices(kernel.static_inputs, input_count)
        self._checked_shapes: set[tuple[Any, ...]] = set()
        self._private_state: Array = None
        self._plan: GraphFunction | None = None
        self._update_plans: weakref.WeakKeyDictionary[Tensor, tuple[list[Operation], GraphFunction]] | None = None
        # Host kernels start threads and call Python functions, which must not inherit flush-to-zero.
        self._floating_point_mode = _ignore_numpy_warnings if kernel.host_only else kernel_floating_point
        has_window = not _WINDOW_ATTRIBUTES.isdisjoint(attrs.get("forward_attrs", attrs))
        if kernel.mutated_inputs:
            self._run = self._update_variables
        elif kernel.jax_only or (has_window and not kernel.host_only):
            self._run = self._run_plan
        else:
            self._run = self._advance_state if kernel.create_state else self._call_kernel

    def execute(self, inputs: Sequence[EagerTensor]) -> EagerOperation:
        """Compute the outputs, and record the op on the active tapes."""
        op = EagerOperation(self.type, inputs, [], self.attrs, self.kernel)
        op.prepared = self
        try:
            arrays = [tensor.array for tensor in inputs]
            key = tuple([tensor.static_shape for tensor in inputs])
            for index in self._static_indices:
                key += (arrays[index].tobytes(),)
            if key not in self._checked_shapes:
                self._check_shapes(inputs, key)
            with self._floating_point_mode():
                results = self._run(inputs, arrays)
        except errors.OpError as error:
            raise error.with_traceback(None) from None
        except ARGUMENT_ERRORS as error:
            raise errors.InvalidArgumentError(None, None, f"{error} [Op:{self.type}]") from None
        except MemoryError as error:
            raise errors.ResourceExhaustedError(None, None, f"{error} [Op:{self.type}]") from None
        for value, dtype in zip(results, self._output_dtypes):
            is_converted = type(value) is np.ndarray and value.dtype is dtype.numpy
            op.outputs.append(EagerTensor(value if is_converted else _convert_result(value, dtype), dtype))
        for tape in recording.tapes:
            tape.record(op)
        return op

    def _describe_op(self, inputs: Sequence[EagerTensor]) -> EagerOperation:
        """Return the op as kernels and shape rules see it: its outputs have dtypes but no values."""
        outputs = [Tensor(None, index, dtype) for index, dtype in enumerate(self._output_dtypes)]  # type: ignore[arg-type]
        return EagerOperation(self.type, inputs, outputs, self.attrs, self.kernel)

    def _check_shapes(self, inputs: Sequence[EagerTensor], key: tuple[Any, ...]) -> None:
        if self.kernel.infer_shape:
            self.kernel.infer_shape(self._describe_op(inputs))
        if len(self._checked_shapes) >= MAX_CHECKED_SHAPES:
            self._checked_shapes.clear()
        self._checked_shapes.add(key)

    def _call_kernel(self, inputs: Sequence[EagerTensor], arrays: list[Array]) -> Sequence[Array]:
        if self._keywords:
            context = {"op": self._describe_op(inputs), "run": RunContext(get_eager_state()), "write_enabled": True}
            result = self._compute(np, *arrays, **{name: context[name] for name in self._keywords})
        else:
            result = self._compute(np, *arrays)
        return result if isinstance(result, list | tuple) else (result,)

    def _advance_state(self, inputs: Sequence[EagerTensor], arrays: list[Array]) -> Sequence[Array]:
        """Call a kernel that has private state. As in TF, ops with equal attributes share one random stream."""
        assert self.kernel.create_state
        with get_eager_state().variables.lock:
            if self._private_state is None:
                self._private_state = self.kernel.create_state(self._describe_op(inputs))
            self._private_state, *results = self._call_kernel(inputs, [self._private_state, *arrays])
        return results

    def _update_variables(self, inputs: Sequence[Any], arrays: list[Array]) -> Sequence[Array]:
        state, indices = get_eager_state(), self.kernel.mutated_inputs
        if not all(type(inputs[index]) is VariableHandle for index in indices):
            raise TypeError("the updated input must be a variable")
        nodes = [inputs[index].node for index in indices]
        is_sparse = "write_enabled" in self._keywords
        is_optimizer_update = len(inputs) > 2 and not (is_sparse or self._output_dtypes)
        if self.kernel.jax_only or (is_optimizer_update and arrays[0].size >= MIN_COMPILED_UPDATE_ELEMENTS):
            return self._run_update_plan(inputs, arrays)
        with state.variables.lock:
            arrays.clear()
            # An update of some rows must not copy the table.
            unaliased = [node for node in nodes if is_sparse and is_unaliased(state.variables.arrays, node)]
            tracing.mutable_buffers = {id(state.variables.arrays[node]) for node in unaliased}
            try:
                results = self._call_kernel(inputs, [tensor.array for tensor in inputs])
            finally:
                tracing.mutable_buffers = ()
            state.variables.commit({n: _convert_result(v, n.attrs["dtype"]) for n, v in zip(nodes, results)})
        return results[len(nodes) :]

    def _add_node(self, inputs: Sequence[EagerTensor], keep_variables: bool) -> tuple[list[Tensor], Operation]:
        """Return the placeholders and the node of a new graph that holds only this op."""
        graph = Graph()
        placeholders: list[Tensor] = []
        sources: list[Tensor] = []
        for tensor in inputs:
            is_variable = isinstance(tensor, VariableHandle)
            if is_variable and keep_variables:
                sources.append(tensor)
                continue
            attrs = {"dtype": tensor.op.attrs["dtype"], "shape": TensorShape(None)}
            placeholders += graph.create_op("Placeholder", (), attrs=attrs).outputs
            sources.append(placeholders[-1])
        node = graph.create_op(self.type, sources, self._output_dtypes, attrs=dict(self.attrs))
        graph.eager_captures.clear()  # The plan must not keep the variables alive.
        return placeholders, node

    def _run_plan(self, inputs: Sequence[EagerTensor], arrays: list[Array]) -> Sequence[Array]:
        if self._plan is None:
            placeholders, node = self._add_node(inputs, keep_variables=False)
            self._plan = GraphFunction(placeholders, node.outputs)
        return self._plan(*map(np.asarray, arrays))

    def _run_update_plan(self, inputs: Sequence[Any], arrays: list[Array]) -> Sequence[Array]:
        if self._update_plans is None:
            self._update_plans = weakref.WeakKeyDictionary()
        variables = [tensor.node for tensor in inputs if type(tensor) is VariableHandle]
        planned_variables, plan = self._update_plans.get(inputs[0], ([], None))
        if plan is None or planned_variables != variables:
            placeholders, node = self._add_node(inputs, keep_variables=True)
            with node.graph.control_dependencies([node]):
                done = node.graph.create_op("Const", (), attrs={"value": np.array(True), "dtype": dtypes.bool})
            plan = GraphFunction(placeholders, [*node.outputs, *done.outputs], get_eager_state())
            self._update_plans[inputs[0]] = variables, plan
        arrays.clear()  # A host view of a variable would prevent the donation of its buffer.
        return plan(*[np.asarray(tensor.array) for tensor in inputs if type(tensor) is not VariableHandle])


def read_variable(handle: VariableHandle) -> EagerTensor:
    """Run ReadVariableOp. It computes nothing, so this only wraps the stored array and tells the tapes."""
    attrs = handle.node.attrs
    value = EagerTensor(handle.array, attrs["dtype"])
    for tape in recording.tapes:
        tape.record(EagerOperation("ReadVariableOp", [handle], [value], attrs, find_kernel("ReadVariableOp")))
    return value
