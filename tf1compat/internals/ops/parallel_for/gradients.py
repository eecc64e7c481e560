"""Jacobians, computed with one backward pass for each output element."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Tensor
from tf1compat.internals.ops.parallel_for.control_flow_ops import pfor


def jacobian(output: Tensor, inputs: Any, use_pfor: bool = True, parallel_iterations: int | None = None) -> Any:
    """Return the derivative of `output` for each of `inputs`, with the shape `output.shape + input.shape`."""
    sources, flat_output = nest.flatten(inputs), ops.reshape(output, [-1])
    all_rows = pfor(lambda index: ops.gradients(flat_output[index], sources), ops.size(output))

    def restore_shape(rows: Tensor, source: Tensor) -> Tensor:
        result = ops.reshape(rows, ops.concat([ops.shape(output), ops.shape(source)], 0))
        result.set_shape(output.shape.concatenate(source.shape))
        return result

    results = [None if rows is None else restore_shape(rows, source) for rows, source in zip(all_rows, sources)]
    return nest.pack_sequence_as(inputs, results)


def batch_jacobian(
    output: Tensor, inp: Tensor, use_pfor: bool = True, parallel_iterations: int | None = None
) -> Tensor | None:
    """Return the Jacobian of each `output[i]` for `inp[i]`. No row of `output` may depend on another row of `inp`."""
    if not output.shape[0].is_compatible_with(inp.shape[0]):
        raise ValueError(f"output and inp must have the same batch size, got shapes {output.shape} and {inp.shape}.")
    output_shape, input_shape = ops.shape(output), ops.shape(inp)
    batch_size, row_size = output_shape[0], ops.reduce_prod(output_shape[1:])
    with control_dependencies([ops.assert_equal(batch_size, input_shape[0])]):
        matrix = ops.reshape(output, [batch_size, row_size])
    columns = pfor(lambda index: ops.gradients(matrix[:, index], inp)[0], row_size)
    if columns is None:
        return None
    rows = ops.transpose(ops.reshape(columns, [row_size, batch_size, ops.reduce_prod(input_shape[1:])]), [1, 0, 2])
    result = ops.reshape(rows, ops.concat([output_shape, input_shape[1:]], 0))
    result.set_shape(output.shape.concatenate(inp.shape[1:]))
    return result
