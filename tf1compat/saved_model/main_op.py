"""`tf.saved_model.main_op`: what a loader runs once the variables are restored."""

from tf1compat import ops
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Operation


def main_op() -> Operation:
    """Return a node that initialises all variables and tables."""
    return ops.group(ops.global_variables_initializer(), ops.local_variables_initializer(), ops.tables_initializer())


def main_op_with_restore(restore_op_name: Operation) -> Operation:
    """Return a node that initialises all variables and tables, and runs a restore op."""
    with control_dependencies([main_op()]):
        return ops.group(restore_op_name)
