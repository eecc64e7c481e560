"""Makes the loop gradients that TensorFlow built as free of hidden state as ours, so that they compile.

TF keeps a loop's values on stacks, and adds up a TensorArray's gradient in a shared buffer, with flows
that are only zeros. Here the stacks become tapes, and the flows carry the gradients. Every node keeps its name.
"""

from typing import Any

from tf1compat.graph import dtypes
from tf1compat.graph.graphs import Graph, ScopeOverride
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import find_kernel
from tf1compat.ops.autodiff.cotangents import own_node, source_of
from tf1compat.ops.autodiff.loop_gradients import Tapes, recover_loops
from tf1compat.ops.control_flow.contexts import LoopContext, loop_of
from tf1compat.ops.raw_ops import raw

STACK_TYPES = frozenset(["Stack", "StackV2", "StackPush", "StackPushV2", "StackPop", "StackPopV2"])
_SUMS = ("Add", "AddV2", "AddN")
_ROUTES = ("Identity", "Switch", "Merge", "Enter", "Exit", "NextIteration")


def _inside(graph: Graph, loop: LoopContext | None) -> ScopeOverride:
    return ScopeOverride(graph.scopes, context=loop, control_inputs=(), devices=(), colocation=())


def _replace(op: Operation, op_type: str, inputs: list[Tensor], **attrs: Any) -> None:
    for tensor in op.inputs:
        tensor._consumers.remove(op)
    for tensor in inputs:
        tensor._consumers.append(op)
    op.type, op.kernel, op.inputs, op.attrs = op_type, find_kernel(op_type), inputs, attrs


def _iteration(backward: LoopContext) -> Tensor | None:
    """Return the number of the forward iteration that a backward loop is undoing."""
    compared = backward.condition.op.inputs[0].op.inputs
    return next((v.following for v in backward.variables if any(v.merge is t for t in compared)), None)


def _recall(tensor: Tensor, backward: LoopContext | None) -> Tensor:
    """Return a forward tensor as `backward` sees it: the value that it had in the matching iteration."""
    forward = loop_of(tensor.op)
    if forward is backward:
        return tensor
    if forward is None or backward is None or (index := _iteration(backward)) is None:
        raise ValueError(f"'{tensor.name}' is on a stack that is no part of a loop's gradient")
    forward.tapes = forward.tapes or Tapes(forward)
    tape = _recall(forward.tapes.of(tensor), backward.outer and backward.outer.loop)  # type: ignore[arg-type]
    with _inside(tensor.graph, backward):
        value = own_node("TapeRead", [tape, index], tensor.dtype.base_dtype)
    value.static_shape = tensor.static_shape
    return value


def _recall_pushed(tensor: Tensor, backward: LoopContext | None) -> Tensor:
    """Like `_recall`, but a shape is taken anew from a stand-in, so that tracing knows it without the index."""
    if tensor.op.type not in ("Shape", "ShapeN") or not tensor.op.inputs[tensor.value_index].dtype.is_floating:
        return _recall(tensor, backward)
    measured = tensor.op.inputs[tensor.value_index]
    with _inside(tensor.graph, loop_of(tensor.op)):
        stand_in = own_node("TapeShape", [measured], measured.dtype.base_dtype)
    recalled = _recall(stand_in, backward)
    with _inside(tensor.graph, backward):
        return raw.Shape(recalled, out_type=tensor.dtype)


def _switched_like(value: Tensor, handle: Tensor) -> Tensor:
    """Return `value` as it is within the branches that `handle` has entered."""
    if not handle.op.type.endswith("Switch"):
        return value
    outer = _switched_like(value, handle.op.inputs[0])
    return raw.Switch(outer, handle.op.inputs[1])[handle.value_index]


def _stacks_to_tapes(ops: list[Operation]) -> None:
    pushes = {source_of(op.inputs[0]): op for op in ops if op.type.startswith("StackPush")}
    for pop in [op for op in ops if op.type.startswith("StackPop")]:
        push = pushes.get(source_of(pop.inputs[0]))
        if push is not None and loop_of(push) not in (None, loop_of(pop)):
            value = _recall_pushed(push.inputs[-1], loop_of(pop))
            with _inside(pop.graph, loop_of(pop)):
                _replace(pop, "Identity", [_switched_like(value, pop.inputs[0])], T=value.dtype)
            _replace(push, "Identity", push.inputs[-1:], T=value.dtype)


def _gradient_flows(sources: list[Operation]) -> dict[Tensor, Operation]:
    """Return each flow that carries a gradient, with a TensorArrayGradV3 node of its array."""
    found: dict[Tensor, Operation] = {}
    for source in sources:
        for user in source.outputs[0].consumers():
            flow = user.inputs[-1]
            if source.inputs[1] is (flow.op.inputs[0] if flow.op.type == "Identity" else flow):
                user._update_input(len(user.inputs) - 1, source.outputs[1])
            if user.type in ("TensorArrayWriteV3", "TensorArrayScatterV3", "TensorArraySplitV3"):
                found[user.outputs[0]] = source
    pending = list(found)
    for flow in pending:
        for user in flow.consumers():
            for output in user.outputs if user.type in _ROUTES + _SUMS else ():
                if output.dtype is dtypes.float32 and output not in found:
                    found[output] = found[flow]
                    pending.append(output)
    return found


def _start_from_empty_gradient(op: Operation, position: int, source: Operation) -> None:
    """Put an array's empty gradient in place of the plain zero that is an input of `op`."""
    zero = op.inputs[position]
    with _inside(op.graph, loop_of(zero.op)):
        _, empty = raw.TensorArrayGradV3(source_of(source.inputs[0]), zero, source=source.attrs["source"])
    op._update_input(position, empty)


def _carry_gradients_in_flows(sources: list[Operation]) -> None:
    flows = _gradient_flows(sources)
    for op in dict.fromkeys(flow.op for flow in flows):
        if op.type in _SUMS:
            _replace(op, "FlowSum", [tensor for tensor in op.inputs if tensor in flows])
        elif op.type == "Merge":
            for position, tensor in enumerate(op.inputs):
                if tensor not in flows:
                    place = (tensor.op, 0) if tensor.op.type in ("Enter", "NextIteration") else (op, position)
                    _start_from_empty_gradient(*place, flows[op.outputs[0]])


def convert_stacks_to_tapes(ops: list[Operation]) -> None:
    """Rewrite the stacks and TensorArray gradients among newly imported nodes."""
    sources = [op for op in ops if op.type == "TensorArrayGradV3"]
    if sources or any(op.type.startswith("StackPop") for op in ops):
        recover_loops(ops[0].graph)
        _stacks_to_tapes(ops)
        _carry_gradients_in_flows(sources)
