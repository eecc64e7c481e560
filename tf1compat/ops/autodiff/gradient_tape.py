"""`tf.GradientTape`: records eager ops, or in a graph confines `tf.gradients` to the nodes built while it records."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, Self

from tf1compat import ops
from tf1compat.eager.recording import Tape, start_recording, stop_recording
from tf1compat.eager.tensors import VariableHandle
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import executing_eagerly, get_default_graph
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.operators import Operators
from tf1compat.graph.registry import OpKind
from tf1compat.ops.autodiff.backprop import UnconnectedGradients
from tf1compat.ops.autodiff.cotangents import zeros_for
from tf1compat.ops.autodiff.eager_gradients import backpropagate


def _get_source_tensor(source: Any) -> Tensor:
    """Return the tensor whose gradient is that of `source`: a variable's handle, or the tensor itself."""
    return source._ref() if isinstance(source, ops.Variable) else source


class _EagerRecorder:
    def __init__(self, persistent: bool, watches_variables: bool) -> None:
        self._tape = Tape(persistent, watches_variables)

    def start(self) -> None:
        start_recording(self._tape)

    def stop(self) -> None:
        stop_recording(self._tape)

    def watch(self, source: Any) -> None:
        self._tape.watch(_get_source_tensor(source))

    def get_watched_variables(self) -> list[Any]:
        handles = sorted((t for t in self._tape.watched if isinstance(t, VariableHandle)), key=lambda t: t.node._id)
        return [variable for handle in handles if (variable := handle.get_variable()) is not None]

    def compute_gradients(self, targets: Sequence[Any], sources: Sequence[Any], weights: Sequence[Any]) -> list[Any]:
        seeds = []
        for target, weight in zip(map(_get_source_tensor, targets), weights, strict=True):
            if id(target) in self._tape.tracked_ids and target.dtype is not dtypes.string:
                dtype = target.op.attrs["dtype"]
                seed = ops.constant(1 if weight is None else 0, dtype, target.static_shape)
                seeds.append((target, seed if weight is None else seed + ops.convert_to_tensor(weight, dtype)))
        return backpropagate(self._tape, seeds, [_get_source_tensor(source) for source in sources])


class _GraphRecorder:
    def __init__(self, persistent: bool, watches_variables: bool) -> None:
        self._graph, self._watches_variables = get_default_graph(), watches_variables
        self._recorded_ids: set[int] = set()
        self._watched: set[Any] = set()
        self._start_version: int | None = None

    def start(self) -> None:
        self._start_version = self._graph.version

    def stop(self) -> None:
        self._record_new_nodes()
        self._start_version = None

    def _record_new_nodes(self) -> None:
        if self._start_version is not None:
            self._recorded_ids.update(range(self._start_version + 1, self._graph.version + 1))

    def watch(self, source: Any) -> None:
        self._watched.add(source)

    def _is_watched(self, source: Any) -> bool:
        return source in self._watched or (self._watches_variables and getattr(source, "trainable", False))

    def get_watched_variables(self) -> list[Any]:
        self._record_new_nodes()
        nodes = self._graph.get_operations_after(min(self._recorded_ids, default=1) - 1)
        used = {tensor.op for op in nodes if op._id in self._recorded_ids for tensor in op.inputs}
        candidates = dict.fromkeys(ops.global_variables() + getattr(self._graph, "variables", []))
        return [v for v in candidates if self._is_watched(v) and (v.op in used or v._snapshot.op in used)]

    def _find_boundary(self, targets: Sequence[Any]) -> list[Tensor]:
        """Return the tensors at which the recorded nodes behind `targets` end."""
        worklist = [target for target in targets if isinstance(target, Tensor)]
        visited, boundary = set(worklist), []
        snapshots = {variable._snapshot for variable in ops.global_variables()}
        for tensor in worklist:
            # A branch or loop reuses the node through which a tensor first entered it.
            if tensor.op._id in self._recorded_ids or tensor.op.kind in (OpKind.ENTER, OpKind.SWITCH):
                worklist += [source for source in tensor.op.inputs if source not in visited]
                visited.update(tensor.op.inputs)
            elif tensor not in snapshots:
                boundary.append(tensor)
        return boundary

    def compute_gradients(self, targets: Sequence[Any], sources: Sequence[Any], weights: Sequence[Any]) -> list[Any]:
        self._record_new_nodes()
        reached = [
            s for s in sources if self._is_watched(s) or (isinstance(s, Tensor) and s.op._id in self._recorded_ids)
        ]
        boundary = self._find_boundary(targets)
        gradients = dict(zip(reached, ops.gradients(targets, reached, weights, stop_gradients=boundary)))
        return [gradients.get(source) for source in sources]


