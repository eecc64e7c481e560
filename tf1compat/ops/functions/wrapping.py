"""`tf.wrap_function`: a TF 1 graph function, called in eager mode."""

from collections.abc import Callable, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.eager.graphs import TracingGraph
from tf1compat.graph import nest
from tf1compat.graph.defaults import GraphKeys, get_default_graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.functions.traces import Trace
from tf1compat.ops.functions.tracing import Arguments, ConcreteFunction, trace_function
from tf1compat.ops.variable_scopes.store import VariableStore, with_variable_store


def _copy_nodes(trace: Trace, arguments: Sequence[Tensor]) -> Any:
    """Repeat the trace's nodes on `arguments` in the default graph, which may be the eager one."""
    copies: dict[Tensor, Tensor] = dict(zip(trace.inputs, arguments))
    copies |= {captured: tensor for tensor, captured in trace.graph.eager_captures.items()}
    for op in trace.find_required_nodes():
        if op.context is not None:
            raise NotImplementedError(
                "A wrapped function with branches or loops cannot be called in a graph, or differentiated twice."
            )
        if not (op.outputs and op.outputs[0] in copies):
            inputs, dtypes = [copies[tensor] for tensor in op.inputs], [tensor.dtype for tensor in op.outputs]
            node = get_default_graph().create_op(op.type, inputs, dtypes, attrs=op.attrs)
            node.gradient = op.gradient
            copies.update(zip(op.outputs, node.outputs))
    return nest.map_structure(copies.get, trace.structured_outputs, expand_composites=True)


class WrappedFunction(ConcreteFunction):
    """A traced graph from which other functions can be pruned."""

    def __init__(self, trace: Trace, variables: list[Any]) -> None:
        super().__init__(trace, lambda arguments: _copy_nodes(trace, arguments))
        self._created_variables = variables

    def prune(self, feeds: Any, fetches: Any, name: str | None = None) -> WrappedFunction:
        """Return the function that computes `fetches` from `feeds`, which are elements of `graph` or their names."""
        graph = self.graph
        elements = nest.map_structure(graph.as_graph_element, fetches)
        targets = [element for element in nest.flatten(elements) if isinstance(element, Operation)]
        outputs = nest.map_structure(lambda element: None if element in targets else element, elements)
        inputs = [graph.as_graph_element(feed, allow_operation=False) for feed in nest.flatten(feeds)]
        pruned = WrappedFunction(Trace(graph, inputs, outputs, targets), self._created_variables)
        pruned._parent = self  # type: ignore[attr-defined]  # It owns the state of the graph's nodes.
        return pruned


def wrap_function(fn: Callable[..., Any], signature: Sequence[Any], name: str | None = None) -> WrappedFunction:
    """Trace `fn` once, as TF 1 graph code with its own variables and collections. Only needed nodes run."""
    variables: list[Any] = []
    store = VariableStore()
    store._store_eager_variables = True

    def create_and_collect(create: Callable[..., Any], **options: Any) -> Any:
        variables.append(variable := create(**options))
        keys = options["collections"] or [GraphKeys.GLOBAL_VARIABLES]
        graph.add_to_collections([*keys, *[GraphKeys.TRAINABLE_VARIABLES] * variable.trainable], variable)
        return variable

    def call(arguments: Arguments) -> Any:
        with with_variable_store(store), ops.variable_creator_scope(create_and_collect):
            return fn(*arguments[0])

    graph = TracingGraph(name or f"wrapped_{getattr(fn, '__name__', 'function')}", shares_variables=False)
    return WrappedFunction(trace_function(graph, call, (tuple(signature), {}), orders_effects=False), variables)
