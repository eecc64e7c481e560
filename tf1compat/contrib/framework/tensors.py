"""Small helpers on tensors, graphs and conditions."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.contrib.framework import nest
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import control_dependencies, graph_of
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Tensor
from tf1compat.keras.engine.phases import known_flag
from tf1compat.losses import weighting


def smart_case(pred_fn_pairs: Any, default: Any = None, exclusive: bool = False, name: str = "smart_case") -> Any:
    """Like `tf.case`, but leave out the branches that are known not to be taken."""
    pairs = list(pred_fn_pairs.items() if isinstance(pred_fn_pairs, dict) else pred_fn_pairs)
    undecided = []
    for pred, function in pairs:
        known = known_flag(pred)
        if known and not exclusive:
            default = function
            break
        if known is not False:
            undecided.append((ops.convert_to_tensor(pred), function))
    return ops.case(undecided, default, exclusive, name=name) if undecided else default()


def get_graph_from_inputs(op_input_list: Any, graph: Graph | None = None) -> Graph:
    """Return the graph that the inputs belong to."""
    return graph or graph_of(op_input_list)


def get_placeholders(graph: Graph) -> list[Tensor]:
    """Return a graph's placeholders."""
    return [op.outputs[0] for op in graph.get_operations() if op.type == "Placeholder"]


def reduce_sum_n(tensors: Any, name: str | None = None) -> Tensor:
    """Return the sum of all elements of all the tensors."""
    return ops.add_n([ops.reduce_sum(tensor) for tensor in tensors], name=name or "reduce_sum_n")


def remove_squeezable_dimensions(predictions: Any, labels: Any, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Drop the last axis of whichever of the two has one more."""
    return weighting.remove_squeezable_dimensions(labels, predictions, name=name)[::-1]


def assert_scalar_int(tensor: Any, name: str | None = None) -> Tensor:
    """Return `tensor`, having checked that it is an integer scalar."""
    tensor = ops.convert_to_tensor(tensor)
    if not tensor.dtype.is_integer:
        raise ValueError(f"{tensor.name} must be an integer, not {tensor.dtype.name}.")
    return ops.assert_scalar(tensor, name=name)


def with_shape(expected_shape: Any, tensor: Tensor) -> Tensor:
    """Return `tensor`, checked to have a shape that is given as a list or a tensor."""
    known = constant_value(expected_shape) if ops.is_tensor(expected_shape) else expected_shape
    if known is not None:
        known = [int(size) for size in known]
        tensor.shape.assert_is_compatible_with(known)
        return tensor if tensor.shape.is_fully_defined() else ops.ensure_shape(tensor, known)
    checks = [ops.assert_rank(tensor, ops.size(expected_shape)), ops.assert_equal(ops.shape(tensor), expected_shape)]
    with control_dependencies(checks):
        return ops.identity(tensor)


def with_same_shape(expected_tensor: Tensor, tensor: Tensor) -> Tensor:
    """Return `tensor`, checked to have the shape of another."""
    return with_shape(ops.shape(expected_tensor), tensor)


def py_func(
    func: Callable[..., Any],
    args: Any = (),
    kwargs: Any = None,
    output_types: Any = None,
    output_shapes: Any = None,
    stateful: bool = True,
    name: str | None = None,
) -> Any:
    """Like `tf.py_func`, with nested arguments and results."""
    given = (list(args), kwargs or {})
    types, shapes = (x(*args, **given[1]) if callable(x) else x for x in (output_types, output_shapes))

    def call(*flat: Any) -> list[Any]:
        positional, keywords = nest.pack_sequence_as(given, flat)
        return nest.flatten(func(*positional, **keywords))

    outputs = ops.py_func(call, nest.flatten(given), nest.flatten(types), stateful, name)
    for output, shape in zip(outputs, [] if shapes is None else nest.flatten_up_to(types, shapes)):
        output.set_shape(shape)
    return nest.pack_sequence_as(types, outputs)
