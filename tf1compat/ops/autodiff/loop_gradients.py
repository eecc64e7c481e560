"""The gradient of a loop is another loop, which goes back over what the first one wrote on tapes."""

from collections.abc import Callable, Collection
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.graphs import ScopeOverride
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import OpKind
from tf1compat.ops.autodiff.cotangents import is_flow, own_node, total, zeros_for
from tf1compat.ops.control_flow.contexts import LoopContext, LoopVariable, loop_of, wiring

_DEEPEST_LOOK = 8  # how many nodes back to look for loop invariants and shapes
Sweep = Callable[[dict[Tensor, list[Any]], LoopContext], None]


def _carry(loop: LoopContext, first: Tensor, shape: Any, advance: Callable[[Tensor], Tensor]) -> LoopVariable:
    """Add a variable to a loop whose condition is set."""
    variables = loop.start([first], [shape])
    loop.open(variables)
    with ScopeOverride(loop.graph.scopes, context=loop, control_inputs=()):
        following = advance(variables[0].current)
    loop.close(variables, [following])
    return variables[0]


def _original(tensor: Tensor) -> Tensor:
    """Look through the identities and switches of a loop's body, which would each need a tape."""
    loop = loop_of(tensor.op)
    while (kernel := tensor.op.kernel) and kernel.kind in (OpKind.IDENTITY, OpKind.SWITCH):
        source = tensor.op.inputs[tensor.value_index if kernel.kind is OpKind.IDENTITY else 0]
        if loop_of(source.op) is not loop or (
            kernel.kind is OpKind.SWITCH and tensor.op.inputs[1].op.type == "LoopCond"
        ):
            break
        tensor = source
    return tensor


def _is_invariant(tensor: Tensor, loop: LoopContext, depth: int = 0) -> bool:
    """Tell whether a tensor is the same in every iteration, and safe to compute again."""
    op = _original(tensor).op
    if op.type == "Const" or op.attrs.get("is_constant"):
        return not (loop.writes and depth and op.inputs)
    if (
        op.context is not loop
        or not op.kernel
        or op.kind not in (OpKind.COMPUTE, OpKind.READ_VARIABLE)
        or depth > _DEEPEST_LOOK
    ):
        return False
    return op.kernel.pure and all(_is_invariant(source, loop, depth + 1) for source in op.inputs)


def _follows_from_shapes(tensor: Tensor, depth: int = 0) -> bool:
    op = _original(tensor).op
    if op.type == "TapeShape":
        return True
    if not (tensor.dtype.is_integer and op.kernel) or depth > _DEEPEST_LOOK or op.kind is OpKind.SWITCH:
        return False
    if op.kernel.shape_only_inputs or op.type == "Const" or op.attrs.get("is_constant"):
        return True
    return op.kernel.pure and op.kind is OpKind.COMPUTE and all(_follows_from_shapes(t, depth + 1) for t in op.inputs)


class Tapes:
    """What a forward loop records: the number of its iterations, and each tensor that a gradient reads."""

    def __init__(self, loop: LoopContext) -> None:
        self._loop = loop
        self._tapes: dict[Tensor, Tensor] = {}
        with loop.around():
            self._counter = _carry(loop, ops.constant(0), (), lambda count: count + 1)
        self.trips = self._counter.exit

    def of(self, tensor: Tensor) -> Tensor:
        """Return the finished tape of a tensor's values."""
        if tensor not in self._tapes:
            with self._loop.around():
                empty = own_node("TapeNew", [], dtypes.variant, shapes=_follows_from_shapes(tensor))
                index = self._counter.current
                tape = _carry(
                    self._loop, empty, (), lambda t: own_node("TapeWrite", [t, index, tensor], dtypes.variant)
                )
            self._tapes[tensor] = tape.exit
        return self._tapes[tensor]


class _BackwardLoop(LoopContext):
    """A loop in which the tensors of `forward` have the values of the iteration `index`."""

    index: Tensor

    def __init__(self, forward: LoopContext) -> None:
        super().__init__(forward.graph, forward.graph.unique_name("while_context"))
        self._forward = forward
        self._shapes: dict[Tensor, Tensor] = {}

    def bring(self, tensor: Tensor) -> Tensor:
        if loop_of(tensor.op) is not self._forward:
            return super().bring(tensor)
        tensor = _original(tensor)
        if tensor not in self._brought:
            with ScopeOverride(self.graph.scopes, context=self, control_inputs=()):
                self._brought[tensor] = self._recall(tensor)
        return self._brought[tensor]

    def shaped_like(self, tensor: Tensor) -> Tensor:
        forward = self._forward
        numeric = tensor.dtype.is_floating and not is_flow(tensor)
        if loop_of(tensor.op) is not forward or not numeric or _is_invariant(tensor, forward):
            return tensor
        tensor = _original(tensor)
        if tensor not in self._shapes:
            with wiring(self.graph, tensor.op.context):
                self._shapes[tensor] = own_node("TapeShape", [tensor], tensor.dtype.base_dtype)
        return self._shapes[tensor]

    def _recall(self, tensor: Tensor) -> Tensor:
        op = tensor.op
        if op.attrs.get("is_constant"):
            return self.bring(op.inputs[0])
        if _is_invariant(tensor, self._forward):
            again = self.graph.create_op(op.type, op.inputs, [t.dtype for t in op.outputs], attrs=op.attrs)
            value = again.outputs[tensor.value_index]
        else:
            value = own_node("TapeRead", [self._forward.tapes.of(tensor), self.index], tensor.dtype.base_dtype)
        value.static_shape = tensor.static_shape
        return value


