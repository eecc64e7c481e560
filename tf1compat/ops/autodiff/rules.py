"""How the gradient passes one node: by a `Vjp` node, or by a rule that builds nodes itself."""

from collections.abc import Callable, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import get_default_graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import NO_GRADIENT, OpKind, find_kernel, resolve_input_indices
from tf1compat.ops.autodiff.cotangents import as_slices, is_flow, with_common_indices, zeros_for
from tf1compat.ops.autodiff.sparse_rules import SPARSE_RULES
from tf1compat.ops.autodiff.vjp_nodes import build_vjp, densify_gradients
from tf1compat.ops.control_flow.branches import join_branches
from tf1compat.ops.control_flow.contexts import BranchContext, switch

# (node, output gradients, required inputs) to input gradients, or to None where a `Vjp` node is to compute them
Rule = Callable[[Operation, list[Any], list[int]], Sequence[Any] | None]
# Users' gradient functions by name. Programs read TF's table directly, so an entry is `{"type": function}` as there.
registered_gradients: dict[str, dict[str, Callable[..., Any] | None]] = {}


def has_gradient_type(tensor: Tensor) -> bool:
    """Tell whether gradients can flow through a tensor of this dtype."""
    dtype = tensor.dtype
    return dtype.is_floating or dtype.is_complex or not dtype.is_numpy_compatible


def get_gradient_name(op: Operation) -> Any:
    """Return the op type or registered name whose gradient `op` has, or else its own gradient function."""
    return op.gradient or op.attrs.get("_gradient_op_type") or op.type


def has_builtin_gradient(op: Operation) -> bool:
    """Tell whether nothing overrides the gradient of `op`."""
    return get_gradient_name(op) == op.type and op.type not in registered_gradients


def differentiable_inputs(op: Operation) -> list[int]:
    """Return the indices of the inputs that a node passes gradients to."""
    name = get_gradient_name(op)
    if not (callable(name) or name in registered_gradients):
        return find_builtin_differentiable_inputs(op, name)
    has_function = callable(name) or registered_gradients[name]["type"]
    return [i for i, tensor in enumerate(op.inputs) if has_function and has_gradient_type(tensor)]


def find_builtin_differentiable_inputs(op: Operation, name: str) -> list[int]:
    """Return the indices of the inputs of `op` that the gradient of the op type `name` reaches."""
    candidates = [i for i, tensor in enumerate(op.inputs) if has_gradient_type(tensor)]
    kernel = op.kernel if name == op.type else find_kernel(name, op.attrs)
    if kernel is None or (name in _BY_TYPE and name not in SPARSE_RULES):
        return candidates
    if (
        kernel.pullback == NO_GRADIENT
        or kernel.mutated_inputs
        or (kernel.pullback is None and (kernel.host_only or kernel.create_state))
    ):
        return []
    unread = resolve_input_indices(kernel.shape_only_inputs, len(op.inputs))
    if isinstance(kernel.pullback, tuple):
        candidates = [i for i in candidates if i < len(kernel.pullback) and kernel.pullback[i]]
    return [i for i in candidates if i not in unread and (kernel.pullback or i not in kernel.static_inputs)]


def _unchanged(op: Operation, gradients: list[Any], wrt: list[int]) -> list[Any]:
    return gradients + [None] * (len(op.inputs) - len(gradients))


def _switch(op: Operation, gradients: list[Any], wrt: list[int]) -> list[Any]:
    data, predicate = op.inputs
    context = get_default_graph().scopes.context
    while context is not None and context is not op.context:
        context = context.outer
    if predicate.op.type == "LoopCond" or (context is not None and hasattr(context, "branch")):
        # The gradient is being built inside this very loop or branch.
        return [next(g for g in gradients[::-1] if g is not None), None]
    if not isinstance(op.context, BranchContext):
        # Outside `cond`, a gradient need not come through a Merge, and would then have a value on both sides.
        gradients = [g if g is None else switch(g, predicate)[side] for side, g in enumerate(gradients)]
    sides = [switch(zeros_for(data), predicate)[side] if g is None else g for side, g in enumerate(gradients)]
    if not any(isinstance(side, IndexedSlices) for side in sides):
        return [join_branches(sides[0], sides[1], predicate), None]
    # Indices may be constants, which would have a value on both sides.
    slices = with_common_indices([as_slices(side) for side in sides])
    parts = zip(*(switch(each, predicate)[side].components() for side, each in enumerate(slices)))
    return [IndexedSlices(*(join_branches(a, b, predicate) for a, b in parts)), None]


