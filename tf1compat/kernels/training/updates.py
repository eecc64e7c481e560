"""The kernels that apply each formula of `rules`, in three forms.

`ApplyX` updates a whole variable. `SparseApplyX` updates the given rows, one after the other. `RowwiseApplyX`
is our own: it takes `ApplyX`'s inputs and then the row numbers, and first sums the gradients of equal rows,
which TF does with a Unique node whose size would cut the executable.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, get_keyword_names, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace, check_condition, jax, jnp, lax, scatter
from tf1compat.kernels.shape_rules import with_rank, with_rank_at_least
from tf1compat.kernels.training.rules import RULES, Updated

_GRADIENT_POSITIONS = {"Momentum": 3, "KerasMomentum": 3, "AdagradDA": 3, "Ftrl": 3, "FtrlV2": 3}
_DENSE_ONLY = ("Adam", "AdamWithAmsgrad", "AdaMax", "AddSign", "PowerSign", "GradientDescent")
_ALL_PAIRS = 1024  # up to this many rows, comparing each with each beats XLA's sort


@functools.cache
def _traced(rule: Callable[..., Updated], **attrs: Any) -> Callable[..., Updated]:
    # Variables of one shape then share a single trace and lowering.
    return jax.jit(functools.partial(rule, jnp, **attrs))


def _formula(xp: Namespace, name: str, attrs: dict[str, Any]) -> Callable[..., Updated]:
    rule = RULES[name][0]
    named = {key: attrs[key] for key in get_keyword_names(rule)}
    return functools.partial(rule, np, **named) if xp is np else _traced(rule, **named)


def _check_shapes(name: str, shapes: Sequence[Shape], indices: Sequence[Shape] = ()) -> Shape:
    written, at = RULES[name][1], _GRADIENT_POSITIONS.get(name, len(shapes) - 1)
    for position, shape in enumerate(shapes[written:], written):
        if position != at:
            with_rank(shape, 0)
    whole = functools.reduce(merge_shapes, shapes[:written])
    if not indices:
        return merge_shapes(whole, shapes[at])
    rows = with_rank(indices[0], 1)
    if with_rank_at_least(whole, 1) is not None:
        merge_shapes(shapes[at], rows + whole[1:])  # type: ignore[index]
    return whole


def _targets(xp: Namespace, indices: Array, count: int, write_enabled: Array) -> Array:
    """Check row numbers, and return them; under tracing, all are past the end if nothing may be written."""
    ok = xp.all((indices >= 0) & (indices < count))

    def message(given: Array) -> str:
        place = np.flatnonzero((given < 0) | (given >= count))[0]
        return f"indices[{place}] = {given[place]} is not in [0, {count})"

    check_condition(ok, message, indices)
    return indices if xp is np else xp.where(ok & write_enabled, indices, count)


def _apply_to_rows(xp: Namespace, formula: Any, tables: Sequence[Array], rows: Array, inputs: Any) -> list[Array]:
    old = [table[rows] if xp is np else xp.asarray(table).at[rows].get(mode="clip") for table in tables]
    return [scatter(xp, table, rows, new.astype(table.dtype)) for table, new in zip(tables, formula(*old, *inputs))]


def _summed(xp: Namespace, indices: Array, grad: Array) -> tuple[Array, Array]:
    """Return rows and their total gradients. Under tracing, repeats stay, and each gets the whole total."""
    if xp is np:
        rows, group = np.unique(indices, return_inverse=True)
        return rows, scatter(np, np.zeros((len(rows), *grad.shape[1:]), grad.dtype), group, grad, "add")
    places = xp.arange(len(indices), dtype=np.int32)
    if len(indices) <= _ALL_PAIRS:
        group = xp.where(indices[:, None] == indices, places[:, None], 0).max(axis=0, initial=0)
    else:
        group = xp.searchsorted(xp.sort(indices, stable=False), indices)
    return indices, scatter(xp, xp.zeros_like(grad), group, grad, "add")[group]


def _earlier_repeats(xp: Namespace, indices: Array) -> Array:
    """Return how often each entry has occurred before."""
    order = xp.argsort(indices, stable=True)
    ranked = indices[order]
    return scatter(xp, xp.zeros_like(order), order, xp.arange(len(order)) - xp.searchsorted(ranked, ranked))


def _register(name: str, written: int) -> None:
    traits: dict[str, Any] = {"mutated_inputs": range(written), "pullback": NO_GRADIENT}

    def split(inputs: Sequence[Any]) -> tuple[list[Any], Any]:
        """Take the row numbers, which follow the gradient, out of a `SparseApply*`'s inputs."""
        at = _GRADIENT_POSITIONS.get(name, len(inputs) - 2) + 1
        return [*inputs[:at], *inputs[at + 1 :]], inputs[at]

    def sparse_shape(node: Node) -> Shape:
        shapes, indices = split(node.shapes)
        return _check_shapes(name, shapes, [indices])

    def rowwise_shape(node: Node) -> Shape:
        *shapes, indices = node.shapes
        return _check_shapes(name, shapes, [indices])

    @kernel(
        f"Apply{name} ResourceApply{name}",
        infer_shape=lambda node: _check_shapes(name, node.shapes),
        **traits,
    )
    def dense(xp: Namespace, *inputs: Array, attrs: dict[str, Any]) -> Updated:
        return _formula(xp, name, attrs)(*inputs)

    @kernel(f"RowwiseApply{name}", infer_shape=rowwise_shape, **traits)
    def rowwise(xp: Namespace, *inputs: Array, attrs: dict[str, Any], write_enabled: Array = True) -> list[Array]:
        tables, (*rest, indices) = inputs[:written], inputs[written:]
        rows = _targets(xp, indices, len(tables[0]), write_enabled)
        if name == "GradientDescent":  # It is linear, so repeated rows need no summing.
            return [scatter(xp, tables[0], rows, rest[1] * -rest[0], "add")]
        at = _GRADIENT_POSITIONS.get(name, len(inputs) - 2) - written
        rows, rest[at] = _summed(xp, rows, rest[at])
        return _apply_to_rows(xp, _formula(xp, name, attrs), tables, rows, rest)

    def sparse(xp: Namespace, *given: Array, attrs: dict[str, Any], write_enabled: Array = True) -> list[Array]:
        inputs, indices = split(given)
        tables, rest, count = inputs[:written], inputs[written:], len(inputs[0])
        rows, formula = _targets(xp, indices, count, write_enabled), _formula(xp, name, attrs)
        turns = _earlier_repeats(xp, xp.asarray(indices))
        at = _GRADIENT_POSITIONS.get(name, len(inputs) - 1) - written

        def take_turn(turn: Array, tables: list[Array]) -> list[Array]:
            due = turns == turn
            if xp is np:
                return _apply_to_rows(np, formula, tables, rows[due], [*rest[:at], rest[at][due], *rest[at + 1 :]])
            return _apply_to_rows(xp, formula, tables, xp.where(due, rows, count), rest)

        if xp is np:
            return functools.reduce(lambda so_far, turn: take_turn(turn, so_far), np.unique(turns), tables)
        return lax.fori_loop(0, turns.max(initial=-1) + 1, take_turn, tables)

    if name not in _DENSE_ONLY:
        kernel(f"SparseApply{name} ResourceSparseApply{name}", infer_shape=sparse_shape, **traits)(sparse)


for _name, (_, _written) in RULES.items():
    _register(_name, _written)