def _accumulate(backward: _BackwardLoop, outer: Tensor, gradient: Any, trips: Tensor) -> Any:
    """Return the sum, over all iterations, of the gradient of a tensor from outside the loop."""
    if not isinstance(gradient, IndexedSlices):
        return _carry(
            backward, zeros_for(outer), outer.static_shape, lambda so_far: total(outer, [so_far, gradient])
        ).exit
    parts = []
    for part in (gradient.values, gradient.indices):
        rows = ops.TensorArray(part.dtype, trips, element_shape=[None] + part.shape[1:])

        def write(flow: Tensor, rows: Any = rows, part: Tensor = part) -> Tensor:
            return rows.with_components([flow]).write(trips - 1 - backward.index, part).flow

        parts.append(rows.with_components([_carry(backward, rows.flow, (), write).exit]).concat())
    return IndexedSlices(parts[0], parts[1], ops.shape(zeros_for(outer)))


def _get_initial_gradient(result: Tensor, gradient: Any) -> Tensor:
    """Return the value with which the gradient of a loop's `result` enters the backward loop."""
    if gradient is None:
        return zeros_for(result)
    # The zeros give a TensorArray's gradient the capacity of the finished array.
    return total(result, [zeros_for(result), gradient]) if is_flow(result) else ops.convert_to_tensor(gradient)


def loop_gradients(
    loop: LoopContext, results: dict[Tensor, Any], relevant: Collection[Tensor], sweep: Sweep
) -> list[tuple[Tensor, Any]]:
    """Return the gradients of a loop's inputs from those of its `results`. `sweep` differentiates the body."""
    variables = [variable for variable in loop.variables if variable.merge in relevant]
    invariants = [tensor for tensor in loop.invariants if tensor in relevant]
    loop.tapes = loop.tapes or Tapes(loop)
    trips = loop.tapes.trips
    lasts = [_get_initial_gradient(v.exit, results.get(v.exit)) for v in variables]
    backward = _BackwardLoop(loop)
    counter, *carried = backward.start([trips - 1, *lasts], [(), *(v.merge.static_shape for v in variables)])
    with backward.entered():
        backward.pivot = counter.merge
        backward.test(counter.merge >= 0)
        backward.open([counter, *carried])
        backward.pivot = backward.index = counter.current
        terms: dict[Tensor, list[Any]] = {}
        for variable, gradient in zip(variables, carried):
            terms.setdefault(variable.following, []).append(gradient.current)
        sweep(terms, loop)
        sums = [total(v.merge, terms.get(v.merge, [])) for v in variables]
        following = [zeros_for(v.current) if g is None else ops.convert_to_tensor(g) for v, g in zip(variables, sums)]
        backward.close([counter, *carried], [counter.current - 1, *following])
        each = [(tensor.op.inputs[0], total(tensor, terms.get(tensor, []))) for tensor in invariants]
    found = [(v.enter.op.inputs[0], gradient.exit) for v, gradient in zip(variables, carried)]
    return found + [(outer, _accumulate(backward, outer, g, trips)) for outer, g in each if g is not None]


def recover_loops(graph: Any) -> None:
    """Give the loops of an imported graph the contexts that built loops have."""
    frames: dict[str, list[Operation]] = {}
    for op in graph.get_operations():
        if op.kind is OpKind.ENTER and op.context is None:
            frames.setdefault(op.attrs["frame_name"], []).append(op)
    waiting: dict[Operation, list[Operation]] = {}
    for op in graph.get_operations() if frames else ():
        for other in op.control_inputs:
            waiting.setdefault(other, []).append(op)
    members = {name: _members(enters, waiting) for name, enters in frames.items()}
    for name in sorted(frames, key=lambda name: -len(members[name])):  # An outer loop has more nodes.
        with ScopeOverride(graph.scopes, context=frames[name][0].context):
            loop = LoopContext(graph, name)
        for op in members[name]:
            op.context = loop
            loop.writes |= bool(op.kernel and op.kernel.mutated_inputs)
        for enter in (op.outputs[0] for op in frames[name]):
            if enter.op.attrs["is_constant"]:
                loop.invariants.append(enter)
            else:
                loop.variables += [_recover_variable(loop, enter, op) for op in enter.consumers()[:1]]


def _members(enters: list[Operation], waiting: dict[Operation, list[Operation]]) -> set[Operation]:
    """Return the nodes of a loop and of the loops within it, without its own exits."""
    merges = {op for enter in enters for op in enter.outputs[0].consumers()}
    found, queue = set(enters), list(enters)
    for op in queue:
        for user in [*(user for tensor in op.outputs for user in tensor.consumers()), *waiting.get(op, ())]:
            leaves = user.kind is OpKind.EXIT and op.inputs[0].op in merges
            if user not in found and not leaves:
                found.add(user)
                queue.append(user)
    return found


def _recover_variable(loop: LoopContext, enter: Tensor, merge: Operation) -> LoopVariable:
    switch = next(op for op in merge.outputs[0].consumers() if op.inputs[-1].op.type == "LoopCond")
    loop.condition = switch.inputs[1]
    with wiring(loop.graph, loop):
        loop.pivot = current = ops.identity(switch.outputs[1])
    back = next(tensor for tensor in merge.inputs if tensor is not enter)
    exits = [op.outputs[0] for op in switch.outputs[0].consumers()]
    if not exits:
        with wiring(loop.graph, loop.outer):
            exits = [loop.graph.create_op("Exit", [switch.outputs[0]], attrs={"T": enter.dtype}).outputs[0]]
    return LoopVariable(enter, merge.outputs[0], switch.outputs, current, back.op.inputs[0], exits[0])
