"""A Python function traced into a graph under eager mode, and its execution and differentiation."""

import contextlib
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.eager.graphs import TracingGraph
from tf1compat.eager.recording import record_only_on, recording
from tf1compat.eager.sessions import EagerSession
from tf1compat.eager.state import get_eager_state
from tf1compat.eager.tensors import EagerOperation, EagerTensor
from tf1compat.graph import nest
from tf1compat.graph.composites import Composite
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import OpKind
from tf1compat.ops.autodiff.cotangents import is_flow
from tf1compat.ops.autodiff.rules import has_gradient_type
from tf1compat.ops.functions.effect_order import order_effects


@dataclasses.dataclass
class _Backward:
    """The gradient nodes of a trace."""

    output_gradients: dict[int, Tensor]  # placeholders, by output index
    saved: list[Tensor]  # the forward tensors that the gradient nodes read
    input_gradients: list[Any]  # a tensor, IndexedSlices or None for each argument and captured tensor


def _find_saved_tensors(results: Sequence[Tensor], forward_version: int, graph: TracingGraph) -> list[Tensor] | None:
    """Return the forward tensors to keep for computing `results`, or None if that would repeat a read or effect.

    Tensors inside branches and loops cannot be fetched, so they are recomputed from those outside.
    """
    saved: dict[Tensor, None] = {}
    visited: set[Operation] = set()
    worklist = list(results)
    for tensor in worklist:
        op = tensor.op
        is_forward = op._id <= forward_version
        if op.graph is not graph or op in visited or (op.type == "Const" and op.context is None):
            continue
        if is_forward and op.context is None and op.kind is not OpKind.SWITCH:
            if is_flow(tensor) or not tensor.dtype.is_numpy_compatible:
                return None
            saved[tensor] = None
            continue
        if is_forward and op.kernel and (not op.kernel.pure or op.type in ("ReadVariableOp", "ResourceGather")):
            return None
        if not all(control.outputs for control in op.control_inputs):
            return None
        visited.add(op)
        worklist += [*op.inputs, *(control.outputs[0] for control in op.control_inputs)]
    return list(saved)


def _to_output(value: Any) -> Any:
    """Return a leaf of a function's result as a tensor, a composite of tensors, or None."""
    if value is None or isinstance(value, Operation):
        return None
    if isinstance(value, Composite):
        return value.with_components([_to_output(part) for part in value.components()])
    if hasattr(value, "_variant_tensor"):
        return _VariantOutput(value._type_spec, ops.identity(value._variant_tensor))
    try:
        return ops.identity(value)
    except TypeError, ValueError:
        raise TypeError(f"A tf.function must return tensors or values that convert to them, not {value!r}.") from None


@dataclasses.dataclass
class _VariantOutput(Composite):
    """A dataset or optional among the results of a function."""

    spec: Any
    variant: Tensor

    def components(self) -> list[Any]:
        return [self.variant]

    def with_components(self, tensors: Sequence[Any]) -> Any:
        return self.spec._decode(tensors[0])


