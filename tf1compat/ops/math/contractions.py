"""`einsum` and `tensordot`, both written as transposes and reshapes around a matrix product."""

import math
import re
import string
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.constants import convert_to_tensor

_TERM = r"[a-zA-Z]*(?:\.\.\.[a-zA-Z]*)?"
_EQUATION = re.compile(rf"({_TERM}(?:,{_TERM})*)(?:->({_TERM}))?")


def _parse(equation: str, inputs: list[Tensor]) -> tuple[list[str], str]:
    """Return the labels of each input's axes and of the output's, with any ellipsis spelled out."""
    match = _EQUATION.fullmatch(equation.replace(" ", ""))
    if not match:
        raise ValueError(f"'{equation}' is not an einsum equation such as 'ij,jk->ik'.")
    terms, output = match[1].split(","), match[2]
    if len(terms) != len(inputs):
        raise ValueError(f"'{equation}' takes {len(terms)} inputs, but got {len(inputs)}.")
    spare, longest = "".join(c for c in string.ascii_letters if c not in equation), ""
    for index, (term, x) in enumerate(zip(terms, inputs)):
        if "..." in term:
            if x.static_shape is None:
                raise ValueError(f"The ellipsis in '{equation}' needs the rank of {x.name}, which is unknown.")
            hidden = spare[len(spare) - max(len(x.static_shape) - len(term) + 3, 0) :]
            terms[index], longest = term.replace("...", hidden), max(longest, hidden, key=len)
        if x.static_shape is not None and len(x.static_shape) != len(terms[index]):
            raise ValueError(f"'{term}' in '{equation}' does not fit the shape {x.shape} of {x.name}.")
    if output is None:
        return terms, longest + "".join(sorted(c for c in match[1] if c.isalpha() and match[1].count(c) == 1))
    output = output.replace("...", longest)
    if not set(output) <= set("".join(terms)) or len(set(output)) < len(output):
        raise ValueError(f"Each output label of '{equation}' must occur once there, and in some input.")
    return terms, output


def _arranged(x: Tensor, labels: str, wanted: str) -> Tensor:
    return x if labels == wanted else ops.transpose(x, [labels.index(label) for label in wanted])


def _sizes(x: Tensor, rank: int) -> list[Any]:
    known = x.static_shape or (None,) * rank
    shape = ops.shape(x) if None in known else None
    return [shape[i] if size is None else size for i, size in enumerate(known)]  # type: ignore[index]


def _reshaped(x: Tensor, sizes: list[Any]) -> Tensor:
    unchanged = not any(isinstance(size, Tensor) for size in sizes) and x.static_shape == tuple(sizes)
    return x if unchanged else ops.reshape(x, sizes)


def _contract(a: Tensor, a_labels: str, b: Tensor, b_labels: str, needed: set[str]) -> tuple[Tensor, str]:
    """Multiply two operands, summing over the labels that they share and that nothing later needs."""
    shared = set(a_labels) & set(b_labels)
    groups = (shared & needed, shared - needed, set(a_labels) - shared, set(b_labels) - shared)
    batch, summed, left, right = ("".join(sorted(group)) for group in groups)
    a, b = _arranged(a, a_labels, batch + left + summed), _arranged(b, b_labels, batch + summed + right)
    if not summed:
        for _ in right:
            a = ops.expand_dims(a, -1)
        for _ in left:
            b = ops.expand_dims(b, len(batch))
        return ops.multiply(a, b), batch + left + right
    a_sizes = _sizes(a, len(a_labels))
    rows, inner = math.prod(a_sizes[len(batch) : -len(summed)]), math.prod(a_sizes[-len(summed) :])
    a = _reshaped(a, [*a_sizes[: len(batch)], rows, inner])
    b_sizes = _sizes(b, len(b_labels))
    right_sizes = b_sizes[len(batch) + len(summed) :]
    b = _reshaped(b, [*b_sizes[: len(batch)], inner, math.prod(right_sizes)])
    return _reshaped(ops.matmul(a, b), a_sizes[: -len(summed)] + right_sizes), batch + left + right


