"""`tf.graph_util`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.graph_util.freezing import convert_variables_to_constants
    from tf1compat.graph_util.pruning import (
        extract_sub_graph,
        must_run_on_cpu,
        remove_training_nodes,
        tensor_shape_from_node_def_name,
    )
    from tf1compat.ops.serialization.graph_import import import_graph_def

__getattr__, __dir__ = lazy(__name__)
