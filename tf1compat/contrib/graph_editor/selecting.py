"""Choosing a graph's nodes and tensors: by name, by test, or by walking its edges."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation, Tensor

Step = Callable[[Operation], Iterable[Operation]]


def _listed(items: Any, kind: type, ignored: Any) -> list[Any]:
    found = [items] if isinstance(items, Tensor | Operation) or not isinstance(items, Iterable) else list(items)
    if wrong := [item for item in found if not isinstance(item, (kind, *ignored))]:
        raise TypeError(f"Expected a tf.{kind.__name__}, not {wrong[0]!r}.")
    return [item for item in found if isinstance(item, kind)]


def make_list_of_op(ops: Any, check_graph: bool = True, allow_graph: bool = True, ignore_ts: bool = False) -> list[Any]:
    """Return a node, several, or a graph's, as a list."""
    whole = allow_graph and isinstance(ops, Graph)
    return ops.get_operations() if whole else _listed(ops, Operation, [Tensor] * ignore_ts)


def make_list_of_t(ts: Any, check_graph: bool = True, allow_graph: bool = True, ignore_ops: bool = False) -> list[Any]:
    """Return a tensor, several, or a graph's, as a list."""
    return get_tensors(ts) if allow_graph and isinstance(ts, Graph) else _listed(ts, Tensor, [Operation] * ignore_ops)


def get_tensors(graph: Graph) -> list[Tensor]:
    """Return all of a graph's tensors."""
    return [tensor for op in graph.get_operations() for tensor in op.outputs]


def get_generating_ops(ts: Any) -> list[Operation]:
    """Return the node that makes each tensor."""
    return [tensor.op for tensor in make_list_of_t(ts)]


def get_consuming_ops(ts: Any) -> list[Operation]:
    """Return the nodes that take any of the tensors."""
    return list(dict.fromkeys(op for tensor in make_list_of_t(ts) for op in tensor.consumers()))


def filter_ops(ops: Any, positive_filter: Any) -> list[Operation]:
    """Return the nodes that pass a test; all pass True."""
    return [op for op in make_list_of_op(ops) if positive_filter is True or positive_filter(op)]


def filter_ts(ops: Any, positive_filter: Any) -> list[Tensor]:
    """Return those inputs and outputs of the nodes that pass a test; all pass True."""
    ops = make_list_of_op(ops)
    tensors = dict.fromkeys([*(t for op in ops for t in op.inputs), *(t for op in ops for t in op.outputs)])
    return [tensor for tensor in tensors if positive_filter is True or positive_filter(tensor)]


def filter_ops_from_regex(ops: Any, regex: Any) -> list[Operation]:
    """Return the nodes in whose name a pattern is found."""
    return filter_ops(ops, lambda op: re.search(regex, op.name))


def filter_ts_from_regex(ops: Any, regex: Any) -> list[Tensor]:
    """Return those inputs and outputs of the nodes in whose name a pattern is found."""
    return filter_ts(ops, lambda tensor: re.search(regex, tensor.name))


def get_name_scope_ops(ops: Any, scope: str) -> list[Operation]:
    """Return the nodes in a name scope."""
    return filter_ops_from_regex(ops, f"^{scope.removesuffix('/')}(/.*)?$")


def _select(args: Any, kind: type, by_pattern: Any, graph: Any, positive_filter: Any) -> list[Any]:
    found = []
    for arg in args:
        if not isinstance(arg, str | re.Pattern):
            found += _listed(arg.get_operations() if isinstance(arg, Graph) else arg, kind, [Tensor, Operation])
        elif graph is None:
            raise ValueError("To select by a pattern, give the keyword `graph`.")
        else:
            found += by_pattern(graph, arg)
    return [item for item in dict.fromkeys(found) if positive_filter is None or positive_filter(item)]


def select_ops(*args: Any, graph: Any = None, positive_filter: Any = None) -> list[Operation]:
    """Return the given nodes, and those of `graph` that match the given patterns."""
    return _select(args, Operation, filter_ops_from_regex, graph, positive_filter)


def select_ts(*args: Any, graph: Any = None, positive_filter: Any = None) -> list[Tensor]:
    """Return the given tensors, and those of `graph` that match the given patterns."""
    return _select(args, Tensor, filter_ts_from_regex, graph, positive_filter)