def einsum(equation: str, *inputs: Any, **kwargs: Any) -> Tensor:
    """Multiply tensors and sum over labelled axes, as in `einsum("bij,jk->bik", x, w)`."""
    name = kwargs.pop("name", None)
    if kwargs:
        raise TypeError(f"einsum does not take the arguments: {', '.join(sorted(kwargs))}")
    with name_scope(name, "einsum", inputs):
        operands = [convert_to_tensor(x) for x in inputs]
        terms, output = _parse(equation, operands)
        # TF takes any palindrome, such as "ijji", for the trace over the last two axes.
        is_palindrome = len(terms) == 1 and terms[0] == terms[0][::-1] and len(terms[0]) == 2 * len(set(terms[0]))
        if is_palindrome and terms[0] and not output and (len(terms[0]) == 2 or "->" not in equation):
            return ops.trace(operands[0])
        if any(len(set(term)) < len(term) for term in terms):
            raise ValueError(f"A label occurs twice in one input of '{equation}': use tf.matrix_diag_part.")
        result, labels = operands[0], terms[0]
        for index in range(1, len(terms)):
            needed = set(output).union(*terms[index + 1 :])
            result, labels = _contract(result, labels, operands[index], terms[index], needed)
        if spare := [i for i, label in enumerate(labels) if label not in output]:
            result = ops.reduce_sum(result, spare)
        return _arranged(result, "".join(label for label in labels if label in output), output)


def _paired_axes(a: Tensor, axes: Any) -> tuple[Any, Any]:
    if isinstance(axes, int | np.integer):
        if axes < 0 or (a.static_shape is not None and axes > len(a.static_shape)):
            raise ValueError(f"'axes' must be between 0 and the rank of {a.name}, but is {axes}.")
        if a.static_shape is not None:
            return list(range(len(a.static_shape) - axes, len(a.static_shape))), list(range(axes))
        rank = ops.rank(a)
        return ops.range(rank - axes, rank, dtype=dtypes.int32), ops.range(axes, dtype=dtypes.int32)
    if not isinstance(axes, list | tuple | np.ndarray):
        axes = convert_to_tensor(axes, dtypes.int32, "axes")
        return axes[0], axes[1]
    if len(axes) != 2:
        raise ValueError("'axes' must be an integer or a pair.")
    of_a, of_b = (np.reshape(side, -1).tolist() for side in axes)
    if len(of_a) != len(of_b):
        raise ValueError(f"'axes' must name as many axes of a as of b, but is {axes}.")
    return of_a, of_b


def _as_matrix(x: Tensor, axes: Any, summed_first: bool) -> tuple[Tensor, Any, list[Any] | None]:
    """Flatten into summed and free axes. Also return the free sizes, and what the graph knows of them."""
    order, known = -1 if summed_first else 1, None
    if x.static_shape is not None and isinstance(axes, list):
        axes = [axis + len(x.static_shape) if axis < 0 else axis for axis in axes]
        free: Any = [i for i in range(len(x.static_shape)) if i not in axes]
        known = [x.static_shape[i] for i in free]
        if None not in x.static_shape:
            first, second = (free, axes)[::order]
            sizes = [math.prod(x.static_shape[i] or 0 for i in group) for group in (first, second)]
            return ops.reshape(ops.transpose(x, first + second), sizes), known, known
        axes, free = (
            convert_to_tensor(axes, dtypes.int32, "axes"),
            convert_to_tensor(free, dtypes.int32, "free"),
        )
        shape = ops.shape(x)
    else:
        shape, rank = ops.shape(x), ops.rank(x)
        axes = convert_to_tensor(axes, dtypes.int32, "axes")
        axes = ops.where(axes >= 0, axes, axes + rank)
        free = ops.setdiff1d(ops.range(rank), axes)[0]
    free_sizes, summed_sizes = ops.gather(shape, free), ops.gather(shape, axes)
    counts = [ops.reduce_prod(free_sizes), ops.reduce_prod(summed_sizes)]
    permutation, flat = ops.concat([free, axes][::order], 0), ops.stack(counts[::order])
    return ops.reshape(ops.transpose(x, permutation), flat), free_sizes, known


def tensordot(a: Any, b: Any, axes: Any, name: str | None = None) -> Tensor:
    """Sum products over paired axes: the last `axes` of `a` and the first of `b`, or those in two lists."""
    with name_scope(name, "Tensordot", [a, b]) as scope:
        a, b = convert_to_tensor(a, name="a"), convert_to_tensor(b, name="b")
        a_axes, b_axes = _paired_axes(a, axes)
        (a, a_free, a_known), (b, b_free, b_known) = _as_matrix(a, a_axes, False), _as_matrix(b, b_axes, True)
        product = ops.matmul(a, b)
        if isinstance(a_free, list) and isinstance(b_free, list):
            return ops.reshape(product, a_free + b_free, name=scope)
        shape = ops.concat([convert_to_tensor(free, dtypes.int32) for free in (a_free, b_free)], 0)
        result = ops.reshape(product, shape, name=scope)
        if a_known is not None and b_known is not None:
            result.set_shape(a_known + b_known)
        return result
