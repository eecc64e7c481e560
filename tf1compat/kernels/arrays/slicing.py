"""Slice and StridedSlice. A position may be traced wherever the result's shape does not depend on it."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.registry import Kernel, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.arrays.shaping import integers, spelled_shape
from tf1compat.kernels.backend import Array, Namespace, Untraceable, check_condition, is_concrete, lax
from tf1compat.kernels.shape_rules import same_shape, with_rank

_WHOLE = slice(None)
_MASKS = operator.itemgetter("begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask")
_OUT_OF_BOUNDS = "slice index {} of dimension {} out of bounds."


class _Step(NamedTuple):
    """What a strided slice does at one place: "new", "whole", "index" or "range"."""

    kind: str
    entry: int = 0  # its place in begin, end and strides
    open_begin: bool = False
    open_end: bool = False


@functools.lru_cache(4096)
def _steps(rank: int, length: int, masks: tuple[int, ...]) -> tuple[_Step, ...]:
    """Read the masks: a step for each axis of the input, and for each new axis."""
    begin, end, ellipsis, new_axis, shrink = masks
    if ellipsis & (ellipsis - 1):
        raise ValueError("Multiple ellipses in slice spec not allowed")
    steps, gap = [], length
    for entry in range(length):
        bit = 1 << entry
        if ellipsis & bit:
            gap = entry
        else:
            kind = "new" if new_axis & bit else "index" if shrink & bit else "range"
            steps.append(_Step(kind, entry, bool(begin & bit), bool(end & bit)))
    spare = rank - sum(step.kind != "new" for step in steps)
    if spare < 0:
        raise ValueError(f"Index out of range using input dim {rank}; input has only {rank} dims")
    return (*steps[:gap], *[_Step("whole")] * spare, *steps[gap:])


def _range(step: _Step, begin: Any, end: Any, strides: Any) -> slice | None:
    """Return a range step as a Python slice, or None if a bound that it needs is not at hand."""
    if (begin is None and not step.open_begin) or (end is None and not step.open_end):
        return None
    if strides[step.entry] == 0:
        raise ValueError(f"strides[{step.entry}] must be non-zero")
    first, last = None if step.open_begin else begin[step.entry], None if step.open_end else end[step.entry]
    return slice(first, last, strides[step.entry])


def _listed(vector: Array) -> Any:
    return vector.tolist() if is_concrete(vector) else None


def _strided_shape(node: Node) -> Shape:
    shape = node.shapes[0]
    length = with_rank(functools.reduce(merge_shapes, node.shapes[1:4]), 1)[0]
    begin, end, strides = (_listed(node.value(i)) for i in (1, 2, 3))
    if shape is None or length is None or strides is None:
        return None
    # TF works the size of a range out only if both vectors are known.
    firsts, lasts = (None, None) if begin is None or end is None else (begin, end)
    sizes: list[int | None] = []
    axes = enumerate(shape)
    for step in _steps(len(shape), length, _MASKS(node.attrs)):
        axis, size = (0, 1) if step.kind == "new" else next(axes)
        if step.kind == "index":
            if strides[step.entry] <= 0:
                raise ValueError("only stride 1 allowed on non-range indexing")
            if begin is not None and size is not None and not -size <= begin[step.entry] < size:
                raise ValueError(_OUT_OF_BOUNDS.format(begin[step.entry], axis))
        elif step.kind == "range":
            part = _range(step, firsts, lasts, strides)
            sizes.append(None if part is None or size is None else len(range(size)[part]))
        else:
            sizes.append(size)
    return tuple(sizes)


def _key(rank: int, attrs: dict[str, Any], begin: Array, end: Array, strides: Array) -> tuple[Any, ...]:
    """Return the NumPy index of a strided slice. Its single positions may be traced."""
    if not is_concrete(strides):
        raise Untraceable("the size of a slice depends on computed strides")
    known = _listed(begin)
    firsts, lasts = known or attrs.get("_range_begin"), _listed(end) or attrs.get("_range_end")
    key: list[Any] = []
    for step in _steps(rank, len(strides), _MASKS(attrs)):
        if step.kind == "index":
            key.append(lax.index_in_dim(begin, step.entry, 0, False) if known is None else known[step.entry])
        elif step.kind == "range":
            key.append(_range(step, firsts, lasts, strides.tolist()))
            if key[-1] is None:
                raise Untraceable("the size of a slice depends on computed bounds")
        else:
            key.append(None if step.kind == "new" else _WHOLE)
    return tuple(key)


class _Window(NamedTuple):
    """A block whose corner is traced, and the index that takes the rest of a slice from it."""

    corner: list[Array]
    sizes: list[int]
    key: tuple[Any, ...]
    inside: Array


def _window(xp: Namespace, shape: tuple[int, ...], key: tuple[Any, ...], check: bool = True) -> _Window | None:
    traced = [not isinstance(part, int | slice | None) for part in key]
    if not any(traced):
        return None
    zero, inside = np.zeros((), key[traced.index(True)].dtype), True
    corner, sizes = [], []
    for axis, (part, moves) in enumerate(pair for pair in zip(key, traced) if pair[0] is not None):
        size = shape[axis]
        if moves:
            if size == 0:
                raise Untraceable("an empty axis has no element to stand in for a bad index")
            fits = (part >= -size) & (part < size)
            inside &= fits
            if check:
                check_condition(fits, _OUT_OF_BOUNDS, part, np.int32(axis))
        corner.append(part if moves else zero)
        sizes.append(1 if moves else size)
    return _Window(corner, sizes, tuple(0 if moves else part for part, moves in zip(key, traced)), inside)


def _take(xp: Namespace, x: Array, key: tuple[Any, ...]) -> Array:
    if xp is np:
        return x[(*key, ...)]
    if window := _window(xp, x.shape, key):
        x, key = lax.dynamic_slice(x, window.corner, window.sizes), window.key
    spans, shape = _spans(x.shape, key)
    backward = [axis for axis, span in enumerate(spans) if span.step < 0]
    spans = [span[::-1] if span.step < 0 else span for span in spans]
    if 0 in shape:
        return xp.zeros(shape, x.dtype)
    if any(len(span) != size for span, size in zip(spans, x.shape)):
        x = lax.slice(x, [s[0] for s in spans], [s[-1] + 1 for s in spans], [s.step for s in spans])
    return lax.reshape(lax.rev(x, backward) if backward else x, shape)


def _spans(shape: tuple[int, ...], key: tuple[Any, ...]) -> tuple[list[range], list[int]]:
    """Return the positions that a concrete index takes along each axis, and the shape of its result."""
    spans: list[range] = []
    result = []
    for part in key:
        if part is None:
            result.append(1)
            continue
        taken = range(shape[len(spans)])[part]
        spans.append(taken if isinstance(taken, range) else range(taken, taken + 1))
        if isinstance(taken, range):
            result.append(len(taken))
    return spans, result


def _spread(xp: Namespace, g: Array, shape: Sequence[int], key: tuple[Any, ...]) -> Array:
    """Return zeros of `shape`, with `g` at `key`."""
    if xp is np:
        result = np.zeros(shape, g.dtype)
        result[key] = g
        return result
    if 0 in g.shape:
        return xp.zeros(shape, g.dtype)
    if window := _window(xp, tuple(shape), key, check=False):
        block = _spread(xp, g, window.sizes, window.key)
        return lax.dynamic_update_slice(xp.zeros(shape, g.dtype), block, window.corner)
    spans = _spans(tuple(shape), key)[0]
    g = lax.reshape(g, [len(span) for span in spans])
    if backward := [axis for axis, span in enumerate(spans) if span.step < 0]:
        g = lax.rev(g, backward)
    spans = [span[::-1] if span.step < 0 else span for span in spans]
    margins = [(span[0], size - span[-1] - 1, span.step - 1) for span, size in zip(spans, shape)]
    return lax.pad(g, np.zeros((), g.dtype), margins)


def _strided_slice_back(xp: Namespace, g: Array, x: Array, *bounds: Array, attrs: dict[str, Any]) -> Array:
    return _spread(xp, g, x.shape, _key(len(x.shape), attrs, *bounds))


def _specialised_slice(attrs: dict[str, Any]) -> Kernel:
    return _STRIDED_SLICES[bool(attrs["shrink_axis_mask"])]


@kernel("StridedSlice", specialize=_specialised_slice)
def strided_slice(xp: Namespace, x: Array, *bounds: Array, attrs: dict[str, Any]) -> Array:
    return _take(xp, x, _key(x.ndim, attrs, *bounds))


# By whether any axis is indexed by a single position, which need not be concrete.
_STRIDED_SLICES = [
    Kernel(strided_slice, _strided_shape, (_strided_slice_back, None, None, None), static, linear=True)
    for static in ((1, 2, 3), (3,))
]


def _sliced_again(xp: Namespace, g: Array, _shape: Array, *inputs: Array, attrs: dict[str, Any]) -> Array:
    return strided_slice(xp, g, *inputs[:3], attrs=attrs)


@kernel(
    "StridedSliceGrad",
    infer_shape=lambda node: spelled_shape(node, 0),
    static_inputs=(0, 3),
    linear=True,
    pullback=(None, None, None, None, _sliced_again),
)
def strided_slice_grad(xp: Namespace, shape: Array, *inputs: Array, attrs: dict[str, Any]) -> Array:
    return _spread(xp, inputs[3], integers(shape), _key(len(shape), attrs, *inputs[:3]))


def _put(xp: Namespace, x: Array, key: tuple[Any, ...], value: Array, write_enabled: Array = True) -> Array:
    window = _window(xp, x.shape, key) if xp is not np else None
    block = lax.dynamic_slice(x, window.corner, window.sizes) if window else x
    key = window.key if window else key
    if (wanted := tuple(_spans(block.shape, key)[1])) != value.shape:
        message = f"A slice of shape {wanted} cannot be assigned a value of shape {value.shape}"
        raise errors.UnimplementedError(None, None, message)
    if xp is np:
        result = np.array(x)
        if write_enabled:
            result[(*key, ...)] = value
        return result
    block = xp.asarray(block)
    write_enabled = write_enabled & window.inside if window else write_enabled
    block = block.at[key].set(value if write_enabled is True else xp.where(write_enabled, value, block[key]))
    return lax.dynamic_update_slice(x, block, window.corner) if window else block


@kernel("TensorStridedSliceUpdate", infer_shape=same_shape, static_inputs=(3,), linear=True)
def strided_slice_update(xp: Namespace, x: Array, *inputs: Array, attrs: dict[str, Any]) -> Array:
    return _put(xp, x, _key(x.ndim, attrs, *inputs[:3]), inputs[3])


@kernel("StridedSliceAssign ResourceStridedSliceAssign", infer_shape=same_shape, mutated_inputs=(0,))
def strided_slice_assign(
    xp: Namespace, x: Array, *inputs: Array, attrs: dict[str, Any], write_enabled: Array = True
) -> Array:
    return _put(xp, x, _key(x.ndim, attrs, *inputs[:3]), inputs[3], write_enabled)


def _slice_shape(node: Node) -> Shape:
    length = with_rank(merge_shapes(node.shapes[1], node.shapes[2]), 1)[0]
    shape = node.shapes[0] if length is None else with_rank(node.shapes[0], length)
    begin, sizes = _listed(node.value(1)), _listed(node.value(2))
    if sizes is None:
        partial = node.value_as_shape(2)
        return (None,) * len(shape) if partial is None and shape is not None else partial
    if sizes and min(sizes) < -1:
        raise ValueError(f"A slice's size cannot be {min(sizes)}")
    shape = with_rank(shape, len(sizes))
    begin = begin or node.value_as_shape(1) or [None] * len(sizes)
    found = tuple(
        size if size != -1 else None if whole is None or first is None else whole - first
        for first, size, whole in zip(begin, sizes, shape)
    )
    if any(size is not None and size < 0 for size in found):
        raise ValueError(f"A slice cannot begin at {begin}")
    return found


def _slice_error(begin: Array, size: Array, shape: Array) -> str:
    return f"A slice of size {size.tolist()} at {begin.tolist()} does not fit in shape {shape.tolist()}"


def _block(shape: tuple[int, ...], begin: Array, size: Array) -> tuple[slice, ...]:
    key = []
    for first, count, whole in zip(begin.tolist(), size.tolist(), shape):
        last = whole if count == -1 else first + count
        if not 0 <= first <= last <= whole:
            raise ValueError(_slice_error(begin, size, np.array(shape)))
        key.append(slice(first, last))
    return tuple(key)


def _slice_back(xp: Namespace, g: Array, x: Array, begin: Array, size: Array) -> Array:
    if is_concrete(begin):
        return _spread(xp, g, x.shape, _block(x.shape, begin, size))
    return lax.dynamic_update_slice(xp.zeros(x.shape, g.dtype), g, list(begin))


@kernel("Slice", infer_shape=_slice_shape, static_inputs=(2,), linear=True, pullback=(_slice_back, None, None))
def slice_(xp: Namespace, x: Array, begin: Array, size: Array, *, op: Node) -> Array:
    if is_concrete(begin):
        return _take(xp, x, _block(x.shape, begin, size))
    shape, firsts = np.array(x.shape, size.dtype), op.value_as_shape(1) or (None,) * x.ndim
    # A size of -1 is known wherever the graph fixes that entry of `begin`.
    size = np.where(size == -1, [-1 if at is None else n - at for at, n in zip(firsts, x.shape)], size)
    if ((size < 0) | (size > shape)).any():
        raise Untraceable("the size of a slice depends on where it begins")
    check_condition((begin >= 0) & (begin <= shape - size), _slice_error, begin, size, shape)
    return lax.dynamic_slice(x, list(begin), size.tolist())
