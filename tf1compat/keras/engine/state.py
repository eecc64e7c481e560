"""What Keras remembers between calls: settings, and for each graph its names, learning phase and session."""

import collections
import contextlib
import dataclasses
import functools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.autograph.conversion import set_conversion_enabled
from tf1compat.eager.graphs import TracingGraph
from tf1compat.eager.sessions import EagerSession
from tf1compat.graph.defaults import (
    control_dependencies,
    executing_eagerly,
    executing_eagerly_outside_functions,
    get_default_graph,
    get_default_session,
    init_scope,
    name_scope,
    reset_default_graph,
)
from tf1compat.graph.graphs import Graph
from tf1compat.ops.variable_scopes.store import per_graph
from tf1compat.runtime.session import Session


@dataclasses.dataclass
class GraphState:
    """Keras's records for one graph."""

    name_counts: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    learning_phase: Any = None
    phase_placeholder: Any = None  # It outlives `set_learning_phase`, because earlier layers still read it.
    inputs: list[Any] = dataclasses.field(default_factory=list)  # the tensors of every `Input`
    uninitialized: list[Any] = dataclasses.field(default_factory=list)
    session: Any = None
    tracked_variables: dict[int, Any] = dataclasses.field(default_factory=dict)
    symbolic_graph: Graph | None = None  # where functional models are built under eager execution


_settings: dict[str, Any] = {
    "floatx": "float32",
    "epsilon": 1e-7,
    "image_data_format": "channels_last",
    "manual_variable_initialization": False,
    "initializes_all_variables": False,
}


def _read_user_settings() -> dict[str, Any]:
    """Return the defaults in the user's keras.json, which Keras ignores if it cannot be read."""
    try:
        config = json.loads(Path(os.environ.get("KERAS_HOME", "~/.keras"), "keras.json").expanduser().read_bytes())
        return {key: config[key] for key in ("floatx", "epsilon", "image_data_format") if key in config}
    except OSError, ValueError, TypeError, RuntimeError:
        return {}


_settings |= _read_user_settings()


def graph_state() -> GraphState:
    """Return the records of the default graph."""
    return per_graph("__keras", GraphState)


def get_graph() -> Graph:
    """Return the graph for symbolic tensors: the default one or, in eager mode, Keras's own."""
    if not executing_eagerly():
        return get_default_graph()
    state = graph_state()
    state.symbolic_graph = state.symbolic_graph or TracingGraph("keras_graph")
    return state.symbolic_graph


