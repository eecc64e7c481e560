"""The global step: the variable that counts updates."""

import logging
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, executing_eagerly, get_default_graph
from tf1compat.graph.nodes import Tensor


def global_step(sess: Any, global_step_tensor: Any) -> int:
    """Return the step's present value."""
    return int(global_step_tensor if executing_eagerly() else sess.run(global_step_tensor))


def assert_global_step(global_step_tensor: Any) -> None:
    """Raise TypeError unless this is an integer scalar, as a variable or a tensor."""
    if not isinstance(global_step_tensor, ops.Variable | Tensor):
        raise TypeError(f"The global step must be a Variable or a Tensor, not {global_step_tensor!r}.")
    shape = global_step_tensor.get_shape()
    if not global_step_tensor.dtype.base_dtype.is_integer or (shape.ndims and shape.is_fully_defined()):
        raise TypeError(f"The global step must be an integer scalar, not {global_step_tensor!r}.")


def get_global_step(graph: Any = None) -> Any:
    """Return the graph's global step, found by collection or by name, or None."""
    graph = graph or get_default_graph()
    found = graph.get_collection(GraphKeys.GLOBAL_STEP)
    if len(found) > 1:
        logging.getLogger("tensorflow").error("The global_step collection holds more than one tensor.")
        return None
    try:
        step = found[0] if found else graph.get_tensor_by_name("global_step:0")
    except KeyError:
        return None
    assert_global_step(step)
    return step


def create_global_step(graph: Any = None) -> Any:
    """Make the graph's global step, an int64 that starts at zero."""
    graph = graph or get_default_graph()
    if get_global_step(graph) is not None:
        raise ValueError('"global_step" already exists.')
    with graph.as_default(), graph.name_scope(None):
        return ops.get_variable(
            GraphKeys.GLOBAL_STEP,
            [],
            dtypes.int64,
            ops.zeros_initializer(),
            trainable=False,
            collections=[GraphKeys.GLOBAL_VARIABLES, GraphKeys.GLOBAL_STEP],
        )


def get_or_create_global_step(graph: Any = None) -> Any:
    """Return the graph's global step, making it if there is none."""
    step = get_global_step(graph)
    return create_global_step(graph) if step is None else step
