"""Clipping by value and by norm."""

from collections.abc import Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import colocate_with, name_scope
from tf1compat.graph.dispatch import dispatch_composites
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.raw_ops import raw


def _values(t: Any, name: str = "t") -> Tensor:
    return convert_to_tensor(t.values if isinstance(t, IndexedSlices) else t, name=name)


def _like(t: Any, values: Any) -> Any:
    return IndexedSlices(values, t.indices, t.dense_shape) if isinstance(t, IndexedSlices) else values


def _listed_values(t_list: Any) -> list[Tensor | None]:
    if not isinstance(t_list, Sequence) or isinstance(t_list, str):
        raise TypeError(f"t_list should be a sequence, not {type(t_list).__name__}.")
    return [None if t is None else _values(t, f"t_{i}") for i, t in enumerate(t_list)]


@dispatch_composites
def clip_by_value(t: Any, clip_value_min: Any, clip_value_max: Any, name: str | None = None) -> Any:
    """Hold each element between the two bounds."""
    with name_scope(name, "clip_by_value", [t, clip_value_min, clip_value_max]) as scope:
        values = _values(t)
        clipped = raw.Maximum(raw.Minimum(values, clip_value_max), clip_value_min, name=scope)
        values.shape.merge_with(clipped.shape)  # The bounds may not make the result larger.
    return _like(t, clipped)


def clip_by_norm(t: Any, clip_norm: Any, axes: Any = None, name: str | None = None) -> Any:
    """Scale `t` down so that its L2 norm along `axes` is at most `clip_norm`."""
    with name_scope(name, "clip_by_norm", [t, clip_norm]) as scope:
        values = _values(t)
        squares = ops.reduce_sum(values * values, axes, keepdims=True)
        positive = squares > 0  # The root's gradient at zero would be NaN.
        norm = ops.where(positive, ops.sqrt(ops.where(positive, squares, ops.ones_like(squares))), squares)
        scaled = values * clip_norm
        values.shape.merge_with(scaled.shape)
        return _like(t, ops.identity(scaled / ops.maximum(norm, clip_norm), name=scope))


def global_norm(t_list: Any, name: str | None = None) -> Tensor:
    """Return the L2 norm of all the tensors together, skipping None."""
    with name_scope(name, "global_norm", t_list if isinstance(t_list, Sequence) else None):
        halves = []
        for values in _listed_values(t_list):
            if values is not None:
                with colocate_with(values):
                    halves.append(raw.L2Loss(values))
        half = ops.reduce_sum(ops.stack(halves))
        return ops.sqrt(half * ops.constant(2.0, half.dtype), name="global_norm")


def clip_by_global_norm(
    t_list: Any, clip_norm: Any, use_norm: Any = None, name: str | None = None
) -> tuple[list[Any], Tensor]:
    """Scale all tensors alike to a joint norm of at most `clip_norm`; also return that norm as it was."""
    norm = global_norm(t_list, name) if use_norm is None else use_norm
    with name_scope(name, "clip_by_global_norm", [*t_list, clip_norm]) as scope:
        finite = clip_norm * ops.minimum(1.0 / norm, ops.constant(1.0, norm.dtype) / clip_norm)
        scale = ops.where(ops.is_finite(norm), finite, ops.constant(float("nan"), norm.dtype))
        clipped = []
        for index, (t, values) in enumerate(zip(t_list, _listed_values(t_list))):
            if values is not None:
                with colocate_with(values):
                    values = ops.identity(values * scale, name=f"{scope}_{index}")
            clipped.append(_like(t, values))
    return clipped, norm


def clip_by_average_norm(t: Any, clip_norm: Any, name: str | None = None) -> Tensor:
    """Scale `t` down so that its L2 norm over its number of elements is at most `clip_norm`."""
    with name_scope(name, "clip_by_average_norm", [t, clip_norm]) as scope:
        t = convert_to_tensor(t, name="t")
        count = ops.cast(ops.size(t), "float32")
        inverse = ops.rsqrt(ops.reduce_sum(t * t, ops.range(ops.rank(t))))
        return ops.identity(t * clip_norm * ops.minimum(inverse * count, ops.constant(1.0) / clip_norm), name=scope)