def in_symbolic_graph[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Decorate a function that makes placeholders, so that it works in eager mode too."""

    @functools.wraps(function)
    def call_in_graph(*args: P.args, **kwargs: P.kwargs) -> R:
        if not executing_eagerly():
            return function(*args, **kwargs)
        with get_graph().as_default(), set_conversion_enabled(True):
            return function(*args, **kwargs)

    return call_in_graph


def is_transient() -> bool:
    """Tell whether tensors last only for the current step, as in eager mode and in a `tf.function`."""
    graph = get_default_graph()
    return graph.executes_eagerly or (graph.main_graph.executes_eagerly and graph is not graph_state().symbolic_graph)


def is_symbolic(value: Any) -> bool:
    """Tell whether a value is a tensor or variable that only a session can evaluate."""
    if isinstance(value, ops.SparseTensor):
        value = value.values
    elif isinstance(value, ops.Variable):
        return not value.graph.executes_eagerly
    return ops.is_tensor(value) and not getattr(value, "is_eager", False)


def floatx() -> str:
    """Return the name of the default float type."""
    return _settings["floatx"]


def set_floatx(value: str) -> None:
    """Set the default float type."""
    if value not in ("float16", "float32", "float64"):
        raise ValueError(f"floatx must be float16, float32 or float64, not {value!r}.")
    _settings["floatx"] = value


def epsilon() -> float:
    """Return the small number that guards divisions and logarithms."""
    return _settings["epsilon"]


def set_epsilon(value: float) -> None:
    """Set the small number that guards divisions and logarithms."""
    _settings["epsilon"] = value


def image_data_format() -> str:
    """Return where images keep their channels by default."""
    return _settings["image_data_format"]


def checked_data_format(data_format: str | None) -> str:
    """Return "channels_first" or "channels_last"; None stands for the default."""
    value = image_data_format() if data_format is None else data_format.lower()
    if value not in ("channels_first", "channels_last"):
        raise ValueError(f"data_format must be 'channels_first' or 'channels_last', not {data_format!r}.")
    return value


def set_image_data_format(data_format: str) -> None:
    """Set where images keep their channels by default."""
    _settings["image_data_format"] = checked_data_format(data_format)


def get_uid(prefix: str = "") -> int:
    """Count one more use of `prefix` in this graph, and return the count."""
    counts = graph_state().name_counts
    counts[prefix] += 1
    return counts[prefix]


def reset_uids() -> None:
    """Start numbering layers' names again."""
    graph_state().name_counts.clear()


def learning_phase() -> Any:
    """Return the default of layers' `training`: the value that was set, or else a placeholder."""
    state = graph_state()
    if state.learning_phase is not None:
        return state.learning_phase
    if is_transient():
        return 0
    if state.phase_placeholder is None:
        with control_dependencies(None) if executing_eagerly_outside_functions() else init_scope(), name_scope(""):
            state.phase_placeholder = ops.placeholder_with_default(False, (), name="keras_learning_phase")
    return state.phase_placeholder


def set_learning_phase(value: int) -> None:
    """Fix the learning phase: 1 for training, 0 for inference."""
    if value not in (0, 1):
        raise ValueError(f"The learning phase is 0 or 1, not {value!r}.")
    graph_state().learning_phase = value


@contextlib.contextmanager
def learning_phase_scope(value: int) -> Iterator[None]:
    """Fix the learning phase for a block."""
    state = graph_state()
    outer = state.learning_phase
    set_learning_phase(value)
    try:
        yield
    finally:
        state.learning_phase = outer


def manual_variable_initialization(value: bool) -> None:
    """Choose whether the program, rather than `get_session`, initializes Keras's variables."""
    _settings["manual_variable_initialization"] = value


def initialize_all_variables_automatically() -> None:
    """Have `get_session` initialize every global variable, as standalone Keras does, and not only Keras's own."""
    _settings["initializes_all_variables"] = True


def track_variables(variables: Iterable[Any]) -> None:
    """Have `get_session` initialize those of `variables` that have no value by then."""
    for variable in filter(is_symbolic, variables):
        with variable.graph.as_default():
            if id(variable) not in (state := graph_state()).tracked_variables:
                state.tracked_variables[id(variable)] = variable
                state.uninitialized.append(variable)


def track_variable[T](variable: T) -> T:
    """Track one variable, and return it."""
    track_variables([variable])
    return variable


def get_session(op_input_list: Any = ()) -> Any:
    """Return the default session, or else Keras's own, with Keras's new variables initialised."""
    graph = next((item.graph for item in op_input_list if hasattr(item, "graph")), get_default_graph())
    with graph.as_default():
        state, session = graph_state(), get_default_session()
        if graph.main_graph.executes_eagerly:
            state.session = state.session or EagerSession(get_graph())
            return state.session
        if _settings["initializes_all_variables"]:
            track_variables(v for v in ops.global_variables() if id(v) not in state.tracked_variables)
        if session is None:
            session = state.session = state.session or Session()
        if state.uninitialized and not _settings["manual_variable_initialization"]:
            ready = session.run([ops.is_variable_initialized(variable) for variable in state.uninitialized])
            session.run([v.initializer for v, done in zip(state.uninitialized, ready) if not done])
            state.uninitialized.clear()
    return session


def set_session(session: Any) -> None:
    """Make Keras use `session`."""
    with session.graph.as_default():
        graph_state().session = session


def clear_session() -> None:
    """Start again with an empty graph."""
    reset_default_graph()
    learning_phase()


def batch_get_value(tensors: Iterable[Any]) -> list[Any]:
    """Return the values of several tensors or variables."""
    tensors = list(tensors)
    if not any(map(is_symbolic, tensors)):
        return [tensor.numpy() for tensor in tensors]
    track_variables(tensor for tensor in tensors if isinstance(tensor, ops.Variable))
    return get_session(tensors).run(tensors)


def batch_set_value(tuples: Iterable[tuple[Any, Any]]) -> None:
    """Set each variable to the value paired with it."""
    pending = list(tuples)
    if not any(is_symbolic(variable) for variable, _ in pending):
        with init_scope():
            for variable, value in pending:
                variable.assign(np.asarray(value, variable.dtype.as_numpy_dtype))
        return
    session = get_session([variable for variable, _ in pending])
    while pending:
        feeds, initializers, conflicting = {}, [], []
        for variable, value in pending:
            if (initial_value := variable.initializer.inputs[1]) in feeds:  # Variables may share an initial value.
                conflicting.append((variable, value))
            else:
                feeds[initial_value] = value
                initializers.append(variable.initializer)
        session.run(initializers, feeds)
        pending = conflicting


def assign_weights(variables: Sequence[Any], values: Sequence[Any], owner: str) -> None:
    """Set all of `variables`, or none of them if a count or shape is wrong. `owner` starts the error message."""
    if len(variables) != len(values):
        raise ValueError(f"{owner} has {len(variables)} weights, but was given {len(values)}.")
    for variable, value in zip(variables, values):
        if not variable.shape.is_compatible_with(np.shape(value)):
            raise ValueError(f"{owner}: {variable.name} has shape {variable.shape}, but was given {np.shape(value)}.")
    batch_set_value(zip(variables, values))
