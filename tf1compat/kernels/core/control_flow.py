"""Constants, placeholders, and the nodes that only route values. Lowering acts on their `OpKind`."""

import functools

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, OpKind, kernel
from tf1compat.graph.shapes import Shape, common_shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace, lax
from tf1compat.kernels.shape_rules import same_shape, with_rank


@kernel("Const", kind=OpKind.CONSTANT, infer_shape=lambda node: node.attrs["value"].shape)
def constant(xp: Namespace, *, value: Array) -> Array:
    return value


@kernel("Placeholder PlaceholderV2", kind=OpKind.PLACEHOLDER, infer_shape=lambda node: node.attrs["shape"].static_shape)
@kernel("NoOp", kind=OpKind.NO_OP)
@kernel("ControlTrigger", kind=OpKind.CONTROL_TRIGGER)
def nothing(xp: Namespace) -> tuple[()]:
    return ()


def _default_shape(node: Node) -> Shape:
    merge_shapes(node.shapes[0], node.attrs["shape"].static_shape)
    return node.attrs["shape"].static_shape


def _switch_shapes(node: Node) -> list[Shape]:
    with_rank(node.shapes[1], 0)
    return [node.shapes[0]] * 2


@kernel("Identity RefIdentity", kind=OpKind.IDENTITY, infer_shape=same_shape)
@kernel("PlaceholderWithDefault", kind=OpKind.PLACEHOLDER_WITH_DEFAULT, infer_shape=_default_shape)
@kernel("Snapshot DeepCopy GuaranteeConst", infer_shape=same_shape, linear=True, pullback=(lambda xp, g, _x: g,))
@kernel("Enter RefEnter", kind=OpKind.ENTER, infer_shape=same_shape)
@kernel("Exit RefExit", kind=OpKind.EXIT, infer_shape=same_shape)
@kernel("NextIteration RefNextIteration", kind=OpKind.NEXT_ITERATION, infer_shape=same_shape)
@kernel("LoopCond", kind=OpKind.LOOP_COND, infer_shape=lambda node: with_rank(node.shapes[0], 0))
@kernel("Switch RefSwitch", kind=OpKind.SWITCH, infer_shape=_switch_shapes)
@kernel("Merge RefMerge", kind=OpKind.MERGE, infer_shape=lambda node: [functools.reduce(common_shape, node.shapes), ()])
def identity(xp: Namespace, x: Array, *others: Array) -> Array:
    return x


@kernel("StopGradient PreventGradient", kind=OpKind.IDENTITY, infer_shape=same_shape, pullback=NO_GRADIENT)
def stop_gradient(xp: Namespace, x: Array) -> Array:
    return x if xp is np else lax.stop_gradient(x)


@kernel("IdentityN", kind=OpKind.IDENTITY, infer_shape=lambda node: list(node.shapes))
def identity_n(xp: Namespace, *xs: Array) -> tuple[Array, ...]:
    return xs