class GradientTape:
    """Differentiates what is computed inside its `with` block."""

    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self._persistent, self._watch_accessed_variables = persistent, watch_accessed_variables
        self._recording = False
        self._tape: _EagerRecorder | _GraphRecorder | None = None  # None before first use, and once released

    def _push_tape(self) -> None:
        if self._recording:
            raise ValueError("The tape is already recording.")
        if self._tape is None:
            recorder_class = _EagerRecorder if executing_eagerly() else _GraphRecorder
            self._tape = recorder_class(self._persistent, self._watch_accessed_variables)
        self._tape.start()
        self._recording = True

    def _pop_tape(self) -> None:
        if not self._recording:
            raise ValueError("The tape is not recording.")
        self._get_recorder().stop()
        self._recording = False

    def _get_recorder(self) -> _EagerRecorder | _GraphRecorder:
        if self._tape is None:
            raise RuntimeError(
                "The tape has recorded nothing, or has given its gradients: pass persistent=True to use it repeatedly."
            )
        return self._tape

    def __enter__(self) -> Self:
        self._push_tape()
        return self

    def __exit__(self, *_: object) -> None:
        if self._recording:
            self._pop_tape()

    def reset(self) -> None:
        """Forget what was recorded and watched."""
        self._pop_tape()
        self._tape = None
        self._push_tape()

    @contextlib.contextmanager
    def stop_recording(self) -> Iterator[None]:
        """Leave a block's ops off the tape."""
        self._get_recorder()
        self._pop_tape()
        try:
            yield
        finally:
            self._push_tape()

    def watch(self, tensor: Any) -> None:
        """Make tensors or variables sources of gradients."""
        for source in nest.flatten(tensor):
            if not isinstance(source, Operators):
                raise ValueError(f"A tape watches tensors and variables, not {type(source).__name__}.")
            self._get_recorder().watch(source)

    def watched_variables(self) -> tuple[Any, ...]:
        """Return the watched variables, in order of creation."""
        return tuple(self._get_recorder().get_watched_variables())

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
    ) -> Any:
        """Return the gradient of `target` for each of `sources`, in their structure."""
        use_zeros = UnconnectedGradients(unconnected_gradients) is UnconnectedGradients.ZERO
        recorder, targets, flat_sources = self._get_recorder(), nest.flatten(target), nest.flatten(sources)
        for item in targets + flat_sources:
            if not ops.is_tensor(item):
                raise TypeError(f"The targets and sources of a gradient must be tensors or variables, not {item!r}.")
        if not self._persistent:
            self.__exit__()
            self._tape = None
        weights = [None] * len(targets) if output_gradients is None else nest.flatten(output_gradients)
        gradients = recorder.compute_gradients(targets, flat_sources, weights)
        if use_zeros:
            gradients = [zeros_for(ops.identity(x)) if g is None else g for x, g in zip(flat_sources, gradients)]
        return nest.pack_sequence_as(sources, gradients)

    def _compute_row_gradients(self, target: Tensor, sources: list[Any], batch_dims: int) -> list[Any]:
        """Return the gradients of each element of `target`, stacked on axis `batch_dims`; batch rows go together."""
        recorder = self._get_recorder()
        if isinstance(recorder, _EagerRecorder):
            recorder._tape.persistent = True
        if not self._persistent:
            self.__exit__()
            self._tape = None
        if (count := target.shape[batch_dims:].num_elements()) is None:
            raise NotImplementedError(f"A Jacobian needs a target with a static shape, not {target.shape}.")
        rows = []
        for index in range(count):
            selector = ops.reshape(ops.one_hot(index, count, dtype=target.dtype), target.shape[batch_dims:])
            rows.append(recorder.compute_gradients([target], sources, [ops.zeros_like(target) + selector]))
        jacobians: list[Tensor | None] = []
        for index, source in enumerate(sources):
            parts = [row[index] for row in rows]
            shape = ops.concat([ops.shape(target), ops.shape(source)[batch_dims:]], 0)
            if not parts:
                jacobians.append(ops.zeros(shape, source.dtype))
            else:
                jacobians.append(None if parts[0] is None else ops.reshape(ops.stack(parts, batch_dims), shape))
        return jacobians

    def jacobian(
        self,
        target: Any,
        sources: Any,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """Return the derivative of each element of `target`, with shape `target.shape + source.shape`."""
        flat_sources = nest.flatten(sources)
        jacobians = self._compute_row_gradients(target, flat_sources, 0)
        if UnconnectedGradients(unconnected_gradients) is UnconnectedGradients.ZERO:
            jacobians = [_zeros_if_none(j, target, source, 0) for j, source in zip(jacobians, flat_sources)]
        return nest.pack_sequence_as(sources, jacobians)

    def batch_jacobian(
        self,
        target: Any,
        source: Any,
        unconnected_gradients: Any = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """Return the Jacobian of each row of `target` for the same row of `source`."""
        if not target.shape.with_rank_at_least(2)[:1].is_compatible_with(source.shape.with_rank_at_least(2)[:1]):
            raise ValueError(f"target and source need the same first dimension, not {target.shape} and {source.shape}.")
        (jacobian,) = self._compute_row_gradients(target, [source], 1)
        if UnconnectedGradients(unconnected_gradients) is UnconnectedGradients.ZERO:
            return _zeros_if_none(jacobian, target, source, 1)
        return jacobian


def _zeros_if_none(jacobian: Tensor | None, target: Tensor, source: Any, batch_dims: int) -> Tensor:
    if jacobian is not None:
        return jacobian
    return ops.zeros(ops.concat([ops.shape(target), ops.shape(source)[batch_dims:]], 0), source.dtype)
