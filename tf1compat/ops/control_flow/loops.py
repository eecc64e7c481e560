"""`tf.while_loop`."""

import itertools
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.composites import Composite, IndexedSlices
from tf1compat.graph.defaults import executing_eagerly, get_default_graph, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import Shape, TensorShape, common_shape, to_shape_tuple
from tf1compat.ops.control_flow.contexts import LoopContext
from tf1compat.ops.control_flow.tensor_arrays import TensorArray
from tf1compat.ops.core.constants import convert_to_tensor


def _tensors(structure: Any) -> list[Tensor]:
    return [convert_to_tensor(leaf) for leaf in nest.flatten(structure, expand_composites=True)]


def _invariants(value: Any, given: Any) -> list[Shape]:
    """Return the shape invariant of each tensor of one loop variable."""
    if isinstance(value, TensorArray):
        return [()]
    if not isinstance(value, Composite):
        return [to_shape_tuple(given)]
    shape = to_shape_tuple(given)
    if isinstance(value, IndexedSlices):
        return [shape, shape and shape[:1], (None,)][: len(value.components())]
    if hasattr(value, "row_splits"):
        flat_values, *nested_splits = value.components()
        return [(None, *(flat_values.static_shape or (None,))[1:]), *[(None,) for _ in nested_splits]]
    rank = shape[0] if shape else None
    return [(None, rank), (None,), (rank,)]


def _default_invariants(value: Any, tensors: list[Tensor]) -> list[Shape]:
    if isinstance(value, Composite) and not isinstance(value, TensorArray | IndexedSlices):
        return _invariants(
            value, tensors[-1].static_shape
        )  # The number of a sparse tensor's entries may always change.
    return [tensor.static_shape for tensor in tensors]


def _fits(shape: Shape, invariant: Shape) -> bool:
    return common_shape(shape, invariant) == invariant


def _build(loop: LoopContext, cond: Callable[..., Any], body: Callable[..., Any], loop_vars: Any, shapes: Any) -> Any:
    values = nest.flatten(loop_vars)
    parts = [_tensors(value) for value in values]
    firsts = [tensor for part in parts for tensor in part]
    if shapes is None:
        invariants = [s for value, part in zip(values, parts) for s in _default_invariants(value, part)]
    else:
        nest.assert_same_structure(loop_vars, shapes, check_types=False)
        if not all(isinstance(shape, TensorShape) for shape in nest.flatten(shapes)):
            raise ValueError("`shape_invariants` must be a (possibly nested) list of TensorShapes.")
        invariants = [s for value, shape in zip(values, nest.flatten(shapes)) for s in _invariants(value, shape)]
    for tensor, invariant in zip(firsts, invariants):
        if not _fits(tensor.static_shape, invariant):
            raise ValueError(f"The shape invariant {TensorShape(invariant)} does not cover the first value {tensor}.")

    def packed(like: Any, tensors: list[Tensor]) -> Any:
        return nest.pack_sequence_as(like, tensors, expand_composites=True)

    variables = loop.start(firsts, invariants)
    for other in loop.graph.scopes.control_inputs:
        loop.keeps_control_input(other)
    with loop.entered():
        loop.pivot = variables[0].merge
        loop.test(convert_to_tensor(cond(*packed(loop_vars, [v.merge for v in variables]))))
        loop.open(variables)
        loop.pivot = variables[0].current
        result = body(*packed(loop_vars, [v.current for v in variables]))
        result = result if nest.is_sequence(result) else [result]
        nest.assert_same_structure(list(loop_vars), list(result), check_types=False, expand_composites=True)
        following = _tensors(result)
    for first, invariant, tensor in zip(firsts, invariants, following):
        if tensor.dtype.base_dtype is not first.dtype.base_dtype:
            raise TypeError(f"'{first.name}' enters the loop as {first.dtype.name}, but the body returns {tensor}.")
        if not _fits(tensor.static_shape, invariant):
            raise ValueError(
                f"Input tensor '{first.name}' enters the loop with shape {TensorShape(invariant)}, but has shape "
                f"{tensor.shape} after one iteration. To let it vary, give while_loop `shape_invariants`."
            )
    loop.close(variables, following)
    # The body's TensorArrays have learnt their element shapes.
    exits = nest.flatten(packed(result, [v.exit for v in variables]))
    return nest.pack_sequence_as(result, exits), nest.pack_sequence_as(loop_vars, exits)


def _run_eagerly(
    cond: Callable[..., Any], body: Callable[..., Any], loop_vars: Any, limit: Any, keep_list: bool
) -> Any:
    def convert(value: Any) -> Any:
        return value if isinstance(value, Composite) else convert_to_tensor(value)

    values, is_single = nest.map_structure(convert, loop_vars), len(loop_vars) == 1
    for _ in itertools.count() if limit is None else range(int(limit)):
        if not cond(*values):
            break
        result = body(*values)
        is_wrapped = not is_single or (isinstance(result, list | tuple) and len(result) == 1)
        values = nest.map_structure(convert, result if is_wrapped else [result])
    unwraps = is_single and not keep_list and (limit is not None or len(nest.flatten(values)) == 1)
    return values[0] if unwraps else values


def while_loop(
    cond: Callable[..., Any],
    body: Callable[..., Any],
    loop_vars: Any,
    shape_invariants: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
    maximum_iterations: Any = None,
    return_same_structure: bool = False,
) -> Any:
    """Replace `loop_vars` by `body(*loop_vars)` for as long as `cond(*loop_vars)` holds."""
    if not (callable(cond) and callable(body)):
        raise TypeError("cond and body must be callable.")
    if parallel_iterations < 1:
        raise TypeError("parallel_iterations must be a positive integer.")
    if not loop_vars:
        raise ValueError("No loop variables provided")
    if executing_eagerly():
        return _run_eagerly(cond, body, loop_vars, maximum_iterations, return_same_structure)
    with name_scope(name, "while", nest.flatten(loop_vars)):
        test, step, single = cond, body, len(loop_vars) == 1
        if maximum_iterations is not None:
            limit = convert_to_tensor(maximum_iterations, name="maximum_iterations")
            if limit.static_shape != ():
                raise ValueError(f"maximum_iterations must be a scalar, saw shape: {limit.shape}")
            counter = ops.constant(0, limit.dtype, name="iteration_counter")
            loop_vars = (counter, loop_vars[0] if single else loop_vars)
            if shape_invariants is not None:
                shape_invariants = (TensorShape([]), shape_invariants[0] if single else shape_invariants)

            def test(i: Tensor, given: Any) -> Any:
                return ops.logical_and(i < limit, cond(*([given] if single else given)))

            def step(i: Tensor, given: Any) -> Any:
                count, result = i + 1, body(*([given] if single else given))
                wrapped = single and isinstance(result, list | tuple) and not nest.is_sequence(given)
                return count, result[0] if wrapped and len(result) == 1 else result

        graph = get_default_graph()
        loop = LoopContext(graph, graph.unique_name("while_context"), parallel_iterations, back_prop)
        result, like_input = _build(loop, test, step, loop_vars, shape_invariants)
        if maximum_iterations is not None:
            return [result[1]] if single and return_same_structure else result[1]
        if return_same_structure:
            return like_input if single else result
        return result[0] if len(nest.flatten(result)) == 1 else result