class ControlOutputs:
    """For each node of a graph, the nodes that wait for it."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.update()

    def update(self) -> ControlOutputs:
        """Take the graph's newer nodes into account."""
        self._waiting: dict[Operation, list[Operation]] = {}
        for op in self.graph.get_operations():
            for awaited in op.control_inputs:
                self._waiting.setdefault(awaited, []).append(op)
        return self

    def get(self, op: Operation) -> list[Operation]:
        """Return the nodes that wait for `op`."""
        return self._waiting.get(op, [])


def _seeds(given: Any, of_tensors: Callable[[Any], list[Operation]]) -> list[Operation]:
    items = [given] if isinstance(given, Tensor | Operation) else list(given)
    return of_tensors(items) if items and isinstance(items[0], Tensor) else make_list_of_op(items)


def _walk(seeds: list[Operation], step: Step, inclusive: bool, within_ops: Any, within_fn: Any) -> list[Operation]:
    within = set(make_list_of_op(within_ops)) if within_ops else None
    found = list(dict.fromkeys(op for op in seeds if within is None or op in within))
    first, seen = len(found), set(found)
    for op in found:
        for other in step(op):
            if other not in seen and (within is None or other in within) and (within_fn is None or within_fn(other)):
                seen.add(other)
                found.append(other)
    return found if inclusive else found[first:]


def get_forward_walk_ops(
    seed_ops: Any,
    inclusive: bool = True,
    within_ops: Any = None,
    within_ops_fn: Any = None,
    stop_at_ts: Any = (),
    control_outputs: ControlOutputs | None = None,
) -> list[Operation]:
    """Return the nodes that depend on some nodes or tensors."""
    stops = set(make_list_of_t(stop_at_ts))

    def step(op: Operation) -> list[Operation]:
        users = get_consuming_ops(tensor for tensor in op.outputs if tensor not in stops)
        return users + (control_outputs.get(op) if control_outputs else [])

    return _walk(_seeds(seed_ops, get_consuming_ops), step, inclusive, within_ops, within_ops_fn)


def get_backward_walk_ops(
    seed_ops: Any,
    inclusive: bool = True,
    within_ops: Any = None,
    within_ops_fn: Any = None,
    stop_at_ts: Any = (),
    control_inputs: bool = False,
) -> list[Operation]:
    """Return the nodes that some nodes or tensors depend on."""
    stops = set(make_list_of_t(stop_at_ts))

    def step(op: Operation) -> list[Operation]:
        return [tensor.op for tensor in op.inputs if tensor not in stops] + op.control_inputs * bool(control_inputs)

    return _walk(_seeds(seed_ops, get_generating_ops), step, inclusive, within_ops, within_ops_fn)


def get_walks_intersection_ops(
    forward_seed_ops: Any,
    backward_seed_ops: Any,
    forward_inclusive: bool = True,
    backward_inclusive: bool = True,
    within_ops: Any = None,
    within_ops_fn: Any = None,
    control_inputs: bool = False,
    control_outputs: ControlOutputs | None = None,
    control_ios: ControlOutputs | None = None,
) -> list[Operation]:
    """Return the nodes on the paths from some seeds to others."""
    within = within_ops, within_ops_fn, ()
    after = get_forward_walk_ops(forward_seed_ops, forward_inclusive, *within, control_ios or control_outputs)
    before = set(
        get_backward_walk_ops(backward_seed_ops, backward_inclusive, *within, control_inputs or bool(control_ios))
    )
    return [op for op in after if op in before]


class SubGraphView:
    """Some nodes, with the tensors that enter and leave them."""

    def __init__(self, inside_ops: Any = (), passthrough_ts: Any = ()) -> None:
        self.ops = make_list_of_op(inside_ops)
        inside = set(self.ops)
        self.inputs = list(dict.fromkeys(t for op in self.ops for t in op.inputs if t.op not in inside))
        self.outputs = [tensor for op in self.ops for tensor in op.outputs]
        passing = [t for t in make_list_of_t(passthrough_ts) if t not in self.inputs and t.op not in inside]
        self.inputs, self.outputs = self.inputs + passing, self.outputs + passing

    @property
    def graph(self) -> Graph | None:
        return self.ops[0].graph if self.ops else None


def make_view(*args: Any, graph: Any = None) -> SubGraphView:
    """Return a view of the nodes that `select_ops` gives."""
    return (
        args[0]
        if len(args) == 1 and isinstance(args[0], SubGraphView)
        else SubGraphView(select_ops(*args, graph=graph))
    )


def make_view_from_scope(scope: str, graph: Graph) -> SubGraphView:
    """Return a view of a name scope."""
    return SubGraphView(get_name_scope_ops(graph, scope))