def _merge(op: Operation, gradients: list[Any], wrt: list[int]) -> list[Any]:
    if op.predicate is not None:
        return list(switch(gradients[0], op.predicate))
    return [switch(gradients[0], ops.equal(op.outputs[1], index))[1] for index in range(len(op.inputs))]


def _tensor_array_access(op: Operation, gradients: list[Any], wrt: list[int]) -> list[Any]:
    """The pullbacks need no flow, and a loop would otherwise tape a whole array in each iteration."""
    flow = len(op.inputs) - 1
    writes = is_flow(op.outputs[0])
    by_vjp = [index for index in wrt if not (writes and index == flow)]
    found = (
        build_vjp(op, gradients, by_vjp, [*op.inputs[:flow], ops.constant(0.0)]) if by_vjp else [None] * len(op.inputs)
    )
    return [*found[:flow], gradients[0]] if writes else found


def _tape(op: Operation, gradients: list[Any], wrt: list[int]) -> list[Any]:
    raise TypeError("Second-order gradient for while loops not supported.")


def _prevent_gradient(op: Operation, gradients: list[Any], wrt: list[int]) -> list[Any]:
    raise LookupError(f"Gradient explicitly disabled by '{op.name}'. Reason: {op.attrs['message']}")


_BY_TYPE: dict[str, Rule] = {
    **SPARSE_RULES,
    **dict.fromkeys(
        [f"TensorArray{verb}V3" for verb in ("Read", "Write", "Gather", "Scatter", "Split")], _tensor_array_access
    ),
    "TapeRead": _tape,
    "PreventGradient": _prevent_gradient,
}
_BY_KIND: dict[OpKind, Rule] = {
    **dict.fromkeys(
        [OpKind.IDENTITY, OpKind.PLACEHOLDER_WITH_DEFAULT, OpKind.READ_VARIABLE, OpKind.ENTER, OpKind.NEXT_ITERATION],
        _unchanged,
    ),
    OpKind.SWITCH: _switch,
    OpKind.MERGE: _merge,
}


def input_gradients(op: Operation, gradients: list[Any], wrt: list[int]) -> Sequence[Any]:
    """Return the gradient of each input, or None, from those of the outputs."""
    name = get_gradient_name(op)
    custom = name if callable(name) else registered_gradients.get(name, {}).get("type")
    if custom:
        found = custom(
            op, *(g if isinstance(g, IndexedSlices) else d for g, d in zip(gradients, densify_gradients(op, gradients)))
        )
        found = list(found) if isinstance(found, list | tuple) else [found]
        if len(found) != len(op.inputs):
            raise ValueError(
                f"Num gradients {len(found)} generated for op '{op.name}' do not match num inputs {len(op.inputs)}"
            )
        return [g if g is None else ops.convert_to_tensor_or_indexed_slices(g) for g in found]
    return build_builtin_gradients(op, gradients, wrt, name)


def build_builtin_gradients(op: Operation, gradients: list[Any], wrt: list[int], name: str) -> Sequence[Any]:
    """Return the gradient of each input of `op`, or None, by the rule of the op type `name`."""
    kernel = op.kernel if name == op.type else find_kernel(name, op.attrs)
    rule = _BY_TYPE.get(name) or _BY_KIND.get(kernel.kind if kernel else OpKind.COMPUTE)
    results = rule and rule(op, gradients, wrt)
    return results or build_vjp(op, gradients, wrt, op_type=None if name == op.type else name)
