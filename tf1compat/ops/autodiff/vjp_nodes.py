"""Builds the `Vjp` node of an op. As in TF, it depends only on the tensors that the derivative needs."""

from collections.abc import Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import Kernel, find_kernel, resolve_input_indices
from tf1compat.graph.shapes import is_known
from tf1compat.kernels.core.vjp import find_shape_only_inputs, find_unused_inputs, wants_outputs
from tf1compat.kernels.shape_rules import merged_shape, same_shape
from tf1compat.ops.autodiff.cotangents import is_flow, value_dtype, zeros_for


def _is_inexact(tensor: Tensor) -> bool:
    return tensor.dtype.is_floating or tensor.dtype.is_complex


def densify_gradients(op: Operation, gradients: Sequence[Any]) -> list[Any]:
    """Return a tensor for each output that can have a gradient, and None for the others."""
    return [
        ops.convert_to_tensor(gradient) if gradient is not None else zeros_for(output) if _is_inexact(output) else None
        for output, gradient in zip(op.outputs, gradients)
    ]


def _replace_by_shape(tensor: Tensor) -> Tensor:
    """Return the cheapest tensor with the shape and dtype of `tensor`."""
    if tensor.dtype.is_floating and is_known(tensor.static_shape) and tensor.op.type != "Const" and not is_flow(tensor):
        return ops.constant(0, tensor.dtype, tensor.static_shape, name="shape_only")
    context = tensor.graph.scopes.context
    return context.loop.shaped_like(tensor) if context and context.loop else tensor


def _prune_inputs(
    kernel: Kernel, inputs: list[Tensor], wrt: list[int], cotangent: Tensor
) -> tuple[list[Tensor], list[int]]:
    """Return `inputs` with substitutes for those whose values the pullback does not read, and the omitted indices."""
    shape_only = set(find_shape_only_inputs(kernel, len(inputs), wrt))
    if kernel.linear and not wants_outputs(kernel, wrt):
        shape_only.update(index for index, tensor in enumerate(inputs) if _is_inexact(tensor))
    unused = find_unused_inputs(kernel, len(inputs), wrt)
    pruned, omitted = list(inputs), []
    for index in sorted(shape_only.difference(resolve_input_indices(kernel.static_inputs, len(inputs)))):
        tensor = inputs[index]
        has_output_shape = kernel.infer_shape is merged_shape or (kernel.infer_shape is same_shape and index == 0)
        may_broadcast = index in wrt and kernel.broadcasts and len(inputs) > 1 and not has_output_shape
        if has_output_shape and (cotangent.dtype, cotangent.static_shape) == (tensor.dtype, tensor.static_shape):
            pruned[index] = cotangent
        elif index in unused and not may_broadcast and _is_inexact(tensor) and not is_known(tensor.static_shape):
            pruned[index] = cotangent
            omitted.append(index)
        else:
            pruned[index] = _replace_by_shape(tensor)
    return pruned, omitted


def build_vjp(
    op: Operation,
    gradients: Sequence[Any],
    wrt: list[int],
    inputs: Sequence[Tensor] | None = None,
    op_type: str | None = None,
) -> list[Any]:
    """Return the gradient of each input of `op`, None outside `wrt`. `inputs` and `op_type` replace the op's own."""
    kernel = find_kernel(op_type, op.attrs) if op_type else op.kernel
    if kernel is None:
        raise LookupError(f"No gradient defined for operation '{op.name}' (op type: {op_type or op.type})")
    has_pullback = kernel.pullback is not None
    if has_pullback and not kernel.accepts_missing_gradients:
        cotangents = densify_gradients(op, gradients)
    else:  # JAX needs no zeros for the outputs that nothing used.
        cotangents = [None if gradient is None else ops.convert_to_tensor(gradient) for gradient in gradients]
    kept = op.outputs if has_pullback and wants_outputs(kernel, wrt) else []
    given = [index for index, cotangent in enumerate(cotangents) if cotangent is not None]
    pruned = list(inputs or op.inputs)
    omitted: list[int] = []
    if not op.graph.executes_eagerly:
        pruned, omitted = _prune_inputs(kernel, pruned, wrt, cotangents[given[0]])
    attrs = {
        "forward_type": op_type or op.type,
        "forward_attrs": op.attrs,
        "arity": len(op.inputs),
        "results": len(op.outputs),
        "kept": len(kept),
        "given": given,
        "wrt": wrt,
    }
    if omitted:
        attrs["omitted"] = omitted
    sources = [*pruned, *kept, *(cotangents[index] for index in given)]
    node = op.graph.create_op("Vjp", sources, [value_dtype(op.inputs[index]) for index in wrt], attrs=attrs)
    results = dict(zip(wrt, node.outputs))
    return [results.get(index) for index in range(len(op.inputs))]
