"""The default graph and session, and the `tf.*` functions that act on them."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

from tf1compat.graph.graphs import Graph, ScopeOverride, defaults
from tf1compat.graph.nodes import Tensor

_global_graph = _fallback_graph = Graph()  # the fallback is the eager graph once eager mode is enabled


def get_default_graph() -> Graph:
    """Return the graph that new nodes join."""
    stack = defaults.graphs
    return stack[-1] if stack else _fallback_graph


def get_global_graph() -> Graph:
    """Return the symbolic graph that is the default outside every `with` block."""
    return _global_graph


def get_symbolic_graph() -> Graph:
    """Return the default graph or, in eager mode, the innermost graph outside functions that holds nodes."""
    if not (graph := get_default_graph()).executes_eagerly:
        return graph
    candidates = (g for g in reversed(defaults.graphs) if not (g.executes_eagerly or g.building_function))
    return next(candidates, _global_graph)


def set_fallback_graph(graph: Graph) -> None:
    """Make `graph` the default outside every `with` block, in all threads."""
    global _fallback_graph
    _fallback_graph = graph


def executing_eagerly() -> bool:
    """Return whether ops run as they are called."""
    stack = defaults.graphs
    return (stack[-1] if stack else _fallback_graph).executes_eagerly


def executing_eagerly_outside_functions() -> bool:
    """Return whether new variables are eager ones."""
    return get_default_graph().main_graph.executes_eagerly


def reset_default_graph() -> None:
    """Replace the global default graph with an empty one."""
    global _global_graph
    if not all(graph.executes_eagerly for graph in defaults.graphs):
        raise AssertionError(
            "tf.reset_default_graph() cannot clear a graph made default by a `with` block: leave it first."
        )
    _global_graph = Graph()
    if not _fallback_graph.executes_eagerly:
        set_fallback_graph(_global_graph)


def get_default_session() -> Any:
    """Return this thread's default session, or None."""
    return defaults.sessions[-1] if defaults.sessions else None


def session_for(element: Any, session: Any) -> Any:
    """Return the session in which `eval` or `run` computes a tensor or node."""
    session = get_default_session() if session is None else session
    if session is None:
        raise ValueError(
            f"Cannot evaluate '{element.name}': No default session is registered. "
            "Use `with sess.as_default()` or pass `session=sess`."
        )
    if session.graph is not element.graph:
        raise ValueError(f"Cannot evaluate '{element.name}': its graph is different from the session's graph.")
    return session


def graph_of(values: Iterable[Any]) -> Graph:
    """Return the one graph that the tensors among `values` belong to, or the default graph."""
    default = get_default_graph()
    if default.building_function:
        return default
    first = None
    for value in values:
        if getattr(value, "is_eager", False):
            continue
        if isinstance(graph := getattr(value, "graph", None), Graph) and not graph.executes_eagerly:
            if first is None:
                first = value
            elif value.graph is not first.graph:
                built = getattr(value, "op", value).format_source_location()
                raise ValueError(f"{value!r} must be from the same graph as {first!r}.\n  {built}")
    return default if first is None else first.graph


class name_scope:
    """Prefix the names of new nodes for a block, in the graph that `values` belong to."""

    def __init__(self, name: str | None, default_name: str | None = None, values: Any = None) -> None:
        if not (default_name is None or isinstance(default_name, str)):
            raise TypeError(
                f"`default_name` must be a string, not {type(default_name).__name__}: did you mean `values`?"
            )
        self.name = default_name if name is None else name
        self._values = values
        self._open: list[tuple[Graph, str, bool]] = []

    def __enter__(self) -> str:
        graph = default = get_default_graph()
        if self._values is not None:
            if self.name is None:
                raise ValueError("At least one of name and default_name must be provided.")
            graph = graph_of([self._values] if isinstance(self._values, Tensor) else self._values)
        full = graph.scope_name(self.name)
        self._open.append((graph, graph.scopes.name, graph is not default))
        if graph is not default:
            defaults.graphs.append(graph)
        graph.scopes.name = full
        return full and full + "/"

    def __exit__(self, *_: Any) -> None:
        graph, outer, switched = self._open.pop()
        graph.scopes.name = outer
        if switched:
            defaults.graphs.pop()