class Trace:
    """A graph with its argument placeholders and results, called on eager tensors."""

    def __init__(self, graph: TracingGraph, inputs: list[Tensor], structured_outputs: Any, targets: list[Operation]):
        self.graph, self.inputs, self.structured_outputs, self._targets = graph, inputs, structured_outputs, targets
        self._leaves = nest.flatten(structured_outputs, expand_composites=True)
        self.outputs: list[Tensor] = [leaf for leaf in self._leaves if leaf is not None]
        self._captures: list[Any] = list(graph.eager_captures)
        self._session, self._forward_version = EagerSession(graph), graph.version
        self._backward_functions: dict[tuple[bool, ...], _Backward | None] = {}

    @classmethod
    def build(cls, graph: TracingGraph, inputs: list[Tensor], call: Callable[[], Any], orders_effects: bool) -> Trace:
        """Trace `call`, which uses the placeholders `inputs`. Unordered effects run only if needed."""
        with graph.as_default():
            result = call()
            structured_outputs = nest.map_structure(_to_output, result)
        returned_ops = [leaf for leaf in nest.flatten(result) if isinstance(leaf, Operation) and leaf.graph is graph]
        targets = order_effects(graph.get_operations()) if orders_effects else returned_ops
        trace = cls(graph, inputs, structured_outputs, targets)
        get_eager_state().discard_with(trace, graph)
        return trace

    def find_required_nodes(self) -> list[Operation]:
        """Return the nodes of the graph that a call runs, oldest first."""
        worklist, fed = [*self._targets, *(t.op for t in self.outputs if t not in self.inputs)], set(self.inputs)
        required = set(worklist)
        for op in worklist:
            sources = {*op.control_inputs, *(tensor.op for tensor in op.inputs if tensor not in fed)} - required
            required |= sources
            worklist += sources
        return [op for op in self.graph.get_operations() if op in required]

    def _run(self, fetches: list[Tensor], targets: list[Operation], feeds: dict[Tensor, Any]) -> list[EagerTensor]:
        if not (fetches or targets):
            return []
        with record_only_on():
            values = self._session.run(fetches + targets, feeds)
        return [EagerTensor.from_fetched(value, tensor.dtype.base_dtype) for value, tensor in zip(values, fetches)]

    def _pack_results(self, outputs: Sequence[EagerTensor]) -> Any:
        if isinstance(self.structured_outputs, Tensor):
            return outputs[0]
        remaining = iter(outputs)
        leaves = [None if leaf is None else next(remaining) for leaf in self._leaves]
        return nest.pack_sequence_as(self.structured_outputs, leaves, expand_composites=True)

    def call(self, arguments: Sequence[EagerTensor], call_eagerly: Callable[[], Any]) -> Any:
        """Run the graph. `call_eagerly` replaces it when a tape needs what the graph cannot provide."""
        feeds = {placeholder: argument.array for placeholder, argument in zip(self.inputs, arguments)}
        sources = [*arguments, *self._captures] if recording.tapes else []
        tapes = [tape for tape in recording.tapes if sum(map(tape.tracks, sources))]
        if not tapes:
            return self._pack_results(self._run(self.outputs, self._targets, feeds))
        # A second tape or a persistent one may differentiate the gradient, which needs each op recorded.
        is_tracked = tuple(has_gradient_type(source) and tapes[0].tracks(source) for source in sources)
        backward = None if len(tapes) > 1 or tapes[0].persistent else self._get_backward(is_tracked)
        if backward is None:
            return call_eagerly()
        results = self._run(self.outputs + backward.saved, self._targets, feeds)
        outputs, saved_values = results[: len(self.outputs)], results[len(self.outputs) :]
        op = EagerOperation("StatefulPartitionedCall", sources, outputs, {}, None)
        op.gradient = lambda _, *gradients: self._run_backward(backward, saved_values, gradients)
        tapes[0].record(op)
        return self._pack_results(outputs)

    def _get_backward(self, is_tracked: tuple[bool, ...]) -> _Backward | None:
        if is_tracked not in self._backward_functions:
            with self.graph.as_default(), name_scope(None), contextlib.ExitStack() as stack:
                if self.graph.finalized:
                    self.graph._unsafe_unfinalize()
                    stack.callback(self.graph.finalize)
                self._backward_functions[is_tracked] = self._build_backward(is_tracked)
        return self._backward_functions[is_tracked]

    def _build_backward(self, is_tracked: tuple[bool, ...]) -> _Backward | None:
        sources = [*self.inputs, *map(self.graph.eager_captures.__getitem__, self._captures)]
        tracked = [source for source, tracks in zip(sources, is_tracked) if tracks]
        placeholders = {
            index: ops.placeholder(output.dtype, output.shape)
            for index, output in enumerate(self.outputs)
            if output.dtype.is_floating or output.dtype.is_complex
        }
        outputs = [self.outputs[index] for index in placeholders]
        gradients = iter(ops.gradients(outputs, tracked, list(placeholders.values())))
        input_gradients = [next(gradients) if tracks else None for tracks in is_tracked]
        results = [leaf for leaf in nest.flatten(input_gradients, expand_composites=True) if leaf is not None]
        saved = _find_saved_tensors(results, self._forward_version, self.graph)
        return None if saved is None else _Backward(placeholders, saved, input_gradients)

    def _run_backward(self, backward: _Backward, saved_values: list[EagerTensor], gradients: Sequence[Any]) -> Any:
        feeds = {tensor: value.array for tensor, value in zip(backward.saved, saved_values)}
        for index, placeholder in backward.output_gradients.items():
            gradient: Any = ops.convert_to_tensor(gradients[index])
            if any(tape.tracks(gradient) for tape in recording.tapes):
                raise NotImplementedError("To differentiate a tf.function's gradient, call it inside both tapes.")
            feeds[placeholder] = np.asarray(gradient.array)
        leaves = nest.flatten(backward.input_gradients, expand_composites=True)
        values = iter(self._run([leaf for leaf in leaves if leaf is not None], [], feeds))
        leaves = [None if leaf is None else next(values) for leaf in leaves]
        return nest.pack_sequence_as(backward.input_gradients, leaves, expand_composites=True)
