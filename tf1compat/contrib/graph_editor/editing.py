"""Rewiring a graph's nodes, and copying them with other inputs."""

from typing import Any

from tf1compat import ops
from tf1compat.contrib.graph_editor.selecting import (
    ControlOutputs,
    SubGraphView,
    get_walks_intersection_ops,
    make_list_of_op,
    make_list_of_t,
    make_view,
)
from tf1compat.graph import nest
from tf1compat.graph.graphs import Graph, ScopeOverride
from tf1compat.graph.nodes import Operation, Tensor


def add_control_inputs(op: Operation, cops: Any) -> None:
    """Make `op` wait for more nodes."""
    cops = make_list_of_op(cops, allow_graph=False)
    if repeated := [each.name for each in cops if each in op.control_inputs]:
        raise ValueError(f"'{op.name}' already waits for {repeated}.")
    op._add_control_inputs(cops)


def remove_control_inputs(op: Operation, cops: Any) -> None:
    """Stop `op` from waiting for some nodes."""
    cops = make_list_of_op(cops, allow_graph=False)
    if absent := [each.name for each in cops if each not in op.control_inputs]:
        raise ValueError(f"'{op.name}' does not wait for {absent}.")
    op.control_inputs[:] = [each for each in op.control_inputs if each not in cops]
    op.graph.note_edit(op)


def _pairs(ts0: Any, ts1: Any) -> list[tuple[Tensor, Tensor]]:
    pairs = list(zip(make_list_of_t(ts0), make_list_of_t(ts1), strict=True))
    for a, b in pairs:
        if a.dtype.base_dtype is not b.dtype.base_dtype or not a.shape.is_compatible_with(b.shape):
            raise ValueError(f"{a} cannot stand in for {b}.")
    return pairs


def _rewire(pairs: list[tuple[Tensor, Tensor]], can_modify: Any, cannot_modify: Any) -> int:
    """Give each pair's first tensor to the users of its second, and return the number of inputs changed."""
    allowed = None if can_modify is None else set(make_list_of_op(can_modify))
    barred = set(make_list_of_op(cannot_modify or ()))
    edits = [
        (op, index, new)
        for new, old in pairs
        for op in dict.fromkeys(old.consumers())
        for index, tensor in enumerate(op.inputs)
        if tensor is old and new is not old and op not in barred and (allowed is None or op in allowed)
    ]
    for op, index, new in edits:
        op._update_input(index, new)
    return len(edits)


def reroute_ts(ts0: Any, ts1: Any, can_modify: Any = None, cannot_modify: Any = None) -> int:
    """Make the users of `ts1` take `ts0` instead, and return the number of inputs changed."""
    return _rewire(_pairs(ts0, ts1), can_modify, cannot_modify)


def swap_ts(ts0: Any, ts1: Any, can_modify: Any = None, cannot_modify: Any = None) -> int:
    """Exchange the users of `ts0` and of `ts1`, and return the number of inputs changed."""
    return _rewire(_pairs(ts0, ts1) + _pairs(ts1, ts0), can_modify, cannot_modify)


class TransformerInfo:
    """Which copy was made of which node or tensor."""

    def __init__(self, copies: dict[Operation, Operation]) -> None:
        self._transformed_ops = copies
        self._transformed_ts = {a: b for old, new in copies.items() for a, b in zip(old.outputs, new.outputs)}

    def transformed(self, original: Any, missing_fn: Any = None) -> Any:
        """Return the copies of a nest of nodes and tensors."""
        return self._translate(self._transformed_ops | self._transformed_ts, original, missing_fn)

    def original(self, transformed: Any, missing_fn: Any = None) -> Any:
        """Return the originals of a nest of copies."""
        pairs = [*self._transformed_ops.items(), *self._transformed_ts.items()]
        return self._translate({new: old for old, new in pairs}, transformed, missing_fn)

    @staticmethod
    def _translate(table: dict[Any, Any], items: Any, missing_fn: Any) -> Any:
        return nest.map_structure(lambda x: table[x] if x in table else missing_fn and missing_fn(x), items)


def _inputs_first(nodes: list[Operation]) -> list[Operation]:
    from graphlib import TopologicalSorter

    for op in nodes:
        if op.context is not None or op.type in ("Switch", "Merge"):
            raise NotImplementedError(f"tf1compat's graph_editor cannot copy '{op.name}': it is in a branch or loop.")
    before = {op: [*(tensor.op for tensor in op.inputs), *op.control_inputs] for op in nodes}
    return [op for op in TopologicalSorter(before).static_order() if op in before]


def copy_with_input_replacements(
    sgv: Any,
    replacement_ts: dict[Tensor, Tensor],
    dst_graph: Graph | None = None,
    dst_scope: str = "",
    src_scope: str = "",
    reuse_dst_scope: bool = False,
) -> tuple[SubGraphView, TransformerInfo]:
    """Copy some nodes, giving the copies other inputs. An input left in another graph becomes a placeholder."""
    view = make_view(sgv)
    graph: Any = dst_graph or view.graph
    source = src_scope and src_scope.removesuffix("/") + "/"
    scope = dst_scope.removesuffix("/")
    scope = scope and (scope if reuse_dst_scope else graph.unique_name(scope)) + "/"
    tensors, copies = dict(replacement_ts), dict[Operation, Operation]()
    for op in _inputs_first(view.ops):
        if not op.name.startswith(source):
            raise ValueError(f"'{op.name}' is not in the scope '{src_scope}'.")
        with graph.as_default(), ScopeOverride(graph.scopes, name=""):
            for tensor in op.inputs:
                if tensor not in tensors and tensor.graph is not graph:
                    tensors[tensor] = ops.placeholder(tensor.dtype, tensor.shape, f"{scope}geph")
            inputs, types = [tensors.get(t, t) for t in op.inputs], [t.dtype for t in op.outputs]
            name = scope + op.name.removeprefix(source)
            made = copies[op] = graph.create_op(op.type, inputs, types, name=name, attrs=dict(op.attrs))
        made.gradient, made.device = op.gradient, op.device
        made._add_control_inputs(c for c in (copies.get(c, c) for c in op.control_inputs) if c.graph is graph)
        for old, new in zip(op.outputs, made.outputs):
            tensors.setdefault(old, new)
    return SubGraphView([copies[op] for op in view.ops]), TransformerInfo(copies)


def copy(
    sgv: Any, dst_graph: Graph | None = None, dst_scope: str = "", src_scope: str = "", reuse_dst_scope: bool = False
) -> tuple[SubGraphView, TransformerInfo]:
    """Copy some nodes."""
    return copy_with_input_replacements(sgv, {}, dst_graph, dst_scope, src_scope, reuse_dst_scope)


def graph_replace(
    target_ts: Any, replacement_ts: Any, dst_scope: str = "", src_scope: str = "", reuse_dst_scope: bool = False
) -> Any:
    """Return `target_ts` as computed with some tensors replaced by others."""
    targets = nest.flatten(target_ts)
    between = get_walks_intersection_ops(list(replacement_ts), targets, control_ios=ControlOutputs(targets[0].graph))
    if not between:
        raise ValueError("The targets do not depend on the tensors to replace.")
    replacements = {old: ops.convert_to_tensor(new) for old, new in replacement_ts.items()}
    _, info = copy_with_input_replacements(between, replacements, None, dst_scope, src_scope, reuse_dst_scope)
    return info.transformed(target_ts, lambda unchanged: unchanged)
