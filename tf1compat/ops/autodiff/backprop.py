"""`tf.gradients`: the walk from outputs back to inputs."""

import collections
import contextlib
import enum
import functools
import heapq
from collections.abc import Iterator, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import get_default_graph, graph_of, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import OpKind
from tf1compat.graph.shapes import compatible
from tf1compat.ops.autodiff.cotangents import total, zeros_for
from tf1compat.ops.autodiff.loop_gradients import loop_gradients, recover_loops
from tf1compat.ops.autodiff.normalization import match_normalization
from tf1compat.ops.autodiff.rules import differentiable_inputs, has_builtin_gradient, has_gradient_type, input_gradients
from tf1compat.ops.control_flow.contexts import LoopContext, loop_of


class AggregationMethod:
    """Ways to add gradients up. They differ only in memory use, which is XLA's business here."""

    ADD_N = DEFAULT = 0
    EXPERIMENTAL_TREE = 1
    EXPERIMENTAL_ACCUMULATE_N = 2


class UnconnectedGradients(enum.Enum):
    """What `gradients` returns for an input that no output depends on."""

    NONE = "none"
    ZERO = "zero"


def _is_loop_variable(op: Operation) -> bool:
    return op.kind is OpKind.MERGE and any(tensor.op.kind is OpKind.NEXT_ITERATION for tensor in op.inputs)


def _find_ancestors(tensors: Sequence[Tensor]) -> set[Operation]:
    """Return the nodes whose outputs `tensors` depend on, whether differentiably or not."""
    worklist = [tensor.op for tensor in tensors]
    ancestors = set(worklist)
    for op in worklist:
        sources = {tensor.op for tensor in op.inputs} - ancestors
        ancestors |= sources
        worklist += sources
    return ancestors


