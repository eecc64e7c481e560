"""The variables that a computation reads."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.ops.autodiff.derived import find_source_nodes


def get_dependent_variables(input_ops: Any, output_ops: Any) -> list[Any]:
    """Return the trainable variables that `output_ops` depend on other than through `input_ops`."""
    nodes = find_source_nodes(nest.flatten(output_ops), nest.flatten(input_ops))
    return [variable for variable in ops.trainable_variables() if variable.op in nodes]