def op_scope(values: Any, name: str | None, default_name: str | None = None) -> name_scope:
    """Open a `name_scope`, with the arguments in their old order."""
    return name_scope(name, default_name, values)


def get_name_scope() -> str:
    """Return the current name scope."""
    return get_default_graph().get_name_scope()


def control_dependencies(control_inputs: Iterable[Any] | None) -> ScopeOverride:
    """Make the nodes built in a block wait for these."""
    return get_default_graph().control_dependencies(control_inputs)


@contextlib.contextmanager
def init_scope() -> Iterator[None]:
    """Build outside every branch, loop, function and control dependency."""
    graph = get_default_graph()
    main_graph = graph.main_graph
    with main_graph.as_default(), control_dependencies(None), ScopeOverride(main_graph.scopes, name=graph.scopes.name):
        yield


def device(device_name_or_function: Any) -> contextlib.AbstractContextManager[None]:
    """Ask for a device for the nodes built in a block."""
    return get_default_graph().device(device_name_or_function)


def colocate_with(op: Any, ignore_existing: bool = False) -> ScopeOverride:
    """Put the nodes built in a block on the device of a node, tensor or variable."""
    return get_default_graph().colocate_with(op, ignore_existing)


def container(container_name: str) -> ScopeOverride:
    """Name the container of the stateful nodes built in a block."""
    return get_default_graph().container(container_name)


def add_to_collection(name: Any, value: Any) -> None:
    """Append `value` to a collection of the default graph."""
    get_default_graph().add_to_collection(name, value)


def add_to_collections(names: Any, value: Any) -> None:
    """Append `value` to several collections of the default graph."""
    get_default_graph().add_to_collections(names, value)


def get_collection(key: Any, scope: str | None = None) -> list[Any]:
    """Return a copy of a collection of the default graph, filtered by the name pattern `scope`."""
    return get_default_graph().get_collection(key, scope)


def get_collection_ref(key: Any) -> list[Any]:
    """Return the default graph's own list for a collection."""
    return get_default_graph().get_collection_ref(key)


class GraphKeys:
    """The names of the standard collections."""

    GLOBAL_VARIABLES = VARIABLES = "variables"
    TABLE_INITIALIZERS = "table_initializer"
    LOCAL_VARIABLES = "local_variables"
    METRIC_VARIABLES = "metric_variables"
    MODEL_VARIABLES = "model_variables"
    TRAINABLE_VARIABLES = "trainable_variables"
    MOVING_AVERAGE_VARIABLES = "moving_average_variables"
    CONCATENATED_VARIABLES = "concatenated_variables"
    TRAINABLE_RESOURCE_VARIABLES = "trainable_resource_variables"
    SUMMARIES = "summaries"
    QUEUE_RUNNERS = "queue_runners"
    ASSET_FILEPATHS = "asset_filepaths"
    REGULARIZATION_LOSSES = "regularization_losses"
    SAVERS = "savers"
    WEIGHTS = "weights"
    BIASES = "biases"
    ACTIVATIONS = "activations"
    UPDATE_OPS = "update_ops"
    LOSSES = "losses"
    SAVEABLE_OBJECTS = "saveable_objects"
    RESOURCES = "resources"
    LOCAL_RESOURCES = "local_resources"
    INIT_OP = "init_op"
    LOCAL_INIT_OP = "local_init_op"
    READY_OP = "ready_op"
    READY_FOR_LOCAL_INIT_OP = "ready_for_local_init_op"
    SUMMARY_OP = "summary_op"
    GLOBAL_STEP = "global_step"
    EVAL_STEP = "eval_step"
    TRAIN_OP = "train_op"
    COND_CONTEXT = "cond_context"
    WHILE_CONTEXT = "while_context"
    _VARIABLE_COLLECTIONS = [
        GLOBAL_VARIABLES,
        LOCAL_VARIABLES,
        METRIC_VARIABLES,
        MODEL_VARIABLES,
        TRAINABLE_VARIABLES,
        MOVING_AVERAGE_VARIABLES,
        CONCATENATED_VARIABLES,
        TRAINABLE_RESOURCE_VARIABLES,
    ]
