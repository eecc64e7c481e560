"""`tf.Operation(node_def, g)`, with which libraries written for TF 1.6 and earlier copy nodes."""

from collections.abc import Sequence
from typing import Any

from tf1compat.graph.dtypes import DType
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.serialization.node_import import parse_node
from tf1compat.version import GRAPH_DEF_VERSION


class NodeDefOperation(Operation):
    """A node with the type and attributes of a NodeDef. Its inputs may be added later, and its shapes inferred then."""

    def __init__(
        self,
        node_def: Any,
        g: Graph,
        inputs: Sequence[Tensor] | None = None,
        output_types: Sequence[DType] | None = None,
        control_inputs: Sequence[Operation] | None = None,
        input_types: Sequence[DType] | None = None,
        original_op: Operation | None = None,
        op_def: object = None,
    ) -> None:
        parsed = parse_node(node_def, GRAPH_DEF_VERSION)
        if parsed.lacks:
            raise NotImplementedError(f"Cannot construct '{parsed.name}' from a NodeDef: {parsed.lacks}.")
        super().__init__(g, parsed.type, parsed.name, [], parsed.output_types or (), parsed.attrs)
        self.device = parsed.device
        g._add_op(self)
        self._add_control_inputs(control_inputs or ())
        for tensor in inputs or ():
            self._add_input(tensor)
        if len(self.inputs) == len(parsed.input_types or ()):
            self.infer_shapes()

    def _add_input(self, tensor: Tensor, dtype: DType | None = None) -> None:
        self.inputs.append(tensor)
        tensor._consumers.append(self)
        self.graph.note_edit(self)
