"""Variables: their nodes, reading and assignment. The runtime hands these kernels values, never references."""

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.registry import NO_GRADIENT, Node, OpKind, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace, check_condition
from tf1compat.kernels.shape_rules import merged_shape, same_shape, scalar_shapes


# A resource handle is a scalar to TF. Here it has its variable's shape, so that ref and resource ops share rules.
@kernel(
    "Variable VariableV2 VarHandleOp", kind=OpKind.VARIABLE, infer_shape=lambda node: node.attrs["shape"].static_shape
)
def variable(xp: Namespace) -> tuple[()]:
    return ()


@kernel("ReadVariableOp", kind=OpKind.READ_VARIABLE, infer_shape=same_shape)
def read(xp: Namespace, value: Array) -> Array:
    return value


@kernel(
    "IsVariableInitialized VarIsInitializedOp",
    infer_shape=scalar_shapes,
    optional_inputs=(0,),
    shape_only_inputs=(0,),
    stateful=True,
)
def is_initialized(xp: Namespace, value: Array) -> Array:
    return np.bool_(value is not None)


def _assign_shape(node: Node) -> Shape:
    return merge_shapes(*node.shapes) if node.attrs.get("validate_shape") else node.shapes[1]


@kernel(
    "Assign AssignVariableOp",
    infer_shape=_assign_shape,
    mutated_inputs=(0,),
    allows_uninitialized=True,
    ignored_attributes=("validate_shape",),
)
def assign(xp: Namespace, old: Array, value: Array) -> Array:
    # An array that owns its memory is ours alone: feeds and constants come as views or read-only.
    if xp is np and not (value.flags.owndata and value.flags.writeable):
        return np.array(value, order="C")
    return value


@kernel("AssignAdd AssignAddVariableOp", infer_shape=merged_shape, mutated_inputs=(0,))
def assign_add(xp: Namespace, old: Array, value: Array) -> Array:
    return old + value


@kernel("AssignSub AssignSubVariableOp", infer_shape=merged_shape, mutated_inputs=(0,))
def assign_sub(xp: Namespace, old: Array, value: Array) -> Array:
    return old - value


@kernel("CountUpTo ResourceCountUpTo", infer_shape=scalar_shapes, mutated_inputs=(0,), pullback=NO_GRADIENT)
def count_up_to(xp: Namespace, count: Array, *, limit: int) -> tuple[Array, Array]:
    check_condition(count < limit, f"Reached limit of {limit}", error=errors.OutOfRangeError)
    return count + 1, count


@kernel(
    "VariableShape",
    infer_shape=lambda node: (None if node.shapes[0] is None else len(node.shapes[0]),),
    shape_only_inputs=(0,),
)
def variable_shape(xp: Namespace, value: Array) -> Array:
    return np.array(value.shape, np.int64)


# `accumulate_n` made these, and assigns zeros to the variable in each run.
@kernel("TemporaryVariable", kind=OpKind.VARIABLE, infer_shape=lambda node: node.attrs["shape"].static_shape)
@kernel("DestroyTemporaryVariable", kind=OpKind.READ_VARIABLE, infer_shape=same_shape)
def temporary_variable(xp: Namespace, *values: Array) -> tuple[Array, ...]:
    return values