class _Backprop:
    """One call of `gradients`."""

    def __init__(self, ys: Sequence[Tensor], xs: Sequence[Tensor], stops: set[Operation], colocate: bool) -> None:
        self._colocate = colocate
        self._open_loops: set[Any] = set()  # the call is made inside these, and sees one iteration of each
        context = get_default_graph().scopes.context
        while context:
            self._open_loops.add(context.loop)
            context = context.outer
        self._wanted: dict[Operation, list[int]] = {}
        users: dict[Tensor, list[Operation]] = {}
        worklist = [y.op for y in ys]
        get_ancestors = functools.cache(lambda: _find_ancestors(ys))
        for op in worklist:
            if op not in self._wanted:
                self._wanted[op] = [] if op in stops or self._ends_here(op) else differentiable_inputs(op)
                for index in self._wanted[op]:
                    users.setdefault(op.inputs[index], []).append(op)
                    worklist.append(op.inputs[index].op)
                if op.kind is OpKind.EXIT and self._wanted[op]:
                    # TF gives zeros, rather than None, to the other variables of this loop that `ys` depend on.
                    merges = [variable.merge for variable in loop_of(op.inputs[0].op).variables]  # type: ignore[union-attr]
                    worklist += [
                        merge.op for merge in merges if merge.dtype.is_floating and merge.op in get_ancestors()
                    ]
        self._xs = set(xs)
        self.relevant = set(xs)  # the tensors that depend on an x
        reached = list(xs)
        for tensor in reached:
            for output in (output for op in users.pop(tensor, ()) for output in op.outputs):
                if output not in self.relevant and has_gradient_type(output):
                    self.relevant.add(output)
                    reached.append(output)

    def _ends_here(self, op: Operation) -> bool:
        if op.kind is OpKind.EXIT:
            if loop_of(op.inputs[0].op) is None:
                recover_loops(op.graph)
            return not loop_of(op.inputs[0].op).back_prop  # type: ignore[union-attr]
        return loop_of(op) in self._open_loops and _is_loop_variable(op)

    def _item(self, tensor: Tensor, body_of: LoopContext | None) -> Any:
        """Return the node or whole loop that makes a tensor, or None at the border of the body being swept."""
        op = tensor.op
        if op.kind is OpKind.EXIT:
            return loop_of(op.inputs[0].op) if self._wanted.get(op) else None
        if body_of and loop_of(op) is body_of and (op.kind is OpKind.ENTER or _is_loop_variable(op)):
            return None
        return op

    def _sources(self, item: Any) -> list[Tensor]:
        if isinstance(item, Operation):
            found = [item.inputs[index] for index in self._wanted.get(item, ())]
        else:
            found = [
                enter.op.inputs[0]
                for enter in (*(v.enter for v in item.variables), *item.invariants)
                if enter in self.relevant
            ]
        return [tensor for tensor in found if tensor in self.relevant]

    def _users_first(self, starts: Sequence[Tensor], body_of: LoopContext | None) -> Iterator[Any]:
        """Yield each node after its users, the newest first: an unrolled graph's gradient then repeats as it does."""
        sources: dict[Any, list[Any]] = {}
        users: collections.Counter[Any] = collections.Counter()
        waiting = [self._item(tensor, body_of) for tensor in starts if tensor in self.relevant]
        for item in waiting:
            if item is not None and item not in sources:
                sources[item] = [s for s in (self._item(t, body_of) for t in self._sources(item)) if s is not None]
                users.update(sources[item])
                waiting += sources[item]

        def entry(item: Any) -> tuple[int, Any]:
            return -(item if isinstance(item, Operation) else item.condition.op)._id, item

        ready = sorted(entry(item) for item in sources if not users[item])
        while ready:
            item = heapq.heappop(ready)[1]
            yield item
            for source in sources[item]:
                users[source] -= 1
                if not users[source]:
                    heapq.heappush(ready, entry(source))

    def sweep(self, terms: dict[Tensor, list[Any]], body_of: LoopContext | None = None) -> None:
        """Carry the gradients in `terms` back as far as they go, adding to it."""

        def summed(tensor: Tensor) -> Any:
            gradient = total(tensor, terms.get(tensor, ()))
            terms[tensor] = [] if gradient is None else [gradient]
            return gradient

        for item in self._users_first(list(terms), body_of):
            if isinstance(item, Operation):
                found = self._through(item, [summed(tensor) for tensor in item.outputs])
            else:
                with name_scope(item.frame_name.removesuffix("/while_context") + "_grad"):
                    results = {v.exit: summed(v.exit) for v in item.variables}
                    reached = any(g is not None for g in results.values())
                    found = loop_gradients(item, results, self.relevant, self.sweep) if reached else []
            for tensor, gradient in found:
                terms.setdefault(tensor, []).append(gradient)

    def _can_bypass(self, op: Operation) -> bool:
        """Tell whether gradients pass `op` by its built-in rule, and the caller asks for none of its own."""
        return bool(self._wanted.get(op)) and has_builtin_gradient(op) and self._xs.isdisjoint(op.outputs)

    def _through(self, op: Operation, gradients: list[Any]) -> list[tuple[Tensor, Any]]:
        wanted = [index for index in self._wanted.get(op, ()) if op.inputs[index] in self.relevant]
        if not wanted or all(gradient is None for gradient in gradients):
            return []
        if op.kind is OpKind.ENTER and not op.attrs["is_constant"] and loop_of(op) in self._open_loops:
            raise ValueError(
                f"Cannot compute a gradient inside a while loop through '{op.inputs[0].name}', the initial value of a "
                "loop variable: differentiate with respect to the body's parameter, or to a loop invariant."
            )
        beside = op.device and (self._colocate or not op.graph.scopes.devices)
        with name_scope(f"{op.name}_grad"), op.graph.device(op.device) if beside else contextlib.nullcontext():
            if (normalization := match_normalization(op)) and all(map(self._can_bypass, normalization.intermediates)):
                pairs = normalization.build_gradients(gradients[0], self.relevant)
            else:
                results = input_gradients(op, gradients, wanted)
                pairs = [(op.inputs[index], results[index]) for index in wanted if results[index] is not None]
        for tensor, gradient in pairs:
            if isinstance(gradient, Tensor) and tensor.dtype.is_numpy_compatible:
                if not compatible(gradient.static_shape, tensor.static_shape):
                    raise ValueError(f"The gradient of '{op.name}' has shape {gradient.shape} for the input {tensor}.")
                gradient.set_shape(tensor.static_shape)
        return pairs


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _first_gradient(y: Tensor, given: Any, index: int) -> Any:
    if given is None:
        if y.dtype.is_complex:
            raise TypeError(f"Gradients of complex tensors must set grad_ys (y.dtype = {y.dtype!r})")
        return ops.fill(ops.shape(y), ops.constant(1, y.dtype, name=f"grad_ys_{index}"))
    given = ops.convert_to_tensor_or_indexed_slices(given)
    if given.dtype.is_complex != y.dtype.is_complex or (y.dtype.is_floating and not given.dtype.is_floating):
        raise TypeError(f"A gradient of type {given.dtype.name} does not suit the tensor {y}")
    if isinstance(given, IndexedSlices):
        return given
    given = ops.identity(given, f"grad_ys_{index}")
    if given.static_shape is not None and y.static_shape is not None and len(given.static_shape) > len(y.static_shape):
        # TF checks no shape here, and programs pass the list that another call of `gradients` returned.
        return ops.reshape(given, ops.shape(y))
    return (
        given
        if given.static_shape == y.static_shape and y.shape.is_fully_defined()
        else ops.broadcast_to(given, ops.shape(y))
    )


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str = "gradients",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: Any = None,
    stop_gradients: Any = None,
    unconnected_gradients: Any = UnconnectedGradients.NONE,
) -> list[Any]:
    """Return the gradient of the sum of `ys` for each of `xs`, or None for one that they do not depend on."""
    if graph_of(_as_list(ys)).executes_eagerly:
        raise RuntimeError("tf.gradients is not supported in eager mode: use tf.GradientTape.")
    zeros = UnconnectedGradients(unconnected_gradients) is UnconnectedGradients.ZERO
    if aggregation_method not in (None, 0, 1, 2):
        raise ValueError(f"Invalid aggregation_method specified {aggregation_method}.")
    ys, xs, stops = _as_list(ys), _as_list(xs), [] if stop_gradients is None else _as_list(stop_gradients)
    weights = [None] * len(ys) if grad_ys is None else _as_list(grad_ys)
    if len(weights) != len(ys):
        raise ValueError(f"Passed {len(weights)} grad_ys for {len(ys)} ys")
    with name_scope(name, "gradients", [*ys, *xs, *stops, *weights]):
        ys = [ops.convert_to_tensor(y, name="y") for y in ys]
        xs = [x._ref() if hasattr(x, "_ref") else ops.convert_to_tensor(x, name="x") for x in xs]
        xs = [get_default_graph().capture(x) if x.is_eager else x for x in xs]
        walk = _Backprop(ys, xs, {tensor.op for tensor in stops}, colocate_gradients_with_ops)
        terms: dict[Tensor, list[Any]] = {}
        for index, (y, weight) in enumerate(zip(ys, weights)):
            if y in walk.relevant:
                terms.setdefault(y, []).append(_first_gradient(y, weight, index))
        walk.sweep(terms)
        found = {x: total(x, terms.get(x, ())) for x in xs}
        return [zeros_for(x) if found[x] is None and zeros else found[x] for x in xs]
